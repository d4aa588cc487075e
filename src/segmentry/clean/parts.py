"""A drop's ingested parts, as one table."""

from collections.abc import Iterator

import pandas as pd

from segmentry.common.errors import SegmentryError
from segmentry.common.spool import Spool
from segmentry.ingest.reading import Reading, combine
from segmentry.ingest.table import conform


class Parts:
    """Read a batch at a time."""

    def __init__(self, rows: list[Spool], readings: list[Reading]) -> None:
        self._parts = list(zip(rows, readings, strict=True))
        self.reading = combine(readings)
        for place, part in enumerate(readings):
            if lacking := self.reading.kinds.keys() - part.kinds.keys():
                raise SegmentryError(
                    f"Part {place + 1} lacks the column '{min(lacking)}', which other parts have."
                )

    def batches(self, columns: list[str] | None = None) -> Iterator[pd.DataFrame]:
        for rows, part in self._parts:
            yield from read_part(rows, part, self.reading, columns)


def read_part(
    rows: Spool, part: Reading, whole: Reading, columns: list[str] | None = None
) -> Iterator[pd.DataFrame]:
    """Batches with the whole table's types, indexed by their rows' places in the part."""
    start = 0
    for table in rows.tables(list(whole.kinds) if columns is None else columns):
        frame = conform(table.to_pandas(use_threads=False), part, whole)
        yield frame.set_axis(pd.RangeIndex(start, start + len(frame)))
        start += len(frame)
