"""Where the header sits among titles and empty rows, and the names that it gives."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from segmentry.common.errors import SegmentryError
from segmentry.common.names import name_key
from segmentry.ingest.numbers import CURRENCY_CODES
from segmentry.ingest.survey import MARKERS

HEAD_ROWS = 200

_VALUE = re.compile(
    rf"\W*(?:[A-Z]{{1,3}}\$ ?|(?:{CURRENCY_CODES}) )?\d[\d\s.,:/'’+eET-]*\W*(?: [A-Za-z]{{2,3}})?"
)
_PERIOD = re.compile(r"\d{4}[-/]\d\d?([-/]\d\d?)?|(\d\d?[-/.]){1,2}\d{4}")


class Header(NamedTuple):
    names: list[str]  # one per column; empty where the file gives none
    first_row: int  # of the data, counted from 0
    notes: list[str]


def find_header(head: Sequence[Sequence[str | None]], header_row: int | None) -> Header:
    rows = [[(cell or "").strip() for cell in row] for row in head]
    filled = [place for place, row in enumerate(rows) if any(row)]
    if not filled:
        raise SegmentryError("The file is empty.")
    if header_row is not None and header_row > len(rows):
        raise SegmentryError(f"read.header_row is {header_row}, but the file has {len(rows)} lines.")
    place = _header_place(rows, filled) if header_row is None else header_row - 1
    if place < 0:
        start = filled[0] if header_row == 0 else ~place
        if header_row is None and start > filled[0]:
            raise SegmentryError(
                f"Line {start + 1} starts the data, but no line above it names its columns. "
                "Set read.header_row (0 if there is none), or read.delimiter."
            )
        names = [f"column {number + 1}" for number in range(max(map(len, rows[start:])))]
        return Header(names, start, ["The table has no header, so its columns are numbered."])
    names, body = rows[place], [row for row in rows[place + 1 :] if any(row)]
    # R writes no name above its row names.
    if body and all(len(row) == len(names) + 1 and row[-1] for row in body):
        firsts = [row[0] for row in body]
        if all(first.isdigit() for first in firsts) and sorted(map(int, firsts)) == [*range(1, len(body) + 1)]:
            names = ["", *names]
    skipped = sum(row < place for row in filled)
    notes = [f"The header is on line {place + 1}; the lines above it were skipped."] if skipped else []
    if len(body) > 2 and _holds_units(body[0], body[1:]):
        return Header(
            names, filled[filled.index(place) + 1] + 1, [*notes, "A row of units or dashes was skipped."]
        )
    return Header(names, place + 1, notes)


def _numeric_columns(body: list[list[str]]) -> list[int]:
    used = Counter(column for row in body for column, cell in enumerate(row) if cell)
    values = Counter(column for row in body for column, cell in enumerate(row) if _VALUE.fullmatch(cell))
    return [column for column in used if values[column] > used[column] / 2]


def _holds_units(row: list[str], body: list[list[str]]) -> bool:
    """Whether a row has words such as "kg", and no value, where the others have numbers; or only dashes."""
    if all(re.fullmatch(r"[-–—=]*", cell) for cell in row):
        return True
    cells = [row[column] for column in _numeric_columns(body) if column < len(row) and row[column]]
    words = any(not re.fullmatch(MARKERS, cell.lower()) for cell in cells)
    # A customer whose numbers are all "tbd" still has a name.
    nameless = not all(row) or len(cells) == len(row) or any(cell[0] in "([" for cell in cells)
    return words and nameless and not any(map(_VALUE.fullmatch, cells))


def _header_place(rows: list[list[str]], filled: list[int]) -> int:
    """The header's row; or, where there is none, the complement of the first row of data."""
    body = [rows[place] for place in filled[len(filled) // 2 :]]
    numeric = _numeric_columns(body)
    typical = float(np.median([sum(map(bool, row)) for row in body]))
    wide = [place for place in filled if sum(map(bool, rows[place])) + _lacks_corner(rows[place]) > typical / 2]

    usual = [body[0][column] for column in numeric if column < len(body[0])]

    def is_data(place: int) -> bool:
        cells = [rows[place][column] for column in numeric if column < len(rows[place])]
        found = [cell for cell in cells if _VALUE.fullmatch(cell)]
        names = place == wide[0] and (_names_periods(found, usual) or _names_steps(rows[place], body))
        expected = len(numeric) - (0 in numeric and _lacks_corner(rows[place]))
        return len(found) > expected / 2 and not names

    if not numeric:
        return next(place for place in wide if sum(map(bool, rows[place])) >= typical - 1)
    # Two rows in a run, since a title such as "Exported:,2024-05-01" can look like one row of data.
    start = next((a for a, b in pairwise(wide) if is_data(a) and is_data(b)), wide[-1] + 1 - is_data(wide[-1]))
    above = [place for place in wide if place < start]
    if not above:
        return ~start

    def fitness(place: int) -> tuple[int, bool, int]:
        words = {cell for cell in rows[place] if cell and not _VALUE.fullmatch(cell)}
        return len(words), all(row in filled for row in range(place, start)), -place

    return max(above, key=fitness)


def _lacks_corner(row: list[str]) -> bool:
    """As a header does that has no name above the index."""
    return not row[0] and all(row[1:])


def _names_steps(row: list[str], body: list[list[str]]) -> bool:
    """Rising numbers or bands, such as every fifth year, as the names of the columns beside an index."""
    steps = [float(start[0]) for cell in row[1:] if (start := re.match(r"\d+(\.\d+)?", cell))]
    indexed = _lacks_corner(row) and all(below[0] for below in body)
    return indexed and len(steps) == len(row) - 1 > 1 and all(a < b for a, b in pairwise(steps))


def _names_periods(cells: list[str], below: list[str]) -> bool:
    """Years, months, or 1, 2, 3, as the names of columns that hold other things."""
    if len(cells) < 2:
        return False
    if all(map(_PERIOD.fullmatch, cells)):
        return not any(map(_PERIOD.fullmatch, below))
    if not all(cell.isdecimal() and len(cell) < 5 for cell in cells):
        return False
    first = int(cells[0])
    plausible = first == 0 or 1900 < first < 2100 or (first == 1 and len(cells) > 2)
    return plausible and all(int(b) - int(a) == 1 for a, b in pairwise(cells))


def unique_names(names: Iterable[object]) -> list[str]:
    taken: set[str] = set()
    unique = []
    for place, name in enumerate(names):
        base = " ".join(str(name).replace("\ufeff", "").split()) or f"Unnamed: {place}"
        label, copy = base, 1
        while name_key(label) in taken:
            copy += 1
            label = f"{base} ({copy})"
        taken.add(name_key(label))
        unique.append(label)
    return unique
