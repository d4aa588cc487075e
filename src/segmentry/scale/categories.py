"""One-hot codes for category columns."""

from collections import Counter

import numpy as np
import pandas as pd

from segmentry.clean.ticks import NOTHING_TICKED
from segmentry.cluster.questions import Question
from segmentry.common.arrays import Array, Listed
from segmentry.common.records import Record

YES_NO = [("no", "yes"), ("0", "1"), ("false", "true"), ("n", "y")]
BLANK, UNSEEN = -2, -1


class CategoryAxes(Record):
    levels: list[str]
    codes: Listed  # a row per level, then one for a blank and one for an unseen level
    spellings: dict[str, str]  # each cell seen in training and its level, for SQL
    weight: float
    separator: str = ""  # where a cell lists options. These are the levels, and their codes add up

    def encode(self, keys: pd.Series) -> Array:
        """A line per axis, and a column per cell."""
        if not self.separator:
            return self.codes.T.take(self._rows(keys), axis=1)
        encoded: Array = (self._listed(keys) @ self.codes).T[:, keys.cat.codes.to_numpy()]
        return encoded

    def questions(self, start: int) -> list[Question]:
        """With its axes counted from `start`. A level that sits with the blanks is no answer."""
        axes = list(range(start, start + self.codes.shape[1]))
        if self.separator:
            return [Question(axes=[axis], codes=np.array([[0], [self.codes.max()]])) for axis in axes]
        answers = self.codes[(self.codes != self.codes[BLANK]).any(axis=1)]
        return [Question(axes=axes, codes=np.unique(answers, axis=0))] if len(answers) else []

    def unseen(self, keys: pd.Series) -> Array:
        found: Array = (
            self._listed(keys)[keys.cat.codes.to_numpy(), UNSEEN] > 0
            if self.separator
            else self._rows(keys) == UNSEEN
        )
        return found

    def counts(self, keys: pd.Series) -> Array:
        """The rows at each level, then at unseen ones, then the blanks."""
        levels = len(self.levels)
        if self.separator:
            counts = self._listed(keys)[keys.cat.codes.to_numpy()].sum(axis=0).astype(np.int64)
        else:
            counts = np.bincount(self._rows(keys) % (levels + 2), minlength=levels + 2)
        ordered: Array = counts[[*range(levels), UNSEEN, BLANK]]
        return ordered

    def _listed(self, keys: pd.Series) -> Array:
        """For each different cell, a 1 at the row of `codes` of each option that it lists."""
        places = {level: place for place, level in enumerate(self.levels)} | {NOTHING_TICKED: BLANK}
        listed = np.zeros((len(keys.cat.categories), len(self.codes)))
        for line, cell in enumerate(keys.cat.categories):
            listed[line, [places.get(option, UNSEEN) for option in cell.split(self.separator)]] = 1
        return listed

    def _rows(self, keys: pd.Series) -> Array:
        """The row of `codes` for each cell."""
        places, cells = {level: place for place, level in enumerate(self.levels)}, keys.array
        known = [places.get(key, UNSEEN) for key in cells.categories.tolist()]
        found: Array = np.array([*known, BLANK]).take(cells.codes)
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


def learn_option_codes(keys: pd.Series, separator: str, rare_share: float) -> tuple[list[str], Array]:
    """An axis for each option. Rare ones get none, since they are mostly what people wrote in."""
    mentions: Counter[str] = Counter()
    for cell, rows in keys.value_counts().items():
        mentions.update(dict.fromkeys(str(cell).split(separator), rows))
    del mentions[NOTHING_TICKED]
    options = sorted(option for option, rows in mentions.items() if rows >= max(rare_share * len(keys), 2))
    return options, np.eye(len(options) + 2, len(options))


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
