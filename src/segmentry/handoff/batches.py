"""A Parquet file, a batch at a time."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq


def batches_of(file: Path, columns: list[str] | None = None) -> Iterator[pa.Table]:
    with pq.ParquetFile(file, pre_buffer=False) as stored:
        yield from (pa.Table.from_batches([batch]) for batch in stored.iter_batches(columns=columns))
