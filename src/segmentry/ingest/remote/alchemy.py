"""Any database that SQLAlchemy reaches."""

import sqlite3
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from hashlib import blake2b
from pathlib import Path
from typing import Any

import pyarrow as pa
import sqlalchemy as sa
from sqlalchemy.exc import NoSuchModuleError

from segmentry.common.errors import SegmentryError
from segmentry.ingest.remote.address import Address, missing_driver
from segmentry.ingest.remote.column_types import column_of
from segmentry.ingest.remote.database import FIRST_BATCH, Database, Existing, TableName

CONNECT_SECONDS = 10
FETCHED_CELLS = 400_000  # at a time: as Python objects, about 40 MB
# For a URL that names no driver: the one that our extra installs, and the extra.
DRIVERS = {
    "postgresql": ("psycopg", "postgres"),
    "mysql": ("pymysql", "mysql"),
    "mariadb": ("pymysql", "mysql"),
}
SQLGLOT_NAMES = {"postgresql": "postgres", "mariadb": "mysql", "mssql": "tsql", "awsathena": "athena"}
READ_ONLY = {
    **dict.fromkeys(["mysql", "mariadb", "oracle"], "SET TRANSACTION READ ONLY"),
    # So that the several queries on a ledger see the same rows.
    "postgresql": "SET TRANSACTION READ ONLY, ISOLATION LEVEL REPEATABLE READ",
    "sqlite": "PRAGMA query_only = ON",
}
UNDO_A_DROP = ("postgresql", "sqlite", "mssql")  # elsewhere, dropping a table commits at once


@contextmanager
def opened(address: Address, writing: bool) -> Iterator[Database]:
    engine = _sqlite(Path(address.path), writing) if address.kind == "sqlite" else _server(address)
    with engine.connect() as connection:
        if engine.driver == "psycopg":
            _read_infinity_as_blank(connection.connection.driver_connection)
        if not writing and engine.name in READ_ONLY:
            connection.exec_driver_sql(READ_ONLY[engine.name])
        if engine.name == "sqlite":  # whose driver would create a table outside the transaction
            connection.exec_driver_sql("BEGIN IMMEDIATE" if writing else "BEGIN")
        yield _Alchemy(connection)
        if writing:
            connection.commit()


def _sqlite(path: Path, writing: bool) -> sa.Engine:
    uri = f"{path.absolute().as_uri()}?mode={'rwc' if writing else 'ro'}"
    return sa.create_engine(
        "sqlite://", creator=lambda: sqlite3.connect(uri, uri=True, isolation_level=None), poolclass=sa.NullPool
    )


def _server(address: Address) -> sa.Engine:
    usual, extra = DRIVERS.get(address.kind, ("", ""))
    driver = address.scheme.partition("+")[2] or usual
    url = sa.URL.create(
        f"{address.kind}+{driver}".rstrip("+"),
        address.user or None,
        address.password or None,
        address.host or None,
        address.port,
        address.path or None,
        {"connect_timeout": str(CONNECT_SECONDS)} | address.options
        if driver == usual != ""
        else address.options,
    )
    try:
        return sa.create_engine(url, poolclass=sa.NullPool)
    except (ImportError, NoSuchModuleError) as error:
        if driver == usual != "":
            raise missing_driver(f"{address.kind}://", extra) from None
        package = getattr(error, "name", None) or "its dialect for SQLAlchemy"
        raise SegmentryError(f"{address.scheme}:// needs a driver. Install {package}.") from None


def _read_infinity_as_blank(connection: Any) -> None:
    """PostgreSQL's `infinity` is a common end date, and Python has no such day."""
    from psycopg.adapt import Loader
    from psycopg.pq import Format

    usual = {
        oid: connection.adapters.get_loader(oid, Format.TEXT)(oid, connection)
        for oid in (connection.adapters.types[name].oid for name in ("date", "timestamp", "timestamptz"))
    }

    class Finite(Loader):
        def load(self, data: Any) -> Any:
            return None if data[-1] == ord("y") else usual[self.oid].load(data)

    for oid in usual:
        connection.adapters.register_loader(oid, Finite)


