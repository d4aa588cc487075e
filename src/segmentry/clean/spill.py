"""Sorting any number of rows by a hash, in a byte or two of memory a row."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from tempfile import SpooledTemporaryFile

import numpy as np

from segmentry.common.arrays import Array

RANGE_BITS = 5
HELD_BYTES = 1 << 18  # of each range, before it moves to a temporary file


def by_hash(batches: Iterable[dict[str, Array]]) -> Iterator[Array]:
    """The rows as records, sorted stably by their field "hash", in the same fixed ranges on every call."""
    with ExitStack() as stack:
        files = [stack.enter_context(SpooledTemporaryFile(HELD_BYTES)) for _ in range(1 << RANGE_BITS)]
        for fields in batches:
            ranges = (fields["hash"] >> np.uint64(64 - RANGE_BITS)).astype(np.uint8)
            order = np.argsort(ranges, kind="stable")
            layout = np.dtype([(name, field.dtype) for name, field in fields.items()])
            records = np.rec.fromarrays([field[order] for field in fields.values()], layout)
            ends = np.bincount(ranges, minlength=len(files)).cumsum()
            for file, rows in zip(files, np.split(records, ends[:-1]), strict=True):
                file.write(rows.tobytes())
        for file in files:
            file.seek(0)
            rows = np.frombuffer(file.read(), layout)
            yield rows.take(_stable_order(np.ascontiguousarray(rows["hash"])))


def _stable_order(hashes: Array) -> Array:
    """NumPy's stable sort takes several times as long as its quick one, and few hashes are equal."""
    order = np.argsort(hashes)
    repeats = np.diff(hashes[order]) == 0
    tied = np.flatnonzero(np.append(repeats, False) | np.append(False, repeats))[: len(order)]
    rows = np.sort(order[tied])
    order[tied] = rows[np.argsort(hashes[rows], kind="stable")]
    return order
