"""A ledger's reduced lines in a Parquet file, with the record of how they were made.

The planner knows such a file by the ending of its name, and rolls it up without reading any source.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from segmentry.common.records import Record
from segmentry.ingest.reading import Reading
from segmentry.ingest.source import BATCH_ROWS
from segmentry.prepare.database import Database
from segmentry.prepare.ledger import Ledger
from segmentry.prepare.queries import day_number, query
from segmentry.prepare.records import Preparation, Span
from segmentry.prepare.rows import key_text

_ORIGIN = b"segmentry"
_WHOLE = ("day_number", "kept", "mix_level", "copies", "units")


class Origin(Record):
    preparation: Preparation
    reading: Reading  # of the lines, for its notes and warnings


def write_reduced(path: Path, origin: Origin, tables: Iterable[pa.Table]) -> None:
    """There must be at least one table.

    A column that is blank in the first takes the type that it was read as.
    """
    transactions = origin.preparation.transactions
    assert transactions
    kinds = origin.preparation.kinds | {
        name: join.kinds[theirs] for join in origin.preparation.joins for name, theirs in join.columns.items()
    }
    plain = {"number": pa.float64(), "date": pa.timestamp("us"), "text": pa.string()}
    types = {"customer": pa.string(), "order_key": pa.string(), **dict.fromkeys(_WHOLE, pa.int64())}
    types |= {f"a{place}": plain[kinds[name]] for place, name in enumerate(transactions.attributes)}
    schema = pa.schema(types, {_ORIGIN: origin.model_dump_json()})
    with pq.ParquetWriter(path, schema, use_dictionary=False, compression="lz4") as writer:
        for table in tables:
            cells = [
                key_text(table[field.name])
                if field.name in ("customer", "order_key")
                else table[field.name].cast(field.type)
                for field in schema
            ]
            writer.write_table(pa.table(cells, schema))


def origin_of(path: Path) -> Origin:
    return Origin.model_validate_json(pq.read_schema(path).metadata[_ORIGIN])


def open_reduced(db: Database, path: Path, only: Span | None = None) -> Ledger:
    """`only` keeps to the lines of those days."""
    first, last = (day_number(only.first), day_number(only.last)) if only else (0, 0)

    def tables() -> Iterator[pa.Table]:
        with pq.ParquetFile(path) as file:
            place = file.schema_arrow.get_field_index("day_number")
            days = [file.metadata.row_group(n).column(place).statistics for n in range(file.num_row_groups)]
            groups = [
                n
                for n, of in enumerate(days)
                if not (only and of and of.has_min_max and (of.max < first or of.min > last))
            ]
            for batch in file.iter_batches(BATCH_ROWS, groups, use_threads=False):
                yield pa.Table.from_batches([batch])

    lines = db.stream("segmentry_reduced", pq.read_schema(path), tables)
    kept = (
        query(f"SELECT * FROM ledger WHERE day_number BETWEEN {first} AND {last}", ledger=lines)
        if only
        else lines
    )
    return Ledger(db, origin_of(path).preparation, kept)