class _Alchemy(Database):
    def __init__(self, connection: sa.Connection) -> None:
        from sqlglot import Dialect

        self._connection, self._kind = connection, connection.dialect.name
        name = SQLGLOT_NAMES.get(self._kind, self._kind)
        self.dialect = name if Dialect.get(name) else ""

    def quote(self, name: str) -> str:
        # Doubled for drivers that take % for a parameter, but no statement of ours has any.
        quoted = self._connection.dialect.identifier_preparer.quote(name)
        return quoted.replace("%%", "%") if quoted.count("%") > name.count("%") else quoted

    def tables(self, query: str) -> Generator[pa.Table, None, None]:
        options = {"stream_results": True, "no_parameters": True}  # so that a % is only a %
        with self._connection.exec_driver_sql(query, execution_options=options) as result:
            names = list(result.keys())
            yield pa.table([pa.nulls(0)] * len(names), names)
            size = FIRST_BATCH
            while rows := result.fetchmany(size):
                yield pa.table([column_of(cells) for cells in zip(*rows, strict=True)], names)
                size = FETCHED_CELLS // len(names)

    def fingerprint(self, query: str) -> tuple[int, str]:
        if self._kind == "postgresql":
            hashed = "('x' || left(md5(segmentry_row::text), 16))::bit(64)::bigint"
            rows, hashes = self._execute(
                f"SELECT count(*), sum({hashed}) FROM ({query}) AS segmentry_row"
            ).one()
            return rows, str(hashes)
        rows = hashes = 0
        for row in self._connection.connection.cursor().execute(query):  # SQLite has no hash, and is local
            rows, hashes = (
                rows + 1,
                hashes + int.from_bytes(blake2b(repr(row).encode(), digest_size=16).digest()),
            )
        return rows, str(hashes)

    def _execute(self, statement: str) -> sa.CursorResult[Any]:
        return self._connection.exec_driver_sql(statement, execution_options={"no_parameters": True})

    def schema_names(self) -> list[str]:
        return sa.inspect(self._connection).get_schema_names()

    def table_names(self, schema: str | None) -> list[str]:
        inspector = sa.inspect(self._connection)
        return [*inspector.get_table_names(schema), *inspector.get_view_names(schema)]

    def has(self, table: TableName) -> bool:
        return sa.inspect(self._connection).has_table(table.name, table.schema)

    def describe(self, table: TableName) -> Existing | None:
        inspector, name = sa.inspect(self._connection), table.name
        if not inspector.has_table(name, table.schema):
            return None
        if self._kind == "sqlite":  # which finds a table in any letter case, but its definition in one only
            name = next(
                (other for other in self.table_names(table.schema) if other.lower() == name.lower()), name
            )
        columns = [column["name"] for column in inspector.get_columns(name, table.schema)]
        if self._connection.dialect.supports_comments:
            return Existing(columns, {inspector.get_table_comment(name, table.schema)["text"] or ""})
        return Existing(
            columns, {check["name"] or "" for check in inspector.get_check_constraints(name, table.schema)}
        )

    def create(self, table: TableName, columns: pa.Schema, mark: str) -> None:
        parts: list[Any] = [sa.Column(column.name, _sql_type(column.type)) for column in columns]
        if not self._connection.dialect.supports_comments:
            parts.append(sa.CheckConstraint("1 = 1", name=mark))
        created = sa.Table(table.name, sa.MetaData(), *parts, schema=table.schema, comment=mark)
        created.create(self._connection)

    def empty(self, table: TableName) -> None:
        if self._kind == "postgresql":  # or two writers at once would each leave their rows
            self._execute(f"LOCK TABLE {self.spelled(table)} IN EXCLUSIVE MODE")
        self._execute(f"DELETE FROM {self.spelled(table)}")

    def drop(self, table: TableName) -> None:
        if self._kind not in UNDO_A_DROP:
            raise SegmentryError(f"'{table.name}' has another model's columns. Drop it, or name another table.")
        self._execute(f"DROP TABLE {self.spelled(table)}")

    def insert(self, table: TableName, rows: Iterable[pa.Table]) -> None:
        for batch in filter(len, rows):
            if self._connection.dialect.driver == "psycopg":  # ten times as fast as INSERT
                driver: Any = self._connection.connection.driver_connection
                with driver.cursor().copy(f"COPY {self.spelled(table)} FROM STDIN") as copy:
                    for row in zip(*batch.to_pydict().values(), strict=True):
                        copy.write_row(row)
            else:
                target = sa.table(table.name, *map(sa.column, batch.column_names), schema=table.schema)
                self._connection.execute(target.insert(), batch.to_pylist())


def _sql_type(kind: pa.DataType) -> sa.types.TypeEngine[Any]:
    if pa.types.is_integer(kind):
        return sa.BigInteger() if kind.bit_width > 32 else sa.Integer()
    return sa.Double() if pa.types.is_floating(kind) else sa.Text()
