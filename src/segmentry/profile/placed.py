"""The rows' segments on disk: per part, and in a published version."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from segmentry.common.arrays import Array
from segmentry.model.model import Model, Placed

PLACED = "placed.arrow"


def placed_batch(placed: Placed, identifiers: pd.Series | None, **more: Array) -> pa.RecordBatch:
    columns = {**placed._asdict(), **more}
    if identifiers is not None:
        columns["identifier"] = _as_written(identifiers)
    return pa.record_batch(columns)


def _as_written(identifiers: pd.Series) -> pa.Array:
    """As text, and without the ".0" that a blank among whole numbers would add."""
    cells = pa.table({"": identifiers})[0].combine_chunks()
    whole = pa.types.is_floating(cells.type) and (identifiers.dropna() % 1 == 0).all()
    return (cells.cast(pa.int64(), safe=False) if whole else cells).cast(pa.string())


def write_placed(folder: Path, batches: Iterator[pa.RecordBatch]) -> None:
    first = next(batches)
    with pa.ipc.new_stream(folder / PLACED, first.schema) as file:
        for batch in chain([first], batches):
            file.write_batch(batch)


def read_placed(folders: list[str]) -> Iterator[pa.RecordBatch]:
    for folder in folders:
        with pa.ipc.open_stream(pa.OSFile(str(Path(folder, PLACED)))) as stream:
            yield from stream


def assignment_tables(model: Model, folders: list[str]) -> Iterator[pa.Table]:
    row = 1
    for batch in read_placed(folders):
        placed = Placed(*(batch[name].to_numpy() for name in Placed._fields))
        identified = "identifier" in batch.schema.names
        yield model.table(placed, (str(model.identifier), batch["identifier"]) if identified else None, row)
        row += len(batch)


def members(folders: list[str]) -> Iterator[pd.DataFrame]:
    for batch in read_placed(folders):
        yield batch.select(["identifier", "segment", "by_previous"]).to_pandas()


def published_members(version: str) -> Iterator[pd.DataFrame]:
    with pq.ParquetFile(Path(version, "assignments.parquet")) as file:
        for batch in file.iter_batches(columns=[file.schema_arrow.names[1], "segment"]):
            yield batch.rename_columns(["identifier", "segment"]).to_pandas()
