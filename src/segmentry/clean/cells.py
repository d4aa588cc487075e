"""A column's cells as text, in a form that owes nothing to the order of the rows."""

import re

import pandas as pd

from segmentry.common.names import name_key
from segmentry.ingest.survey import ERRORS

LOOKED_AT = 500  # levels; enough to judge a share to within a few points
_ERROR, _WHOLE = re.compile(ERRORS, re.IGNORECASE), re.compile(r"^(-?\d+)\.0+$")


def spelling(cell: object) -> str:
    """A level as text. A code reads the same whether a blank made its column float or not."""
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)


def cell_key(cell: object) -> str:
    """Equal for cells that differ only in case or spacing, or in arriving as a number. Empty for a blank."""
    text = spelling(cell).strip()
    return "" if _ERROR.fullmatch(text) else name_key(_WHOLE.sub(r"\1", text)) or text


def is_text(cells: pd.Series) -> bool:
    return cells.dtype.kind not in "fiuM"


def level_counts(cells: pd.Series) -> pd.Series:
    """The rows at each spelling, commonest first."""
    counts = cells.value_counts()
    levels = counts.index if is_text(cells) else counts.index.map(spelling)
    return counts.set_axis(levels.astype("str")).sort_index().sort_values(ascending=False, kind="stable")


def some_levels(counts: pd.Series) -> pd.Series:
    """An even choice of the levels, for tests that are too slow for all of them."""
    return pd.Series(counts.index[:: len(counts) // LOOKED_AT + 1])
