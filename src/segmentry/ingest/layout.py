"""Where the header sits among titles and empty rows, and the names that it gives.

The header is the fullest row of words above the data. Its neighbours join it if they group or word its names.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from segmentry.common.errors import SegmentryError
from segmentry.common.names import name_key
from segmentry.common.vocabulary import plain
from segmentry.ingest.likeness import Likeness, Row, is_value, padded

HEAD_ROWS = 200
MOST_HEADER_ROWS = 3
# A period as a column's name: a year, a month or a day.
_PERIOD = re.compile(r"(19|20)\d\d|\d{4}[-/]\d\d?([-/]\d\d?)?|(\d\d?[-/.]){1,2}\d{4}")
# What pandas and SurveyMonkey write in a header row where they have nothing to say.
_FILLER = re.compile(r"Unnamed: \d+_level_\d+|(Open-Ended )?Response")


@dataclass
class Header:
    names: list[str]  # one per column; empty where the file gives none
    first_row: int  # of the data, counted from 0
    likeness: Likeness
    rows: list[Row] = field(default_factory=list)  # as written, since joined exports repeat them
    labels: list[str] = field(default_factory=list)  # per column, from the rows that gave no names
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def find_header(head: Sequence[Sequence[str | None]], header_row: int | None) -> Header:
    rows = [[(cell or "").strip() for cell in row] for row in head]
    filled = [place for place, row in enumerate(rows) if any(row)]
    if not filled:
        raise SegmentryError("The file is empty.")
    if header_row is not None and header_row > len(rows):
        raise SegmentryError(f"read.header_row is {header_row}, but the file has {len(rows)} lines.")
    likeness = Likeness(_sample_of_body([rows[place] for place in filled if place >= (header_row or 0)]), rows)
    main = _main_row(rows, filled, likeness) if header_row is None else header_row - 1
    if main is None or main < 0:
        names = [f"column {number + 1}" for number in range(max(map(len, rows)))]
        return Header(
            names, filled[0], likeness, notes=["The table has no header, so its columns are numbered."]
        )

    below = [place for place in filled if place > main]
    if _lacks_name_of_row_numbers(rows[main], [rows[place] for place in below]):
        rows[main] = ["", *rows[main]]
    places = [main]
    while header_row is None and len(places) < MOST_HEADER_ROWS and _takes_row_above(rows, places, likeness):
        places.insert(0, places[0] - 1)
    # At least two rows must remain to show what the data look like.
    for place in below[:-2][:MOST_HEADER_ROWS]:
        if not _continues_header(rows[place], [rows[above] for above in places], likeness):
            break
        places.append(place)
    header = Header([], places[-1] + 1, likeness, [rows[place] for place in places])
    if places[0] > filled[0]:
        header.notes.append(f"The header is on line {places[0] + 1}; the lines above it were skipped.")
    if header_row is None and _could_be_data(rows[main], likeness):
        header.warnings.append(
            f"Line {main + 1} holds only rising numbers, and was read as the header. "
            "If it is a row of data, set read.header_row to 0."
        )
    _name_columns(header)
    return header


def _sample_of_body(rows: list[Row]) -> list[Row]:
    """The lower half, clear of titles, and short of a second export whose columns may be in another order."""
    first = next((row for row in rows if sum(map(bool, row)) > 1), [])
    repeats = [place for place, row in enumerate(rows) if sorted(row) == sorted(first)]
    names_are_levels = any(sum(cell in row for row in rows) > len(repeats) for cell in first if cell)
    if not names_are_levels and not any(map(is_value, first)):
        rows = rows[: next((place for place in repeats if rows[place] != first), None)]
    return [row for row in rows[len(rows) // 2 :] if row != first] or rows[-1:]


def _main_row(rows: list[Row], filled: list[int], likeness: Likeness) -> int | None:
    typical = float(np.median([_width(row) for row in likeness.body]))
    wide = [place for place in filled if _width(rows[place]) > typical / 2]
    if not likeness.has_forms:
        return next(place for place in wide if _width(rows[place]) >= typical - 1)

    def is_data(place: int) -> bool:
        votes = sum(likeness.by_form(rows[place])), sum(likeness.by_level(rows[place]))
        return votes > (0, 0) and not _names_series(rows[place], likeness)

    # Two rows in a run, since a title such as "Exported:,2024-05-01" can look like one row of data.
    start = next((a for a, b in pairwise(wide) if is_data(a) and is_data(b)), wide[-1] + 1 - is_data(wide[-1]))
    above = [place for place in wide if place < start]
    if not above and start > filled[0]:
        raise SegmentryError(
            f"Line {start + 1} starts the data, but no line above it names its columns. "
            "Set read.header_row (0 if there is none), or read.delimiter."
        )

    def fitness(place: int) -> tuple[bool, int, bool, int]:
        row = rows[place]
        series = _names_series(row, likeness)
        names = {cell for cell in row if cell and (series or not is_value(cell))}
        touches_data = all(any(between) for between in rows[place:start])
        return series or -1 in likeness.by_form(row), len(names) + _lacks_corner(row), touches_data, -place

    return max(above, key=fitness, default=None)


def _width(row: Row) -> int:
    return sum(map(bool, row)) + _lacks_corner(row)


def _lacks_corner(row: Row) -> bool:
    """As a header does that has no name above the index."""
    return len(row) > 1 and not row[0] and all(row[1:])


def _lacks_name_of_row_numbers(names: Row, body: list[Row]) -> bool:
    """R writes a header one cell shorter than its rows."""
    longer = bool(body) and all(len(row) == len(names) + 1 and row[-1] and row[0].isdecimal() for row in body)
    return longer and sorted(int(row[0]) for row in body) == [*range(1, len(body) + 1)]


def _names_series(row: Row, likeness: Likeness) -> bool:
    """Whether a row's numbers are names: periods, 1 2 3, or rising steps beside a label that is no data."""
    votes = likeness.by_form(row)
    places = [place for place, vote in enumerate(votes) if vote > 0 and is_value(row[place])]
    if len(places) < 2 or len(places) < votes.count(1):
        return False

    def all_periods(other: Row) -> bool:
        return all(place < len(other) and _PERIOD.fullmatch(other[place]) for place in places)

    def rising(other: Row) -> list[float]:
        starts = [re.match(r"\d+(\.\d+)?", cell) for cell in padded(other, len(row))]
        steps = [float(start[0]) for place in places if (start := starts[place])]
        return steps if len(steps) == len(places) and all(a < b for a, b in pairwise(steps)) else []

    if all_periods(row) and sum(map(all_periods, likeness.body)) <= len(likeness.body) / 2:
        return (
            bool(rising(row)) or not all(row[place].isdecimal() for place in places) or _no_label(row, likeness)
        )
    steps = rising(row)
    if steps in ([*range(len(places))], [*range(1, max(len(places), 3) + 1)]):
        return sum(rising(other) == steps for other in likeness.body) == 0
    # Two numbers rise by chance every other time, so they must also be unlike their columns.
    unusual = len(steps) > 2 or not any(
        _within(likeness, place, step) for place, step in zip(places, steps, strict=False)
    )
    labelled = all(other[0] for other in likeness.body)
    return bool(steps) and unusual and labelled and _lacks_corner(row) and len(places) == len(row) - 1


