"""What Segmentry asks of a database, whichever library reaches it."""

import re
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterable
from typing import NamedTuple

import pyarrow as pa

from segmentry.common.errors import SegmentryError

FIRST_BATCH = 5_000  # rows, by which a ledger is told before the rest is asked for
_NAME = r'"(?:[^"]|"")+"|[^."][^.]*'


def name_parts(text: str) -> list[tuple[str, bool]]:
    """Of `orders` or `sales.orders`, each name and whether it was quoted, as one with a dot must be."""
    if not re.fullmatch(rf"(?:{_NAME})(?:\.(?:{_NAME})){{0,2}}", text):
        raise SegmentryError(f"'{text}' cannot name a table. Write it like orders or sales.orders.")
    parts = re.findall(_NAME, text)
    return [(part[1:-1].replace('""', '"'), True) if part[0] == '"' else (part, False) for part in parts]


class TableName(NamedTuple):
    within: tuple[str, ...]  # any catalog, and any schema
    name: str

    @classmethod
    def parse(cls, text: str) -> "TableName":
        *within, name = (part for part, _ in name_parts(text))
        return cls(tuple(within), name)

    @property
    def schema(self) -> str | None:
        return ".".join(self.within) or None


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
        return ".".join(map(self.quote, [*table.within, table.name]))
