"""A ledger's reduced lines, its sums or its piles in an Arrow file, with the record of how they were made.

The planner knows such a file by the ending of its name, and rolls it up without reading any source.
"""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa

from segmentry.common.records import Record
from segmentry.ingest.reading import Reading
from segmentry.ingest.remote.column_types import as_type
from segmentry.prepare.database import Database
from segmentry.prepare.ledger import Ledger, PiledLedger, piled
from segmentry.prepare.line_kinds import KIND, Kinds
from segmentry.prepare.piles import Pile, Piles
from segmentry.prepare.queries import attribute_columns, day_number
from segmentry.prepare.records import Preparation, Span
from segmentry.prepare.rows import key_text
from segmentry.prepare.summed import Daily, SummedLedger
from segmentry.prepare.sums import EARLIER

_ORIGIN = b"segmentry"
_KEYS = ("customer", "order_key")
_VALUES = "values_"  # starts the names of a pile's values
PLAIN_TYPES = {"number": pa.float64(), "date": pa.timestamp("us"), "text": pa.string()}


class Origin(Record):
    preparation: Preparation
    reading: Reading  # of the lines, for its notes and warnings
    daily: Daily | None = None  # where the file holds sums per customer in place of lines
    kinds: Kinds | None = None  # where it holds piles


def write_reduced(path: Path, origin: Origin, tables: Iterable[pa.Table]) -> None:
    """Lines or sums. There must be at least one table."""
    plain = (
        pa.table({name: as_stored(name, table[name], origin.preparation) for name in table.column_names})
        for table in tables
    )
    _write(path, origin, plain, "lz4")


def write_piles(path: Path, origin: Origin, piles: Iterable[Pile]) -> None:
    """Each is a row of lists. Its lines must be in the sequence of their kinds, so that a span is a slice."""

    def row(pile: Pile) -> pa.Table:
        parts = {name: pa.array(cells) for name, cells in pile.lines.items()}
        parts |= {_VALUES + name: values for name, values in pile.values.items()}
        return pa.table({name: pa.ListArray.from_arrays([0, len(part)], part) for name, part in parts.items()})

    _write(path, origin, map(row, piles), None)


def _write(path: Path, origin: Origin, tables: Iterator[pa.Table], compression: str | None) -> None:
    first, options = next(tables), pa.ipc.IpcWriteOptions(compression=compression, use_threads=False)
    schema = first.schema.with_metadata({_ORIGIN: origin.model_dump_json()})
    with pa.ipc.new_file(path, schema, options=options) as writer:
        for table in chain([first], tables):
            writer.write_table(table)


def as_stored(name: str, cells: pa.ChunkedArray, preparation: Preparation) -> pa.ChunkedArray:
    """Keys are text, and attributes take the types that they were read as."""
    transactions = preparation.transactions
    assert transactions
    attributes = dict(zip(attribute_columns(transactions), transactions.attributes, strict=True))
    if attribute := attributes.get(name.removeprefix(EARLIER)):
        return plain_cells(cells, PLAIN_TYPES[preparation.joined_kinds[attribute]])
    return key_text(cells) if name in _KEYS else cells.cast(pa.int64())


def plain_cells(cells: pa.ChunkedArray, kind: pa.DataType) -> pa.ChunkedArray:
    return as_type(cells, kind) if kind == pa.float64() else cells.cast(kind)


def open_reduced(db: Database, path: Path, only: Span | None = None) -> tuple[Reading, Ledger]:
    """`only` keeps to the lines of those days, in a file of piles."""
    with pa.ipc.open_file(path) as file:
        schema, count = file.schema, file.num_record_batches
    origin = Origin.model_validate_json(schema.metadata[_ORIGIN])

    def batch(place: int) -> pa.RecordBatch:
        with pa.memory_map(str(path)) as mapped:  # so that only what is used is read
            return pa.ipc.open_file(mapped).get_batch(place)

    if not origin.kinds:
        rows = db.stream("segmentry_reduced", schema, lambda: (pa.table(batch(n)) for n in range(count)))
        if origin.daily:
            return origin.reading, SummedLedger(db, origin.preparation, rows, origin.daily)
        return origin.reading, piled(db, origin.preparation, rows, origin.reading.rows)

    assert only
    ends = np.searchsorted(origin.kinds.days(), [day_number(only.first), day_number(only.last) + 1])

    def pile(place: int) -> Pile:
        parts = {name: cells.values for name, cells in zip(schema.names, batch(place).columns, strict=True)}
        values = {
            name.removeprefix(_VALUES): parts.pop(name) for name in schema.names if name.startswith(_VALUES)
        }
        lines = {name: cells.to_numpy() for name, cells in parts.items()}
        return Pile(lines, values).where(slice(*np.searchsorted(lines[KIND], ends.astype(lines[KIND].dtype))))

    return origin.reading, PiledLedger(db, origin.preparation, Piles(origin.kinds, count, pile, range(*ends)))
