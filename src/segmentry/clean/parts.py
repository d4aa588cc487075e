"""A drop's ingested parts, as one table."""

from collections.abc import Iterator

import pandas as pd
import pyarrow as pa

from segmentry.clean.hashing import hash_rows
from segmentry.common.arrays import Array
from segmentry.common.errors import SegmentryError
from segmentry.common.spool import Spool
from segmentry.common.threads import stream_threads
from segmentry.ingest.reading import Reading, combine
from segmentry.ingest.table import conform


def write_part(rows: Spool, hashes: Spool, tables: Iterator[pa.Table]) -> None:
    with rows.writer(compressed=True) as add:

        def store(table: pa.Table) -> pa.Table:
            add(table)
            return pa.table({"hash": hash_rows(table.to_pandas(use_threads=False))})

        # One worker, so that batches are stored in order while the next is read.
        hashes.write(stream_threads(store, tables, 1))


class Parts:
    """Read a batch at a time."""

    def __init__(self, rows: list[Spool], hashes: list[Spool], readings: list[Reading]) -> None:
        self._parts, self._hashes = list(zip(rows, readings, strict=True)), hashes
        self.reading = combine(readings)
        for place, part in enumerate(readings):
            if lacking := self.reading.kinds.keys() - part.kinds.keys():
                raise SegmentryError(
                    f"Part {place + 1} lacks the column '{min(lacking)}', which other parts have."
                )

    def batches(self, columns: list[str] | None = None) -> Iterator[pd.DataFrame]:
        for rows, part in self._parts:
            yield from read_part(rows, part, self.reading, columns)

    def hashes(self) -> Iterator[Array]:
        return (table["hash"].to_numpy() for spool in self._hashes for table in spool.tables())


def read_part(
    rows: Spool, part: Reading, whole: Reading, columns: list[str] | None = None
) -> Iterator[pd.DataFrame]:
    """Batches with the whole table's types, indexed by their rows' places in the part."""
    start = 0
    for table in rows.tables(list(whole.kinds) if columns is None else columns):
        frame = conform(table.to_pandas(use_threads=False), part, whole)
        yield frame.set_axis(pd.RangeIndex(start, start + len(frame)))
        start += len(frame)
