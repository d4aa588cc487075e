"""A drop's ingested parts, on disk."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from segmentry.clean.hashing import hash_rows
from segmentry.common.arrays import Array
from segmentry.common.errors import SegmentryError
from segmentry.common.threads import stream_threads
from segmentry.ingest.reading import Reading, combine
from segmentry.ingest.table import conform

ROWS, HASHES, READING = "rows.arrow", "hashes.bin", "reading.json"


def write_part(folder: Path, tables: Iterator[pa.Table]) -> None:
    first = next(tables)
    options = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
    with (
        pa.ipc.new_stream(folder / ROWS, first.schema, options=options) as rows,
        (folder / HASHES).open("wb") as hashes,
    ):

        def store(table: pa.Table) -> bytes:
            rows.write_table(table)
            return hash_rows(table.to_pandas(use_threads=False)).tobytes()

        # One worker, so that batches are stored in order while the next is read.
        hashes.writelines(stream_threads(store, chain([first], tables), 1))


class Parts:
    """The parts as one table, read a batch at a time."""

    def __init__(self, folders: list[str]) -> None:
        self.folders = [Path(folder) for folder in folders]
        self.readings = [Reading.load(folder / READING) for folder in self.folders]
        self.reading = combine(self.readings)
        for place, part in enumerate(self.readings):
            if lacking := self.reading.kinds.keys() - part.kinds.keys():
                raise SegmentryError(
                    f"Part {place + 1} lacks the column '{min(lacking)}', which other parts have."
                )

    def batches(self, columns: list[str] | None = None) -> Iterator[pd.DataFrame]:
        for folder in self.folders:
            yield from read_part(folder, self.reading, columns)

    def hashes(self) -> Iterator[Array]:
        for folder in self.folders:
            with (folder / HASHES).open("rb") as file:
                while block := file.read(1 << 21):
                    yield np.frombuffer(block, np.uint64)


def read_part(folder: Path, whole: Reading, columns: list[str] | None = None) -> Iterator[pd.DataFrame]:
    """Batches indexed by their rows' places in the part. An empty part gives one empty batch."""
    part, wanted = Reading.load(folder / READING), list(whole.kinds) if columns is None else columns
    places = sorted(list(part.kinds).index(name) for name in wanted)
    options = pa.ipc.IpcReadOptions(use_threads=False, included_fields=places)
    with pa.ipc.open_stream(pa.OSFile(str(folder / ROWS)), options=options) as stream:
        start = 0
        for batch in stream if part.rows else [pa.RecordBatch.from_pylist([], stream.schema)]:
            frame = conform(batch.select(wanted).to_pandas(use_threads=False), part, whole)
            yield frame.set_axis(pd.RangeIndex(start, start + len(frame)))
            start += len(frame)
