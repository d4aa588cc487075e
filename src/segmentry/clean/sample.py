"""The bounded sample that everything is learned from."""

from collections.abc import Iterable, Iterator
from typing import Protocol

import numpy as np
import pandas as pd

from segmentry.arrays import Array
from segmentry.clean.hashing import hash_identifiers

SAMPLE_ROWS = 100_000
SAMPLE_CELLS = 10_000_000


class Rows(Protocol):
    """A typed table that can be read in batches, as often as needed."""

    def batches(self, columns: list[str] | None = None) -> Iterator[pd.DataFrame]: ...

    def hashes(self) -> Array: ...


def choose_rows(hashes: Array, width: int) -> tuple[Array, Array]:
    """The positions of the sampled rows, and of every row that repeats an earlier one."""
    order = np.argsort(hashes, kind="stable")
    repeats = [np.empty(0, np.int64)]
    for start in range(0, len(order), SAMPLE_ROWS):
        stretch = order[start : start + SAMPLE_ROWS + 1]
        repeats.append(stretch[1:][np.diff(hashes[stretch]) == 0])
    size = min(len(order), SAMPLE_ROWS, SAMPLE_CELLS // width)
    # Every n-th row: the lowest hashes would lose whole patterns among repeated rows.
    return np.sort(order[np.arange(size) * len(order) // size]), np.sort(np.concatenate(repeats))


def gather(batches: Iterable[pd.DataFrame], positions: Array) -> pd.DataFrame:
    pieces, start = [], 0
    for batch in batches:
        pieces.append(batch.iloc[within(positions, start, len(batch))])
        start += len(batch)
    return pd.concat(pieces, ignore_index=True)


def within(positions: Array, start: int, length: int) -> Array:
    """Those of the sorted positions that fall in a batch, counted from its start."""
    first, last = np.searchsorted(positions, [start, start + length])
    return positions[first:last] - start


def count_repeated_identifiers(rows: Rows, column: str, total: int) -> int:
    hashes, start = np.empty(total, np.uint64), 0
    for batch in rows.batches([column]):
        hashes[start : start + len(batch)] = hash_identifiers(batch[column])
        start += len(batch)
    hashes.sort()
    present = hashes[np.searchsorted(hashes, np.uint64(1)) :]
    return int(np.count_nonzero(present[1:] == present[:-1]))
