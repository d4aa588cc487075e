"""The bounded sample that everything is learned from."""

from collections.abc import Iterable, Iterator
from typing import Protocol

import numpy as np
import pandas as pd

from segmentry.clean.hashing import hash_identifiers, hash_rows
from segmentry.clean.spill import by_hash
from segmentry.common.arrays import Array
from segmentry.common.progress import with_progress
from segmentry.common.threads import stream_threads

SAMPLE_ROWS = 100_000
SAMPLE_CELLS = 10_000_000


class Rows(Protocol):
    """A typed table that can be read in batches, as often as needed."""

    def batches(self, columns: list[str] | None = None) -> Iterator[pd.DataFrame]: ...


def choose_rows(rows: Rows, count: int, width: int) -> tuple[Array, Array]:
    """The positions of the sampled rows, and of every row that repeats an earlier one."""
    size = min(count, SAMPLE_ROWS, SAMPLE_CELLS // width)
    # Every n-th row: the lowest hashes would lose whole patterns among repeated rows.
    ranks = np.arange(size) * count // size
    chosen, repeats, start = [], [], 0
    hashes = stream_threads(hash_rows, with_progress(rows.batches(), "sampling", count), 2)
    for found in by_hash(_numbered(hashes)):
        chosen.append(found["position"][within(ranks, start, len(found))])
        repeats.append(found["position"][1:][np.diff(found["hash"]) == 0])
        start += len(found)
    return np.sort(np.concatenate(chosen)), np.sort(np.concatenate(repeats))


def _numbered(batches: Iterable[Array]) -> Iterator[dict[str, Array]]:
    start = 0
    for hashes in batches:
        yield {"hash": hashes, "position": np.arange(start, start + len(hashes))}
        start += len(hashes)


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


def count_repeated_identifiers(rows: Rows, column: str) -> int:
    hashes = (hash_identifiers(batch[column].dropna()) for batch in rows.batches([column]))
    ranges = by_hash({"hash": batch} for batch in hashes)
    return sum(int(np.count_nonzero(np.diff(found["hash"]) == 0)) for found in ranges)
