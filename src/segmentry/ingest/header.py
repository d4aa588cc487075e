"""A header's rows, and the names that they give to the columns."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from segmentry.common.names import name_key
from segmentry.ingest.likeness import Likeness, Row, is_value, padded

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


def name_columns(header: Header) -> None:
    """The first row's names where they are complete, with the rest as labels; or else names from all rows."""
    rows = [
        row for row in header.rows if not is_underline(row) and not any(cell.startswith('{"') for cell in row)
    ]
    rows = rows or header.rows[:1]
    if len(rows) > 2 and names_index(rows[-1], rows[:-1]):
        *levels, index = rows
        count = sum(map(bool, index))
        rows = [[""] * count + row[count:] for row in levels] + [index]
    first = padded(rows[0], max(map(len, rows)))
    if len(rows) > 1 and not (
        is_complete(first, header.likeness, corner=any(row[0] for row in rows))
        and not any(map(_FILLER.fullmatch, rows[1][:1]))
    ):
        header.names = joined_names(rows)
        header.notes.append(f"The names of the columns were made from {len(rows)} header rows.")
        return
    header.names = first
    if len(rows) > 1:
        header.labels = ["" if _FILLER.fullmatch(cell) else cell for cell in padded(rows[1], len(first))]
    if len(header.rows) > 1:
        header.notes.append("The units, wording or dashes below the names were not read as data.")


def joined_names(rows: list[Row]) -> Row:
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


def is_complete(row: Row, likeness: Likeness, corner: bool) -> bool:
    """Whether a row gives each column a name of its own; the first column too, if `corner`."""
    cells = padded(row, len(likeness.columns))
    names = [cells[place] for place in likeness.used]
    names = names if corner or (names and names[0]) else names[1:]
    return all(names) and len(set(names)) == len(names)


def names_index(row: Row, above: list[Row]) -> bool:
    """pandas ends a header of several levels with a row that names only the index."""
    names = sum(map(bool, row))
    grouped = len(above) > 1 and len(set(above[0])) < len(above[0])
    return grouped and 0 < names <= len(row) / 2 and all(row[:names]) and not any(map(is_value, row))


def is_underline(row: Row) -> bool:
    return all(re.fullmatch(r"([+:]*[-–—=]+[+:]*)*+", cell) for cell in row)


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
