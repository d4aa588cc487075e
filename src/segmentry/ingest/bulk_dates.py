"""Dates as programs write them, read in bulk to the values that `read_dates` would give."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from segmentry.common.arrays import Array
from segmentry.ingest.text_bytes import bytes_of, lengths_of, width_if_alike

_TRIED_FIRST = 50  # cells, since a cast that fails is slow
_HOUR_ALONE, _TO_THE_SECOND = len("2024-01-31 09"), len("2024-01-31 09:30:00")
_CLOCK_AT_END = re.compile(r"[ T]\d\d:\d\d(?P<seconds>:\d\d(\.\d+)?)?(Z| UTC|[-+]\d\d(:?\d\d)?)?$", re.ASCII)


def cast_whole(column: pa.Array, kind: pa.DataType) -> pa.Array | None:
    """None unless every cell can be cast."""
    try:
        column[:_TRIED_FIRST].cast(kind)
        return column.cast(kind)
    except pa.ArrowInvalid:
        return None


def read_iso(column: pa.Array) -> pa.Array | None:
    """None unless every cell is a date in ISO 8601, with no zone."""
    if (times := cast_whole(column, pa.timestamp("us"))) is None or column.null_count == len(column):
        return None
    lengths, earliest = lengths_of(column), pc.min(times.view(pa.int64())).as_py()
    if (lengths == _HOUR_ALONE).any() or np.datetime64(earliest, "us") < np.datetime64("0001"):
        return None  # Arrow takes these for dates, and we do not
    return pc.floor_temporal(times, unit="second") if lengths.max() > _TO_THE_SECOND else times


def without_clock(column: pa.Array) -> tuple[pa.Array, Array] | None:
    """Where all cells end in a time of one form: what comes before it, which repeats; and the times."""
    filled = column.drop_null()
    if not (len(filled) and (clock := _CLOCK_AT_END.search(filled[0].as_py()))):
        return None
    width = len(clock[0])
    ends = pc.binary_slice(filled.view(pa.binary()), -width, 2**31 - 1)
    if width_if_alike(ends) != width:
        return None
    digits = bytes_of(ends).reshape(-1, width)
    seconds = np.zeros(len(filled), np.int64)
    for place, worth in [(1, 3600), (4, 60), (7, 1)][: 3 if clock["seconds"] else 2]:
        seconds += worth * (10 * digits[:, place].astype(np.int32) + digits[:, place + 1] - 11 * ord("0"))
    times = np.zeros(len(column), "timedelta64[s]")
    times[column.is_valid().to_numpy(False)] = seconds
    return pc.binary_slice(column.view(pa.binary()), 0, -width).view(pa.string()), times
