"""DuckDB, shut off from files and the network. It sees only the batches that it is handed."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
import pyarrow as pa
from sqlglot import exp

from segmentry.common.errors import SegmentryError
from segmentry.ingest.source import BATCH_ROWS

# Past this it spills to the temporary folder. Spilling itself needs room on each thread.
MEMORY_MB, THREAD_MB = 1_000, 150


@dataclass(frozen=True)
class _Stream:
    """Batches that DuckDB can scan as often as it likes."""

    schema: pa.Schema
    tables: Callable[[], Iterator[pa.Table]]

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        def batches() -> Iterator[pa.RecordBatch]:
            for table in self.tables():
                yield from table.to_batches()

        return pa.RecordBatchReader.from_batches(self.schema, batches()).__arrow_c_stream__()


class Database:
    def __init__(self, connection: duckdb.DuckDBPyConnection, scratch: Path, threads: int) -> None:
        self._connection, self.scratch, self.threads = connection, scratch, threads

    def stream(self, name: str, schema: pa.Schema, tables: Callable[[], Iterator[pa.Table]]) -> exp.Table:
        self._connection.register(name, _Stream(schema, tables))
        return exp.table_(name, quoted=True)

    def hold(self, name: str, table: pa.Table) -> exp.Table:
        return self.stream(name, table.schema, partial(iter, [table]))

    def store(self, name: str, query: exp.Query | str) -> exp.Table:
        self._connection.execute(f"CREATE OR REPLACE TABLE {name} AS {_text(query)}")
        return exp.table_(name)

    def rows(self, query: exp.Query | str) -> list[tuple[Any, ...]]:
        return self._connection.execute(_text(query)).fetchall()

    def batches(self, query: exp.Query | str, rows: int = BATCH_ROWS) -> Iterator[pa.Table]:
        """At least one, even if it has no rows. No other query can run until the last is taken."""
        reader = self._connection.sql(_text(query)).to_arrow_reader(rows)
        tables = (pa.Table.from_batches([batch]) for batch in reader)
        yield next(tables, reader.schema.empty_table())
        yield from tables

    def type_of(self, sql: str, relation: exp.Table | exp.Query, setting: str) -> str:
        """Of an expression, which is thereby checked against the columns' types."""
        source = relation.subquery("s") if isinstance(relation, exp.Query) else relation
        try:
            return str(self.rows(f"DESCRIBE SELECT {sql} FROM {source.sql('duckdb')}")[0][1])
        except duckdb.Error as error:
            raise SegmentryError(f"{setting} cannot be computed: {_cause(error)}") from None


def _text(query: exp.Query | str) -> str:
    return query if isinstance(query, str) else query.sql("duckdb")


def _cause(error: Exception) -> str:
    """The front page repeats it, so it must not quote a cell, as errors in a running query do."""
    if isinstance(error, duckdb.BinderException | duckdb.CatalogException | duckdb.ParserException):
        return re.sub(r"^\w+ Error: ", "", str(error).splitlines()[0]).split(" You might")[0].rstrip(".") + "."
    return "a value does not fit the type that it is used as. TRY_CAST(... AS ...) makes such values blank."


@contextmanager
def database(threads: int) -> Iterator[Database]:
    with TemporaryDirectory(prefix="segmentry") as scratch:
        settings: dict[str, Any] = {
            "threads": threads,
            "memory_limit": f"{MEMORY_MB + THREAD_MB * threads}MB",
            "temp_directory": scratch,
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
        }
        with duckdb.connect(config=settings) as connection:
            connection.execute(
                "SET TimeZone = 'UTC'; SET enable_progress_bar = false; "
                # It takes any stream for small, and would hold a whole ledger to join a lookup to it.
                "SET disabled_optimizers = 'join_order, build_side_probe_side'; "
                "SET enable_external_access = false; SET lock_configuration = true"
            )
            try:
                yield Database(connection, Path(scratch), threads)
            except duckdb.OutOfMemoryException as error:
                raise MemoryError from error
            except duckdb.IOException as error:
                raise OSError(str(error).splitlines()[0]) from error
            except (duckdb.DataError, duckdb.ProgrammingError) as error:
                raise SegmentryError(f"The preparation cannot be computed: {_cause(error)}") from None
