"""Columns that hold other rows' identifiers, as "referred by" does."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from segmentry.clean.cells import is_text, some_levels, spelling
from segmentry.clean.personal import MANY_LEVELS, is_stock_answer
from segmentry.common import vocabulary as names
from segmentry.common.arrays import Array

LONG_IDENTIFIER = 10_000  # ages, counts and years all lie below
_PLAIN_NUMBER = r"-?\d+(\.\d+)?"


@dataclass
class Identifiers:
    cells: pd.Series
    sampled: float  # the share of the table that they come from, and so of a column's values that can match

    def are_in(self, name: str, cells: pd.Series, counts: pd.Series | None) -> bool:
        """`counts` are the levels of a text column."""
        if counts is None:
            return self._among_numbers(name, cells.to_numpy(np.float64))
        levels = some_levels(counts)
        if len(levels) <= MANY_LEVELS:
            levels = levels[[not is_stock_answer(level) for level in levels]]
        if levels.str.fullmatch(_PLAIN_NUMBER).all():
            return self._among_numbers(name, levels.to_numpy(np.float64))
        # "CU10250" has the shape of an identifier even if that customer is not in the table.
        alike = _shapes(levels).isin(self._shapes).mean()
        return bool(
            alike >= 0.5 or self._texts[self._texts.isin(levels)].nunique() >= len(levels) * self.sampled / 2
        )

    def _among_numbers(self, name: str, values: Array) -> bool:
        values = values[values > 0]
        says_so = names.named(name, names.REFERRER, names.PERSON_KEY)
        if (
            not len(values)
            or not (says_so or values.min() >= LONG_IDENTIFIER)
            or not len(known := self._numbers)
        ):
            return False
        # Every age is among the ids 1 to 200, but no measurement keeps to ids that are far from zero or sparse.
        telling = known.min() >= LONG_IDENTIFIER and (
            known.max() < 2 * known.min() or len(known) < known.max() / 100
        )
        values = np.unique(values)
        return bool(
            (says_so or telling) and len(values) > 1 and np.isin(values, known).mean() >= 0.8 * self.sampled
        )

    @cached_property
    def _texts(self) -> pd.Series:
        present = self.cells.dropna()
        return (present.map(spelling) if present.dtype.kind == "f" else present).astype("str")

    @cached_property
    def _numbers(self) -> Array:
        cells = self._texts[self._texts.str.fullmatch(_PLAIN_NUMBER)] if is_text(self.cells) else self.cells
        return np.asarray(cells.dropna(), np.float64)

    @cached_property
    def _shapes(self) -> list[str]:
        """Those with letters and a serial number."""
        shapes = pd.Series(_shapes(self._texts).unique() if is_text(self.cells) else [], dtype="str")
        return list(shapes[shapes.str.contains("000") & shapes.str.contains("[a-z]")])


def _shapes(texts: pd.Series) -> pd.Series:
    return texts.str.lower().str.replace("[1-9]", "0", regex=True)
