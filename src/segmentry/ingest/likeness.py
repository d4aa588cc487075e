"""Whether a row looks like the rows of a table's body."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest

from segmentry.ingest.survey import FEW_VALUES, MARKERS
from segmentry.ingest.units import CURRENCY_CODES

Row = list[str]

# A number, date or time, perhaps with a currency or a short unit.
VALUE = re.compile(
    rf"\W*(?:[A-Z]{{1,3}}\$ ?|(?:{CURRENCY_CODES}) )?\d[\d\s.,:/'’+eET-]*\W*(?: [A-Za-z]{{2,3}})?"
)
_MARKER, _FIGURE = re.compile(MARKERS), re.compile(r"\d(?:[\d.,]*\d)?")
LONGEST_VALUE = 60  # longer cells are prose, on which the pattern would be slow
USUAL = 0.9  # the share of a column's cells that must agree before an unlike cell tells anything


def is_value(cell: str) -> bool:
    return len(cell) <= LONGEST_VALUE and VALUE.fullmatch(cell) is not None


def _shape(cell: str) -> str:
    """The same for C17 and C1042, and for KES 11 and KES 4,466.50."""
    return _FIGURE.sub("9", cell)


class _Column:
    def __init__(self, cells: Sequence[str], recurring: set[str]) -> None:
        self.recurring = recurring
        filled = [cell for cell in cells if cell and not _MARKER.fullmatch(cell.lower())]
        self.levels = Counter(filled)
        self.holds_values = sum(map(is_value, filled)) > len(filled) / 2
        shape, count = (Counter(map(_shape, filled)).most_common(1) or [("", 0)])[0]
        many = len(self.levels) > max(1, min(FEW_VALUES, len(filled) / 2))  # so keys, rather than Q1 to Q4
        self.shape = shape if many and "9" in shape and count >= USUAL * len(filled) else None
        self.few_levels = sum(n for n in self.levels.values() if n > 1) >= USUAL * len(filled) > 0

    def by_form(self, cell: str) -> int:
        if not cell or _MARKER.fullmatch(cell.lower()):
            return 0
        if self.holds_values:
            return 1 if is_value(cell) else -1
        if not self.shape:
            return 0
        return 1 if _shape(cell) == self.shape else -1

    def by_level(self, cell: str) -> int:
        if not cell or self.holds_values or self.shape or not self.few_levels:
            return 0
        # The one level of a tick box is often its name too.
        if cell in self.levels:
            return int(len(self.levels) > 1)
        return 0 if cell in self.recurring else -1


class Likeness:
    """Each cell of a row votes: 1 if it is like its column, -1 if unlike, and 0 if it cannot tell."""

    def __init__(self, body: list[Row], rows: list[Row]) -> None:
        """`body` is surely data. `rows` adds those above it, where a sorted table has other levels."""
        counts = Counter(cell for row in rows for cell in set(row))
        recurring = {cell for cell, count in counts.items() if count > 2}
        self.body = body
        self.columns = [_Column(cells, recurring) for cells in zip_longest(*body, fillvalue="")]
        self.used = [place for place, column in enumerate(self.columns) if column.levels]
        self.has_forms = any(column.holds_values or column.shape for column in self.columns)

    def by_form(self, row: Row) -> list[int]:
        """From the columns of numbers, dates and keys."""
        return [
            column.by_form(cell)
            for column, cell in zip(self.columns, padded(row, len(self.columns)), strict=True)
        ]

    def by_level(self, row: Row) -> list[int]:
        """From the columns of categories, which is weaker evidence."""
        return [
            column.by_level(cell)
            for column, cell in zip(self.columns, padded(row, len(self.columns)), strict=True)
        ]


def padded(row: Row, width: int) -> Row:
    return (row + [""] * width)[:width]
