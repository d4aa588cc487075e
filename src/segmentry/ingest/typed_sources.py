"""Tables that name their own columns: Parquet, JSON Lines and DataFrames."""

import io
import json
from collections.abc import Iterator
from itertools import islice, takewhile
from pathlib import Path
from urllib.parse import unquote

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from segmentry.common.errors import SegmentryError
from segmentry.ingest.formats import open_bytes
from segmentry.ingest.source import Columns, Source, batch_rows, cell_text, check_width, text_columns

EXACT_INTEGERS = 10**15


def open_parquet(path: Path) -> Source:
    names = pq.read_schema(path).names
    folders = takewhile(lambda folder: "=" in folder.name, path.parents)
    pairs = (unquote(folder.name).split("=", 1) for folder in folders)
    partition = {name: value for name, value in pairs if name not in names}

    def batches() -> Iterator[Columns]:
        with pq.ParquetFile(path, pre_buffer=False) as file:
            for batch in file.iter_batches(batch_rows(len(names)), use_threads=False):
                constants = [pa.repeat(value, len(batch)) for value in partition.values()]
                yield [*map(_plain, batch.columns), *constants]

    return Source([*("" if name.startswith("__index_level_") else name for name in names), *partition], batches)


def open_json_lines(path: Path) -> Source:
    def records() -> Iterator[dict[str, object]]:
        with io.TextIOWrapper(open_bytes(path), "utf-8-sig") as stream:
            for number, line in enumerate(stream, 1):
                try:
                    if line.strip():
                        yield dict(_flat(json.loads(line)))
                except (json.JSONDecodeError, AttributeError):
                    raise SegmentryError(f"Line {number:,} is not one JSON object.") from None

    keys: dict[str, object] = {}
    for record in records():
        keys |= record
        check_width(len(keys))

    def batches() -> Iterator[Columns]:
        rows = ([cell_text(record.get(key)) for key in keys] for record in records())
        while batch := list(islice(rows, batch_rows(len(keys)) // 4)):
            yield text_columns(batch, len(keys))

    return Source(list(keys), batches)


def open_frame(frame: pd.DataFrame) -> Source:
    def column_of(series: pd.Series) -> pa.Array:
        if series.dtype == object or isinstance(series.dtype, pd.CategoricalDtype):
            cells = series.astype(object).where(series.notna(), None)
            return pa.array([cell_text(cell) for cell in cells], pa.string())
        column = pa.array(series)
        return _plain(column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column)

    columns = [column_of(series) for _, series in frame.items()]
    return Source([str(name) for name in frame.columns], lambda: [columns])


def _flat(record: dict[str, object], prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _plain(column: pa.Array) -> pa.Array:
    """As int64, float64, a local timestamp or text."""
    kind, types = column.type, pa.types
    if types.is_dictionary(kind):
        return _plain(column.dictionary_decode())
    if types.is_integer(kind) or (types.is_decimal(kind) and kind.scale == 0):
        extremes = [abs(value or 0) for value in pc.min_max(column).as_py().values()]
        return column.cast(pa.int64() if max(extremes) < EXACT_INTEGERS else pa.string())
    if types.is_decimal(kind):
        # Through text, which gives the nearest float.
        return column.cast(pa.string()).cast(pa.float64())
    if types.is_floating(kind):
        return column.cast(pa.float64())
    if types.is_timestamp(kind) or types.is_date(kind):
        local = pc.local_timestamp(column) if getattr(kind, "tz", None) else column
        return local.cast(pa.timestamp("us"), safe=False)
    if types.is_duration(kind):
        return pc.divide(column.cast(pa.duration("s"), safe=False).cast(pa.int64()), 86_400.0)
    if types.is_string(kind) or types.is_large_string(kind) or types.is_boolean(kind) or types.is_null(kind):
        return column.cast(pa.string())
    cells = (cell.hex() if isinstance(cell, bytes) else cell_text(cell) for cell in column.to_pylist())
    return pa.array(cells, pa.string())