def _within(likeness: Likeness, place: int, number: float) -> bool:
    """Whether a number lies among its column's, give or take their range."""
    starts = [re.match(r"-?\d+(\.\d+)?", cell) for cell in likeness.columns[place].levels]
    numbers = [float(start[0]) for start in starts if start] or [number]
    return 2 * min(numbers) - max(numbers) <= number <= 2 * max(numbers) - min(numbers)


def _could_be_data(row: Row, likeness: Likeness) -> bool:
    numbers = [(place, cell) for place, cell in enumerate(row[: len(likeness.columns)]) if cell]
    return (
        _lacks_corner(row)
        and all(
            cell.isdecimal() and not _PERIOD.fullmatch(cell) and _within(likeness, place, float(cell))
            for place, cell in numbers
        )
        and row[1:3] != ["0", "1"]
    )


def _no_label(row: Row, likeness: Likeness) -> bool:
    """Whether the first column, which tells the other rows apart, is empty or unlike them here."""
    first = likeness.used[0] if likeness.used else 0
    return not padded(row, first + 1)[first] or (bool(likeness.used) and likeness.by_form(row)[first] < 0)


def _is_complete(row: Row, likeness: Likeness, corner: bool) -> bool:
    """Whether a row gives each column a name of its own; the first column too, if `corner`."""
    cells = padded(row, len(likeness.columns))
    names = [cells[place] for place in likeness.used]
    names = names if corner or (names and names[0]) else names[1:]
    return all(names) and len(set(names)) == len(names)


def _names_index(row: Row, above: list[Row]) -> bool:
    """pandas ends a header of several levels with a row that names only the index."""
    names = sum(map(bool, row))
    grouped = len(above) > 1 and len(set(above[0])) < len(above[0])
    return grouped and 0 < names <= len(row) / 2 and all(row[:names]) and not any(map(is_value, row))


