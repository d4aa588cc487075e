"""Cells as programs write them, read in bulk to the values that a careful reading would give."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from segmentry.common.arrays import Array
from segmentry.ingest.dates import read_dates
from segmentry.ingest.numbers import finite
from segmentry.ingest.text_bytes import bytes_of, lengths_of, width_if_alike

_EPOCH = np.datetime64("1970-01-01")
_TRIED_FIRST = 50  # cells, since a cast that fails is slow
_HOUR_ALONE, _TO_THE_SECOND = len("2024-01-31 09"), len("2024-01-31 09:30:00")
_CLOCK_AT_END = re.compile(r"[ T]\d\d:\d\d(?P<seconds>:\d\d(\.\d+)?)?(Z| UTC|[-+]\d\d(:?\d\d)?)?$", re.ASCII)


def _cast_all(column: pa.Array, kind: pa.DataType) -> pa.Array | None:
    """None unless every cell can be cast."""
    try:
        column[:_TRIED_FIRST].cast(kind)
        return column.cast(kind)
    except pa.ArrowInvalid:
        return None


def read_plain(column: pa.Array) -> Array | None:
    """None unless every cell is a number. Arrow reads bare digits five times as fast as floats."""
    text = bytes_of(column) if pa.types.is_string(column.type) else None
    digits = text is not None and len(text) and ord("0") <= text.min() and text.max() <= ord("9")
    for kind in [pa.int64(), pa.float64()] if digits else [pa.float64()]:
        if (numbers := _cast_all(column, kind)) is not None:
            return finite(np.asarray(numbers.to_numpy(False), float))
    return None


def read_iso(column: pa.Array) -> pa.Array | None:
    """None unless every cell is a date in ISO 8601, with no zone."""
    if (times := _cast_all(column, pa.timestamp("us"))) is None or column.null_count == len(column):
        return None
    lengths, earliest = lengths_of(column), pc.min(times.view(pa.int64())).as_py()
    if (lengths == _HOUR_ALONE).any() or np.datetime64(earliest, "us") < np.datetime64("0001"):
        return None  # Arrow takes these for dates, and we do not
    return pc.floor_temporal(times, unit="second") if lengths.max() > _TO_THE_SECOND else times


def without_clock(column: pa.Array) -> tuple[pa.Array, Array] | None:
    """Where all cells end in a time of day: what comes before it, which repeats; and the times."""
    filled = column.drop_null()
    if not (len(filled) and (parts := _by_width(filled) or _at_space(filled))):
        return None
    if not column.null_count:
        return parts
    places = pa.array(column.is_valid().to_numpy(False).cumsum() - 1, mask=column.is_null().to_numpy(False))
    return parts[0].take(places), parts[1][places.fill_null(0).to_numpy()]


def _by_width(column: pa.Array) -> tuple[pa.Array, Array] | None:
    """For times of one form, whose digits have fixed places."""
    if not (clock := _CLOCK_AT_END.search(column[0].as_py())):
        return None
    width, cells = len(clock[0]), column.view(pa.binary())
    if width_if_alike(ends := pc.binary_slice(cells, -width, 2**31 - 1)) != width:
        return None
    digits, seconds = bytes_of(ends).reshape(-1, width), np.zeros(len(column), np.int64)
    for place, worth in [(1, 3600), (4, 60), (7, 1)][: 3 if clock["seconds"] else 2]:
        seconds += worth * (10 * digits[:, place].astype(np.int32) + digits[:, place + 1] - 11 * ord("0"))
    return pc.binary_slice(cells, 0, -width).view(pa.string()), seconds.astype("timedelta64[s]")


def _at_space(column: pa.Array) -> tuple[pa.Array, Array] | None:
    """For times such as 8:26 PM, each distinct one of which is read once."""
    if not re.match(r"\S+ \d\d?:\d\d", column[0].as_py()):
        return None
    halves = pc.split_pattern(column, " ", max_splits=1)
    if len(halves.values) != 2 * len(column):
        return None
    clocks = pc.list_element(halves, 1).dictionary_encode()
    read = read_dates(pc.binary_join_element_wise(str(_EPOCH), clocks.dictionary, " ")).day_first - _EPOCH
    return None if np.isnat(read).any() else (pc.list_element(halves, 0), read[clocks.indices.to_numpy()])
