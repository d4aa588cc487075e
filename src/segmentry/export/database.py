"""The assignments as a table in a database."""

from collections.abc import Iterable

import pyarrow as pa

from segmentry.common.digests import key_of
from segmentry.common.errors import SegmentryError
from segmentry.ingest.remote.address import Address
from segmentry.ingest.remote.connection import connect
from segmentry.ingest.remote.database import TableName
from segmentry.ingest.remote.query import in_known_schema


def write_table(columns: pa.Schema, rows: Iterable[pa.Table], address: Address, table: TableName) -> None:
    """In one transaction. A table that is used again keeps its grants, indexes and views."""
    with connect(address, writing=True) as database:
        if len(table.within) == 1:  # not every database lists the schemas of other catalogs
            table = in_known_schema(table, database)
        existing = database.describe(table)
        mark = _mark(table, columns.names) + key_of(columns.types)
        if existing and not any(found.startswith(_mark(table, existing.columns)) for found in existing.marks):
            raise SegmentryError(
                f"Segmentry did not create the table '{table.name}' as it is now, so will not replace it. "
                "Name another table."
            )
        # The types must be the same too, or a column of numbers would take the id "007" for 7.
        if existing and mark in existing.marks:
            database.empty(table)
        else:
            if existing:
                database.drop(table)
            database.create(table, columns, mark)
        database.insert(table, rows)


def _mark(table: TableName, columns: list[str]) -> str:
    """No longer fits a table that somebody has renamed, copied or given a column: that is their work."""
    return f"segmentry_{key_of(table.name.lower(), columns)}"