def _takes_row_above(rows: list[Row], places: list[int], likeness: Likeness) -> bool:
    """Whether the row above holds groups, such as merged cells make, that the names need."""
    top, upper = rows[places[0]], rows[places[0] - 1] if places[0] else []
    cells = [cell for cell in upper if cell]
    if (
        not any(upper[1:])
        or cells[0].endswith(":")
        or (len(cells) == 1 and upper.index(cells[0]) <= likeness.used[0])
    ):
        return False  # a title
    following = rows[places[-1] + 1] if places[-1] + 1 < len(rows) else []
    if _names_index(following, [upper, top]):
        return True
    if len(places) > 1:
        return not _is_complete(_joined([rows[place] for place in places]), likeness, corner=True)
    return not _is_complete(top, likeness, corner=True) or _names_series(top, likeness)


def _continues_header(row: Row, above: list[Row], likeness: Likeness) -> bool:
    """Whether both a row's label and its cells say that it holds no data, but units, wording or more names."""
    if _is_underline(row) or _names_index(row, above):
        return True
    incomplete = not _is_complete(_joined(above), likeness, corner=False)
    if incomplete and _no_label(row, likeness) and _names_series(row, likeness):
        return True
    forms, levels = likeness.by_form(row), likeness.by_level(row)
    unlike = [cell for cell, *votes in zip(row, forms, levels, strict=False) if min(votes) < 0]
    # A stray likeness is allowed, since an answer's wording may be a number or one of its levels.
    if 3 * (forms.count(1) + levels.count(1)) > len(unlike):
        return False
    label_place = likeness.used[0] if likeness.used else 0
    label, pairs = padded(row, label_place + 1)[label_place], list(zip(row, above[0], strict=False))
    words = [cell for cell in unlike if cell != label] or unlike[1:]
    if not label:
        return bool(words) or (incomplete and any(cell and not name for cell, name in pairs))
    if not words or forms[label_place] > 0:
        return False
    # "Start Date" below StartDate.
    restated = any(
        cell and plain(cell).replace(" ", "") == plain(name).replace(" ", "") for cell, name in pairs
    )
    bracketed = all(cell[0] in "([{" for cell in words)
    only_numbers = all(likeness.columns[place].holds_values and forms[place] < 0 for place in likeness.used)
    # A customer may be "tbd" throughout, but wordings differ.
    telling = (
        unlike
        if len(unlike) == len(likeness.used)
        else [cell for cell, vote in zip(row, forms, strict=False) if vote < 0]
    )
    worded = len(set(telling)) > 2
    return restated or bracketed or only_numbers or worded or plain(label) in ("unit", "units")


def _is_underline(row: Row) -> bool:
    return all(re.fullmatch(r"([+:]*[-–—=]+[+:]*)*+", cell) for cell in row)


def _name_columns(header: Header) -> None:
    """The first row's names where they are complete, with the rest as labels; or else names from all rows."""
    rows = [
        row for row in header.rows if not _is_underline(row) and not any(cell.startswith('{"') for cell in row)
    ]
    rows = rows or header.rows[:1]
    if len(rows) > 2 and _names_index(rows[-1], rows[:-1]):
        *levels, index = rows
        count = sum(map(bool, index))
        rows = [[""] * count + row[count:] for row in levels] + [index]
    first = padded(rows[0], max(map(len, rows)))
    if len(rows) > 1 and not (
        _is_complete(first, header.likeness, corner=any(row[0] for row in rows))
        and not any(map(_FILLER.fullmatch, rows[1][:1]))
    ):
        header.names = _joined(rows)
        header.notes.append(f"The names of the columns were made from {len(rows)} header rows.")
        return
    header.names = first
    if len(rows) > 1:
        header.labels = ["" if _FILLER.fullmatch(cell) else cell for cell in padded(rows[1], len(first))]
    if len(header.rows) > 1:
        header.notes.append("The units, wording or dashes below the names were not read as data.")


def _joined(rows: list[Row]) -> Row:
    """Each column's cells from top to bottom. A group's name runs on to the right, as its merged cell did."""
    width = max(map(len, rows))
    grid = [padded(row, width) for row in rows]
    for level, row in enumerate(grid[:-1]):
        has_parts = [any(lower[place] for lower in grid[level + 1 :]) for place in range(width)]
        for place in range(1, width):
            same_group = all(upper[place] == upper[place - 1] for upper in grid[:level])
            spans = (
                has_parts[place] and has_parts[place - 1] and not _FILLER.fullmatch(grid[level + 1][place - 1])
            )
            if not row[place] and same_group and spans:
                row[place] = row[place - 1]
    return [
        " ".join(
            dict.fromkeys([top] * bool(top) + [cell for cell in rest if cell and not _FILLER.fullmatch(cell)])
        )
        for top, *rest in zip(*grid, strict=True)
    ]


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
