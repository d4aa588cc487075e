"""Telling a header of years or steps, such as `,2023,2024`, from a row of data."""

import re
from itertools import pairwise

from segmentry.ingest.likeness import Likeness, Row, is_value, padded

# A period as a column's name: a year, a month or a day.
_PERIOD = re.compile(r"(19|20)\d\d|\d{4}[-/]\d\d?([-/]\d\d?)?|(\d\d?[-/.]){1,2}\d{4}")


def names_series(row: Row, likeness: Likeness) -> bool:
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
            bool(rising(row)) or not all(row[place].isdecimal() for place in places) or no_label(row, likeness)
        )
    steps = rising(row)
    if steps in ([*range(len(places))], [*range(1, max(len(places), 3) + 1)]):
        return sum(rising(other) == steps for other in likeness.body) == 0
    # Two numbers rise by chance every other time, so they must also be unlike their columns.
    unusual = len(steps) > 2 or not any(
        _within(likeness, place, step) for place, step in zip(places, steps, strict=False)
    )
    labelled = all(other[0] for other in likeness.body)
    return bool(steps) and unusual and labelled and lacks_corner(row) and len(places) == len(row) - 1


def _within(likeness: Likeness, place: int, number: float) -> bool:
    """Whether a number lies among its column's, give or take their range."""
    starts = [re.match(r"-?\d+(\.\d+)?", cell) for cell in likeness.columns[place].levels]
    numbers = [float(start[0]) for start in starts if start] or [number]
    return 2 * min(numbers) - max(numbers) <= number <= 2 * max(numbers) - min(numbers)


def could_be_data(row: Row, likeness: Likeness) -> bool:
    numbers = [(place, cell) for place, cell in enumerate(row[: len(likeness.columns)]) if cell]
    return (
        lacks_corner(row)
        and all(
            cell.isdecimal() and not _PERIOD.fullmatch(cell) and _within(likeness, place, float(cell))
            for place, cell in numbers
        )
        and row[1:3] != ["0", "1"]
    )


def no_label(row: Row, likeness: Likeness) -> bool:
    """Whether the first column, which tells the other rows apart, is empty or unlike them here."""
    first = likeness.used[0] if likeness.used else 0
    return not padded(row, first + 1)[first] or (bool(likeness.used) and likeness.by_form(row)[first] < 0)


def lacks_corner(row: Row) -> bool:
    """As a header does that has no name above the index."""
    return len(row) > 1 and not row[0] and all(row[1:])
