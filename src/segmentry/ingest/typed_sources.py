"""Tables that name their own columns: Parquet, Feather, JSON Lines and DataFrames."""

import io
import json
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from segmentry.common.errors import SegmentryError
from segmentry.common.names import name_key
from segmentry.ingest.formats import open_bytes
from segmentry.ingest.source import (
    BATCH_ROWS,
    Columns,
    Source,
    batch_rows,
    cell_text,
    check_width,
    text_columns,
)

EXACT_INTEGERS = 10**15  # a float holds every whole number below this


def open_parquet(path: Path) -> Source:
    def opened() -> pq.ParquetFile:
        # As nanoseconds, Spark's 9999-12-31 would wrap round to 1816.
        return pq.ParquetFile(path, pre_buffer=False, coerce_int96_timestamp_unit="us")

    with opened() as file:
        schema, rows = file.schema_arrow, file.metadata.num_rows
        ordered = _ordered(schema)
        first = next(file.iter_batches(1, columns=ordered), None) if ordered else None

    def batches(size: int) -> Iterator[pa.RecordBatch]:
        with opened() as file:
            yield from file.iter_batches(size, use_threads=False)

    return _arrow_source(schema, rows, first, batches)


def open_feather(path: Path) -> Source:
    def batches(size: int) -> Iterator[pa.RecordBatch]:
        with pa.OSFile(str(path)) as stream:
            file = pa.ipc.open_file(stream)
            for batch in map(file.get_batch, range(file.num_record_batches)):
                yield from (batch.slice(start, size) for start in range(0, len(batch), size))

    with pa.OSFile(str(path)) as stream:
        schema = pa.ipc.open_file(stream).schema
    rows = sum(map(len, batches(BATCH_ROWS)))
    return _arrow_source(schema, rows, next(batches(1), None), batches)


def _arrow_source(
    schema: pa.Schema,
    rows: int,
    first: pa.RecordBatch | None,
    stored_batches: Callable[[int], Iterator[pa.RecordBatch]],
) -> Source:
    """`first` has at least the ordered categories of the first row."""
    index = (schema.pandas_metadata or {}).get("index_columns", [])
    # pandas stores an index of evenly spaced numbers as their range alone.
    ranges = {
        str(part["name"]): steps
        for part in index
        if isinstance(part, dict) and part["name"] is not None and str(part["name"]) not in schema.names
        if len(steps := range(part["start"], part["stop"], part["step"])) == rows
    }
    order = sorted(range(len(schema)), key=lambda place: schema.names[place] not in index)
    stored = _flattened(schema.empty_table().select(order)).column_names
    names = [*ranges, *("" if name.startswith("__index_level_") else name for name in stored)]

    def batches() -> Iterator[Columns]:
        done = 0
        for batch in stored_batches(batch_rows(len(names))):
            parts = (steps[done : done + len(batch)] for steps in ranges.values())
            keys = [pa.array(np.arange(part.start, part.stop, part.step)) for part in parts]
            columns = _flattened(pa.Table.from_batches([batch]).select(order)).columns
            yield list(map(_plain, [*keys, *columns]))
            done += len(batch)

    scales = {
        names.index(name): _levels(first[name].dictionary.to_pylist())
        for name in _ordered(schema)
        if first and name in names
    }
    return Source(names, batches, scales=scales)


def _ordered(schema: pa.Schema) -> list[str]:
    return [field.name for field in schema if getattr(field.type, "ordered", False)]


def _flattened(table: pa.Table) -> pa.Table:
    """A struct's fields as columns, such as `address.city`."""
    while any(map(pa.types.is_struct, table.schema.types)):
        table = table.flatten()
    return table


def _levels(categories: Iterable[object]) -> list[str]:
    return list(dict.fromkeys(filter(None, ((cell_text(level) or "").strip() for level in categories))))


def open_json_lines(path: Path) -> Source:
    def records() -> Iterator[dict[str, object]]:
        with io.TextIOWrapper(open_bytes(path), "utf-8-sig") as stream:
            for number, line in enumerate(stream, 1):
                try:
                    if line.strip():
                        yield dict(_flat(json.loads(line)))
                except (json.JSONDecodeError, AttributeError):
                    raise SegmentryError(f"Line {number:,} is not one JSON object.") from None
                except RecursionError:
                    raise SegmentryError(f"Line {number:,} is nested too deeply to be a row.") from None

    keys: dict[str, object] = {}
    for record in records():
        keys |= record
        check_width(len(keys))

    def batches() -> Iterator[Columns]:
        rows = ([cell_text(record.get(key)) for key in keys] for record in records())
        while batch := list(islice(rows, batch_rows(len(keys)) // 4)):
            yield text_columns(batch, len(keys))

    return Source(list(keys), batches, typed_numbers=True)


def with_index(frame: pd.DataFrame) -> pd.DataFrame:
    """With the named levels of its index as the first columns, unless columns have those names."""
    taken = set(map(name_key, frame.columns))
    levels = [
        at for at, name in enumerate(frame.index.names) if name is not None and name_key(name) not in taken
    ]
    return frame.reset_index(levels, allow_duplicates=True).set_axis(frame.index) if levels else frame


def open_frame(frame: pd.DataFrame) -> Source:
    frame = with_index(frame)

    def column_of(series: pd.Series) -> pa.Array:
        if series.dtype == object or isinstance(series.dtype, pd.CategoricalDtype):
            cells = series.astype(object).where(series.notna(), None)
            return pa.array([cell_text(cell) for cell in cells], pa.string())
        return _plain(pa.array(series))

    columns = [column_of(series) for _, series in frame.items()]
    scales = {
        place: _levels(kind.categories)
        for place, kind in enumerate(frame.dtypes)
        if isinstance(kind, pd.CategoricalDtype) and kind.ordered
    }
    return Source([str(name) for name in frame.columns], lambda: [columns], scales=scales)


def _flat(record: dict[str, object], prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _plain(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    """As int64, float64, a local timestamp, a duration or text."""
    if isinstance(column, pa.ChunkedArray):
        column = column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    kind, types = column.type, pa.types
    if types.is_dictionary(kind):
        return _plain(column.dictionary_decode())
    if types.is_decimal(kind) and kind.bit_width < 128:
        return _plain(column.cast(pa.decimal128(38, kind.scale)))  # Arrow computes little on narrower ones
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
        return column
    if types.is_string(kind) or types.is_large_string(kind) or types.is_boolean(kind) or types.is_null(kind):
        return column.cast(pa.string())
    return pa.array(map(cell_text, column.to_pylist()), pa.string())
