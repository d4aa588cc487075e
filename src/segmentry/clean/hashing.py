"""Row hashes, which give an order of rows that owes nothing to the file's."""

import zlib

import numpy as np
import pandas as pd

from segmentry.common.arrays import Array
from segmentry.common.names import name_key


def hash_rows(frame: pd.DataFrame) -> Array:
    """Equal for equal rows, in any order of columns."""
    total = np.zeros(len(frame), np.uint64)
    for name, column in frame.items():
        salt = np.uint64(zlib.crc32(name_key(name).encode()))
        # A part with a blank stores whole numbers as floats, and must hash them as the others do.
        column = column.astype(np.float64) if column.dtype.kind in "iu" else column
        total += pd.util.hash_array(
            pd.util.hash_pandas_object(column, index=False, categorize=False).to_numpy() ^ salt
        )
    return total


def hash_identifiers(identifiers: pd.Series) -> Array:
    """Hashes of the identifiers as text, so that 17 meets "17"."""
    hashes: Array = pd.util.hash_array(identifiers.astype("str").to_numpy(object), categorize=False)
    return hashes


def canonical_order(values: pd.DataFrame, seed: int) -> Array:
    """A seeded shuffle that depends on the ranks of the values alone, so not on their units either."""
    hashes = np.full(len(values), seed, np.uint64)
    for name in sorted(values, key=name_key):
        ranks = pd.factorize(values[name], sort=True)[0]
        hashes = pd.util.hash_array(hashes + ranks.astype(np.uint64))
    # Equal rows are spread apart, so that a leading slice holds its fair share of them.
    occurrence = pd.Series(hashes).groupby(hashes, sort=False).cumcount().to_numpy(np.uint64)
    return np.argsort(pd.util.hash_array(hashes + occurrence), kind="stable")
