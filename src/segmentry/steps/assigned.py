"""The rows' segments on disk: per part, and in a published version."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from segmentry.assign.run import Batch
from segmentry.clean.hashing import hash_identifiers
from segmentry.model.model import Placed
from segmentry.profile.migration import Members

PLACED = "placed.arrow"


def placed_batch(batch: Batch, identifiers: pd.Series | None) -> pa.RecordBatch:
    columns = {**batch.placed._asdict(), "by_previous": batch.by_previous}
    if identifiers is not None:
        columns["identifier"] = _as_written(identifiers)
    return pa.record_batch(columns)


def _as_written(identifiers: pd.Series) -> pa.Array:
    """As text, and without the ".0" that a blank among whole numbers would add."""
    cells = pa.table({"": identifiers})[0].combine_chunks()
    whole = pa.types.is_floating(cells.type) and (identifiers.dropna() % 1 == 0).all()
    return (cells.cast(pa.int64(), safe=False) if whole else cells).cast(pa.string())


def read_placed(folders: list[str]) -> Iterator[pa.RecordBatch]:
    for folder in folders:
        with pa.ipc.open_stream(pa.OSFile(str(Path(folder, PLACED)))) as stream:
            yield from stream


def as_placed(batch: pa.RecordBatch) -> Placed:
    return Placed(*(batch[name].to_numpy() for name in Placed._fields))


def members(batches: Iterator[pa.RecordBatch], identifier: str) -> Members:
    keys, segments = [], []
    for batch in batches:
        keys.append(hash_identifiers(batch[identifier].to_pandas()))
        segments.append(batch["segment"].to_numpy().astype(np.int16))
    return Members(np.concatenate(keys), np.concatenate(segments))


def published_members(version: str) -> Members:
    with pq.ParquetFile(Path(version, "assignments.parquet")) as file:
        identifier = file.schema_arrow.names[1]
        return members(file.iter_batches(columns=[identifier, "segment"]), identifier)
