"""A DuckDB database."""

from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from itertools import islice
from pathlib import Path
from secrets import token_hex
from tempfile import gettempdir
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.compute as pc

from segmentry.ingest.remote.address import Address
from segmentry.ingest.remote.database import FIRST_BATCH, Database, Existing, TableName
from segmentry.ingest.source import batch_rows

MONTH_DAYS = 30  # as DuckDB and PostgreSQL count a month in an interval
# The same for every connection, since studies that read one file at once share its settings.
_SETTINGS: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "python_enable_replacements": False,
    # DuckDB makes and removes this folder if it needs it, and would otherwise put it beside the user's file.
    "temp_directory": str(Path(gettempdir(), f"segmentry-{token_hex(8)}")),
}


@contextmanager
def opened(address: Address, writing: bool) -> Iterator[Database]:
    with duckdb.connect(address.path, not writing, _SETTINGS) as connection:
        connection.execute("SET enable_progress_bar = false")
        with suppress(duckdb.Error):  # a build without time zones is in UTC anyway
            connection.execute("SET TimeZone = 'UTC'")  # and not this machine's
        connection.begin()
        yield _DuckDB(connection)
        connection.commit()


class _DuckDB(Database):
    dialect = "duckdb"

    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self._connection = connection

    def quote(self, name: str) -> str:
        return '"' + name.replace('"', '""') + '"'

    def tables(self, query: str) -> Generator[pa.Table, None, None]:
        result = self._connection.sql(query)
        reader: Any = result.to_arrow_reader(FIRST_BATCH)
        yield _storable(reader.schema.empty_table())
        count = 1
        while batches := list(islice(reader, count)):
            yield _storable(pa.Table.from_batches(batches))
            count = batch_rows(len(reader.schema)) // FIRST_BATCH or 1

    def fingerprint(self, query: str) -> tuple[int, str]:
        text = "CAST(struct_pack(*COLUMNS(*)) AS VARCHAR)"
        [(rows, hashes)] = self._connection.sql(
            f"SELECT count(*), sum(md5_number_lower(line)) FROM (SELECT {text} AS line FROM ({query}))"
        ).fetchall()
        return rows, str(hashes)

    def _listed(self, schema: str | None) -> dict[str, str | None]:
        """Each table's and view's comment. A schema may also be named by its catalog."""
        found = self._connection.execute(
            "SELECT table_name, table_comment FROM information_schema.tables "
            "WHERE lower(coalesce(?, current_schema())) IN (lower(table_schema), "
            "lower(table_catalog || '.' || table_schema), if(table_schema = 'main', "
            "lower(table_catalog), NULL))",
            [schema],
        )
        return dict(found.fetchall())

    def schema_names(self) -> list[str]:
        """In every way that a name may give one."""
        names = "unnest([schema_name, catalog_name, catalog_name || '.' || schema_name])"
        found = self._connection.execute(f"SELECT DISTINCT {names} FROM information_schema.schemata")
        return [name for (name,) in found.fetchall()]

    def table_names(self, schema: str | None) -> list[str]:
        return list(self._listed(schema))

    def has(self, table: TableName) -> bool:
        return table.name in self._listed(table.schema)

    def describe(self, table: TableName) -> Existing | None:
        for name, comment in self._listed(table.schema).items():
            if name.lower() == table.name.lower():
                return Existing(self._connection.sql(f"FROM {self.spelled(table)}").columns, {comment or ""})
        return None

    def create(self, table: TableName, columns: pa.Schema, mark: str) -> None:
        self._connection.register("segmentry rows", columns.empty_table())
        self._connection.execute(f'CREATE TABLE {self.spelled(table)} AS FROM "segmentry rows"')
        self._connection.execute(f"COMMENT ON TABLE {self.spelled(table)} IS '{mark}'")

    def empty(self, table: TableName) -> None:
        self._connection.execute(f"DELETE FROM {self.spelled(table)}")

    def drop(self, table: TableName) -> None:
        self._connection.execute(f"DROP TABLE {self.spelled(table)}")

    def insert(self, table: TableName, rows: Iterable[pa.Table]) -> None:
        for batch in rows:
            self._connection.register("segmentry rows", batch)
            self._connection.execute(f'INSERT INTO {self.spelled(table)} FROM "segmentry rows"')


def _storable(table: pa.Table) -> pa.Table:
    return pa.table(list(map(_as_postgres_sends, table.columns)), table.column_names)


def _as_postgres_sends(column: pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    kind = column.type
    if kind == pa.float32():  # as its shortest decimal
        return column.cast(pa.string()).cast(pa.float64())
    if pa.types.is_date(kind) or pa.types.is_timestamp(kind):  # `infinity` is the largest number that fits
        ticks = column.cast(pa.int32() if kind.bit_width == 32 else pa.int64())
        return pc.if_else(pc.equal(pc.abs(ticks), 2 ** (kind.bit_width - 1) - 1), None, column)
    if pa.types.is_interval(kind):  # for which Parquet has no type
        spans = [
            span and timedelta(span.months * MONTH_DAYS + span.days, microseconds=span.nanoseconds // 1000)
            for span in column.to_pylist()
        ]
        return pa.array(spans, pa.duration("us"))
    return column
