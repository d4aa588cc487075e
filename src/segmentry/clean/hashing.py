"""Row hashes, which give an order of rows that owes nothing to the file's."""

import zlib

import numpy as np
import pandas as pd
import pyarrow as pa

from segmentry.common.arrays import Array
from segmentry.common.names import name_key
from segmentry.prepare.key_hashes import key_hashes


def hash_rows(frame: pd.DataFrame) -> Array:
    """Equal for equal rows, in any order of columns."""
    total = np.zeros(len(frame), np.uint64)
    for name, column in frame.items():
        salt = np.uint64(zlib.crc32(name_key(name).encode()))
        total += pd.util.hash_array(_bits(column) ^ salt)
    return total


def hash_identifiers(identifiers: pd.Series) -> Array:
    """Hashes of the identifiers as text, so that 17 meets "17"."""
    return _hash_text(identifiers.astype("str"))


def _bits(column: pd.Series) -> Array:
    """Equal for equal cells."""
    if column.dtype.kind in "iuf":  # a part with a blank stores whole numbers as floats
        values = column.to_numpy(np.float64)
        return np.where(values == values, values, np.nan).view(np.uint64)
    return column.to_numpy().view(np.uint64) if column.dtype.kind == "M" else _hash_text(column)


def _hash_text(column: pd.Series) -> Array:
    return key_hashes(pa.array(column, pa.large_string(), from_pandas=True).cast(pa.string()))


def canonical_order(values: pd.DataFrame, seed: int) -> Array:
    """A seeded shuffle that depends on the ranks of the values alone, so not on their units either."""
    hashes = np.full(len(values), seed, np.uint64)
    for name in sorted(values, key=name_key):
        ranks = pd.factorize(values[name], sort=True)[0]
        hashes = pd.util.hash_array(hashes + ranks.astype(np.uint64))
    # Equal rows are spread apart, so that a leading slice holds its fair share of them.
    occurrence = pd.Series(hashes).groupby(hashes, sort=False).cumcount().to_numpy(np.uint64)
    return np.argsort(pd.util.hash_array(hashes + occurrence), kind="stable")
