"""A text column as the bytes that Arrow holds. One look at them all can spare a test of each cell."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from segmentry.common.arrays import Array


def offsets_of(column: pa.Array) -> Array:
    return np.frombuffer(column.buffers()[1], np.int32, len(column) + 1, 4 * column.offset)


def bytes_of(column: pa.Array) -> Array:
    if not len(column):
        return np.zeros(0, np.uint8)
    offsets = offsets_of(column)
    return np.frombuffer(column.buffers()[2] or b"", np.uint8)[offsets[0] : offsets[-1]]


def lengths_of(column: pa.Array) -> Array:
    offsets = offsets_of(column)
    lengths: Array = offsets[1:] - offsets[:-1]
    return lengths


def matches(cells: pa.Array, pattern: str) -> Array:
    """Arrow compiles the pattern at each call. For bytes that is up to ten times as fast as for Unicode."""
    if bytes_of(cells).max(initial=0) < 128:
        cells, pattern = cells.view(pa.binary()), re.sub(r"[^\0-\x7f]", r"\\xff", pattern)
    found: Array = pc.match_substring_regex(cells, pattern).fill_null(False).to_numpy(False)
    return found


def with_byte_replaced(column: pa.Array, old: str, new: str) -> pa.Array:
    valid, offsets, data = column.buffers()
    changed = pa.py_buffer(data.to_pybytes().replace(old.encode(), new.encode()))
    return pa.Array.from_buffers(column.type, len(column), [valid, offsets, changed], offset=column.offset)


def byte_set(members: bytes) -> Array:
    """For `edge_in`."""
    return np.isin(np.arange(256), list(members))


def edge_in(column: pa.Array, members: Array, last: bool) -> Array:
    """Whether each cell's first or last byte is one of them. Of an empty cell it says nothing."""
    if not len(bytes_of(column)):
        return np.zeros(len(column), bool)
    offsets, everything = offsets_of(column), np.frombuffer(column.buffers()[2], np.uint8)
    found: Array = members.take(everything.take(offsets[1:] - 1 if last else offsets[:-1], mode="clip"))
    return found


def is_zero_padded(column: pa.Array) -> bool:
    """Whether any cell starts with 0 and another digit."""
    if not len(bytes_of(column)):
        return False
    offsets, everything = offsets_of(column), np.frombuffer(column.buffers()[2], np.uint8)
    zeros = np.flatnonzero(everything.take(offsets[:-1], mode="clip") == ord("0"))
    seconds = offsets.take(zeros) + 1
    digits = everything.take(seconds, mode="clip") - np.uint8(ord("0")) <= 9
    return bool((digits & (seconds < offsets.take(zeros + 1))).any())


def width_if_alike(column: pa.Array) -> int:
    """The cells' length, where they differ only in their digits, as keys and times do. Otherwise 0."""
    text, lengths = bytes_of(column), lengths_of(column)
    if not len(text) or (width := int(lengths.max())) * (len(column) - column.null_count) != len(text):
        return 0
    if np.count_nonzero(lengths) * width != len(text):
        return 0
    form = text * (text - np.uint8(ord("0")) > 9)  # what lies below "0" wraps round
    return width if np.array_equal(form[width:], form[:-width]) else 0
