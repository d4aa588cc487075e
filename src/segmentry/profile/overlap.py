"""How far two traits tell the same thing."""

import numpy as np
import pandas as pd

from segmentry.common.arrays import Array
from segmentry.model.model import NamePart
from segmentry.profile.portraits import ColumnProfile

ROWS = 5_000  # enough for a correlation to two decimals


class Overlap:
    def __init__(
        self,
        values: pd.DataFrame,
        weights: Array | None,
        columns: list[ColumnProfile],
        levels: dict[str, dict[str, str]],
    ) -> None:
        """`levels` has each category's keys and their spellings."""
        self._values, self._levels = values[:ROWS], levels
        self._weights = np.ones(len(self._values)) if weights is None else weights[:ROWS]
        self._categories = {column.name: column.category for column in columns}
        self._standard: dict[tuple[str, str | None], Array] = {}

    def __call__(self, one: NamePart, other: NamePart) -> float:
        """The rank correlation over all rows, where having one goes with having the other. Otherwise 0."""
        sign = 1 if one.high == other.high else -1
        return max(sign * float(self._scores(one) @ self._scores(other)), 0)

    def _scores(self, part: NamePart) -> Array:
        key = part.column, part.level
        if key not in self._standard:
            column = self._values[part.column]
            if category := self._categories[part.column]:
                level = part.level or category.levels[category.yes or 0]
                column = column.isin([k for k, label in self._levels[part.column].items() if label == level])
            ranks = column.rank(pct=True).fillna(0.5).to_numpy()
            scores = (ranks - np.average(ranks, weights=self._weights)) * np.sqrt(self._weights)
            self._standard[key] = scores / (np.linalg.norm(scores) or 1)
        return self._standard[key]
