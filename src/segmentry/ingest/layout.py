"""Where the table sits among titles, empty rows, totals and footnotes."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from segmentry.arrays import Array
from segmentry.errors import SegmentryError
from segmentry.ingest.source import Columns
from segmentry.ingest.survey import MARKERS
from segmentry.names import name_key

HEAD_ROWS = 200
FOOTER_ROWS = 20

_VALUE = re.compile(r"[^\w]*(?:[A-Z]{1,3}[$ ])?\d[\d\s.,:/'’+eET-]*[^\w]*(?: [A-Za-z]{2,3})?")
_TOTAL = re.compile(
    r"((grand|overall) )?(totals?|totales?|totaal|sum|summe|somme|suma|gesamt\w*|average|итого|合計|合计|总计)"
    r"( general| général| geral)?\W*(\(.*\))?"
)
_FOOTNOTE = re.compile(
    r"\W*(source|notes?|generated|exported|printed|report|end of|page|\d+ (rows?|records))\b|[*#©`]"
)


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
        return Header(names, filled[filled.index(place) + 1] + 1, [*notes, "A row of units was skipped."])
    return Header(names, place + 1, notes)


def _numeric_columns(body: list[list[str]]) -> list[int]:
    used = Counter(column for row in body for column, cell in enumerate(row) if cell)
    values = Counter(column for row in body for column, cell in enumerate(row) if _VALUE.fullmatch(cell))
    return [column for column in used if values[column] > used[column] / 2]


def _holds_units(row: list[str], body: list[list[str]]) -> bool:
    """Whether a row has words such as "kg", and no value, where the others have numbers."""
    cells = [row[column] for column in _numeric_columns(body) if column < len(row) and row[column]]
    return not any(map(_VALUE.fullmatch, cells)) and any(
        not re.fullmatch(MARKERS, cell.lower()) for cell in cells
    )


def _header_place(rows: list[list[str]], filled: list[int]) -> int:
    """The header's row; or, where there is none, the complement of the first row of data."""
    body = [rows[place] for place in filled[len(filled) // 2 :]]
    numeric = _numeric_columns(body)
    typical = float(np.median([sum(map(bool, row)) for row in body]))
    wide = [place for place in filled if sum(map(bool, rows[place])) > typical / 2]

    def is_data(place: int) -> bool:
        cells = [rows[place][column] for column in numeric if column < len(rows[place])]
        found = [cell for cell in cells if _VALUE.fullmatch(cell)]
        return len(found) > len(numeric) / 2 and not _counts_up(found)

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


def _counts_up(cells: list[str]) -> bool:
    """Years, or 0, 1, 2, as column names."""
    if len(cells) < 2 or not all(cell.isdecimal() and len(cell) < 5 for cell in cells):
        return False
    first = int(cells[0])
    return (first == 0 or 1900 < first < 2100) and all(int(b) - int(a) == 1 for a, b in pairwise(cells))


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


def table_rows(batches: Iterable[Columns], names: list[str], notes: list[str]) -> Iterator[Columns]:
    """Trimmed cells without empty rows, repeated headers, or what stands below the table."""
    held: Columns | None = None
    for columns in batches:
        if held and len(columns[0]) <= 2 * FOOTER_ROWS:
            held = [pa.concat_arrays(pair) for pair in zip(held, columns, strict=True)]
            continue
        if held:
            yield _without(held, _filled_counts(held) == 0, names)
        held = columns
    if held:
        counts = _filled_counts(held)
        end = _end_of_table(held, counts)
        if counts[end:].any():
            notes.append("The totals or footnotes below the table were skipped.")
        yield _without([column[:end] for column in held], counts[:end] == 0, names)


def _filled_counts(columns: Columns) -> Array:
    return np.asarray(np.count_nonzero([column.is_valid().to_numpy(False) for column in columns], axis=0))


def _without(columns: Columns, empty: Array, names: list[str]) -> Columns:
    named = [(name, column) for name, column in zip(names, columns, strict=True) if name][:3]
    echoes = [pc.equal(column, name).fill_null(False).to_numpy(False) for name, column in named]
    unwanted = empty | np.all(echoes, axis=0) if echoes else empty
    return [column.filter(~unwanted) for column in columns] if unwanted.any() else columns


def _end_of_table(columns: Columns, counts: Array) -> int:
    end = len(counts)
    for place in np.flatnonzero(counts)[::-1][:FOOTER_ROWS]:
        first = name_key(next(column[place] for column in columns if column[place].is_valid))
        remark = counts[place] == 1 < np.median(counts) and (
            _FOOTNOTE.match(first) or (" " in first and not counts[max(place - 3, 0) : place].all())
        )
        if not (remark or _TOTAL.fullmatch(first)):
            break
        end = int(place)
    return end
