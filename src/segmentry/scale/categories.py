"""One-hot codes for category columns."""

import numpy as np
import pandas as pd

from segmentry.common.arrays import Array, Listed
from segmentry.common.records import Record

YES_NO = [("no", "yes"), ("0", "1"), ("false", "true"), ("n", "y")]
BLANK, UNSEEN = -2, -1


class CategoryAxes(Record):
    levels: list[str]
    codes: Listed  # a row per level, then one for a blank and one for an unseen level
    spellings: dict[str, str]  # each cell seen in training and its level, for SQL
    numeric: bool  # the levels are stored as numbers
    weight: float

    def rows(self, keys: pd.Series) -> Array:
        """The row of `codes` for each cell."""
        known = pd.Index(self.levels).get_indexer(keys.cat.categories)
        found: Array = np.append(known, BLANK)[keys.cat.codes.to_numpy()]
        return found


def learn_codes(keys: pd.DataFrame, rare_share: float, binary: bool) -> dict[str, tuple[list[str], Array]]:
    """Each column's levels and codes. Two different levels lie the square root of 2 apart.

    A blank, an unseen level, or a level whose rows another column already marks says nothing new, so it
    sits at the mean of the other levels. `binary` puts it at zero, for distances that count matches.
    """
    stated: set[bytes] = set()
    learned = {}
    # Columns with more levels state a shared fact first: a town also tells its country.
    for name in sorted(keys, key=lambda name: -keys[name].nunique()):
        counts = keys[name].value_counts().loc[lambda counts: counts > 0].sort_index()
        levels = list(counts.index)
        marks = {level: np.packbits((keys[name] == level).to_numpy()).tobytes() for level in levels}
        rare = (counts < rare_share * counts.sum()).to_numpy()
        if rare.all():
            rare = (counts.rank(method="first", ascending=False) > 1 / rare_share).to_numpy()
        repeated = np.array([marks[level] in stated for level in levels], bool) & ~rare
        stated.update(marks.values())
        learned[name] = levels, _codes(levels, counts.to_numpy(), rare, repeated, binary)
    return {name: learned[name] for name in keys}


def _codes(levels: list[str], counts: Array, rare: Array, repeated: Array, binary: bool) -> Array:
    own = np.flatnonzero(~rare & ~repeated)
    axes = len(own) + int(rare.any())
    if axes < 2:
        return np.zeros((len(levels) + 2, 0))
    codes = np.zeros((len(levels) + 2, axes))
    codes[own, np.arange(len(own))] = 1
    codes[np.flatnonzero(rare), -1] = 1
    if tuple(levels) in YES_NO:
        # One axis, so that Jaccard reads "no" as absent.
        codes = np.array([[0], [np.sqrt(2)], [0], [0]])
    if not binary:
        neutral = np.average(codes[:-2][~repeated], weights=counts[~repeated], axis=0)
        codes[[*np.flatnonzero(repeated), BLANK, UNSEEN]] = neutral
    return codes
