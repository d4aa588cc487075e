"""Where the header sits among titles and empty rows.

The header is the fullest row of words above the data. Its neighbours join it if they group or word its names.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from segmentry.common.errors import SegmentryError
from segmentry.common.vocabulary import plain
from segmentry.ingest.header import Header, is_complete, is_underline, joined_names, name_columns, names_index
from segmentry.ingest.likeness import Likeness, Row, is_value, padded
from segmentry.ingest.number_headers import could_be_data, lacks_corner, names_series, no_label

HEAD_ROWS = 200
MOST_HEADER_ROWS = 3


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
    if header_row is None and could_be_data(rows[main], likeness):
        header.warnings.append(
            f"Line {main + 1} holds only rising numbers, and was read as the header. "
            "If it is a row of data, set read.header_row to 0."
        )
    name_columns(header)
    return header


def _sample_of_body(rows: list[Row]) -> list[Row]:
    """The lower half, clear of titles, and short of a second export whose columns may be in another order."""
    first = next((row for row in rows if sum(map(bool, row)) > 1), [])
    repeats = [place for place, row in enumerate(rows) if sorted(row) == sorted(first)]
    rows_with = Counter(cell for row in rows for cell in set(row))
    names_are_levels = any(rows_with[cell] > len(repeats) for cell in first if cell)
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
        return votes > (0, 0) and not names_series(rows[place], likeness)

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
        series = names_series(row, likeness)
        names = {cell for cell in row if cell and (series or not is_value(cell))}
        touches_data = all(any(between) for between in rows[place:start])
        return series or -1 in likeness.by_form(row), len(names) + lacks_corner(row), touches_data, -place

    return max(above, key=fitness, default=None)


def _width(row: Row) -> int:
    return sum(map(bool, row)) + lacks_corner(row)


def _lacks_name_of_row_numbers(names: Row, body: list[Row]) -> bool:
    """R writes a header one cell shorter than its rows."""
    longer = bool(body) and all(len(row) == len(names) + 1 and row[-1] and row[0].isdecimal() for row in body)
    return longer and sorted(int(row[0]) for row in body) == [*range(1, len(body) + 1)]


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
    if names_index(following, [upper, top]):
        return True
    if len(places) > 1:
        return not is_complete(joined_names([rows[place] for place in places]), likeness, corner=True)
    return not is_complete(top, likeness, corner=True) or names_series(top, likeness)


def _continues_header(row: Row, above: list[Row], likeness: Likeness) -> bool:
    """Whether both a row's label and its cells say that it holds no data, but units, wording or more names."""
    if is_underline(row) or names_index(row, above):
        return True
    incomplete = not is_complete(joined_names(above), likeness, corner=False)
    if incomplete and no_label(row, likeness) and names_series(row, likeness):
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
