"""A ledger's reduced lines or its sums in a Parquet file, with the record of how they were made.

The planner knows such a file by the ending of its name, and rolls it up without reading any source.
"""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from segmentry.common.records import Record
from segmentry.ingest.reading import Reading
from segmentry.ingest.remote.column_types import as_type
from segmentry.ingest.source import BATCH_ROWS
from segmentry.prepare.database import Database
from segmentry.prepare.ledger import Ledger
from segmentry.prepare.queries import day_number, query
from segmentry.prepare.records import Preparation, Span
from segmentry.prepare.rows import key_text
from segmentry.prepare.summed import Daily, SummedLedger, attribute_of

_ORIGIN = b"segmentry"
_KEYS = ("customer", "order_key")
PLAIN_TYPES = {"number": pa.float64(), "date": pa.timestamp("us"), "text": pa.string()}


class Origin(Record):
    preparation: Preparation
    reading: Reading  # of the lines, for its notes and warnings
    daily: Daily | None = None  # where the file holds sums per customer in place of lines


def write_reduced(path: Path, origin: Origin, tables: Iterable[pa.Table]) -> None:
    """There must be at least one table. Attributes take the types that they were read as."""
    transactions, kinds = origin.preparation.transactions, origin.preparation.joined_kinds
    assert transactions

    def type_of(name: str) -> pa.DataType:
        if (place := attribute_of(name)) is not None:
            return PLAIN_TYPES[kinds[transactions.attributes[place]]]
        return pa.string() if name in _KEYS else pa.int64()

    first = next(rest := iter(tables))
    schema = pa.schema(
        {name: type_of(name) for name in first.column_names}, {_ORIGIN: origin.model_dump_json()}
    )
    with pq.ParquetWriter(path, schema, use_dictionary=False, compression="lz4") as writer:
        for table in chain([first], rest):
            cells = [
                key_text(table[field.name])
                if field.name in _KEYS
                else plain_cells(table[field.name], field.type)
                for field in schema
            ]
            writer.write_table(pa.table(cells, schema))


def plain_cells(cells: pa.ChunkedArray, kind: pa.DataType) -> pa.ChunkedArray:
    return as_type(cells, kind) if kind == pa.float64() else cells.cast(kind)


def origin_of(path: Path) -> Origin:
    return Origin.model_validate_json(pq.read_schema(path).metadata[_ORIGIN])


def open_reduced(db: Database, path: Path, only: Span | None = None) -> Ledger:
    """`only` keeps to the lines of those days."""
    first, last = (day_number(only.first), day_number(only.last)) if only else (0, 0)

    def lies_outside(file: pq.ParquetFile, group: int) -> bool:
        days = file.metadata.row_group(group).column(file.schema_arrow.get_field_index("day_number")).statistics
        return bool(days and days.has_min_max and (days.max < first or days.min > last))

    def tables() -> Iterator[pa.Table]:
        with pq.ParquetFile(path) as file:
            groups = [n for n in range(file.num_row_groups) if not (only and lies_outside(file, n))]
            for batch in file.iter_batches(BATCH_ROWS, groups, use_threads=False):
                yield pa.Table.from_batches([batch])

    lines = db.stream("segmentry_reduced", pq.read_schema(path), tables)
    if (origin := origin_of(path)).daily:
        return SummedLedger(db, origin.preparation, lines, origin.daily)
    kept = (
        query(f"SELECT * FROM ledger WHERE day_number BETWEEN {first} AND {last}", ledger=lines)
        if only
        else lines
    )
    return Ledger(db, origin.preparation, kept)
