"""What Segmentry asks of a database, whichever library reaches it."""

import re
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterable
from typing import NamedTuple

import pyarrow as pa

from segmentry.common.errors import SegmentryError

FIRST_BATCH = 5_000  # rows, by which a ledger is told before the rest is asked for
_NAME = r'"(?:[^"]|"")+"|[^."][^.]*'


class TableName(NamedTuple):
    schema: str | None  # with its catalog, if there is one
    name: str

    @classmethod
    def parse(cls, text: str) -> "TableName":
        """`orders` or `sales.orders`. Only a name with a dot of its own needs double quotes."""
        if not re.fullmatch(rf"(?:{_NAME})(?:\.(?:{_NAME})){{0,2}}", text):
            raise SegmentryError(f"'{text}' cannot name a table. Write it like orders or sales.orders.")
        parts = re.findall(_NAME, text)
        *schema, name = (part[1:-1].replace('""', '"') if part[0] == '"' else part for part in parts)
        return cls(".".join(schema) or None, name)


class Existing(NamedTuple):
    columns: list[str]
    marks: set[str]  # its comment, or the names of its constraints where tables have no comments


class Database(ABC):
    """One transaction. It commits only if it was opened for writing, and nothing failed."""

    dialect: str  # SQLGlot's name for its SQL; empty if it has none

    @abstractmethod
    def quote(self, name: str) -> str: ...

    @abstractmethod
    def tables(self, query: str) -> Generator[pa.Table, None, None]:
        """The result in batches, after one with no rows. Their columns' types may differ."""

    @abstractmethod
    def fingerprint(self, query: str) -> tuple[int, str]:
        """The number of its rows, and a sum of their hashes. Only on PostgreSQL, SQLite and DuckDB."""

    @abstractmethod
    def schema_names(self) -> list[str]: ...

    @abstractmethod
    def table_names(self, schema: str | None) -> list[str]:
        """With those of the views."""

    @abstractmethod
    def has(self, table: TableName) -> bool: ...

    @abstractmethod
    def describe(self, table: TableName) -> Existing | None: ...

    @abstractmethod
    def create(self, table: TableName, columns: pa.Schema, mark: str) -> None: ...

    @abstractmethod
    def empty(self, table: TableName) -> None: ...

    @abstractmethod
    def drop(self, table: TableName) -> None: ...

    @abstractmethod
    def insert(self, table: TableName, rows: Iterable[pa.Table]) -> None: ...

    def spelled(self, table: TableName) -> str:
        return ".".join(map(self.quote, [*(table.schema.split(".") if table.schema else ()), table.name]))
