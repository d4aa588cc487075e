"""Which drop comes before which."""

import re
from collections.abc import Collection, Iterable, Sequence
from datetime import date, timedelta
from itertools import pairwise, product

from segmentry.common.errors import SegmentryError
from segmentry.ingest.name_dates import (
    CONVENTIONS,
    DAY_FIRST,
    MONTH_FIRST,
    NO_YEAR,
    YEAR_FIRST,
    dates_in,
    is_dated,
)

LONGEST_PAUSE = 2 * 366  # days; a reading that leaves a longer one has probably taken days for years
EARLIEST_LEADING_YEAR = 2020  # so that the 01 or 15 that starts a monthly drop's name is never a year
SHORTEST_MONTH = 28
CLEARLY_LONGER = 1.5  # more than months differ in length, and less than one missing drop adds

Timeline = dict[str, date]  # the dated names, by one reading


def in_order(present: Collection[str], published: Sequence[str] = ()) -> list[str]:
    """All the names, oldest first: those whose files are there, and the published ones, whose order stands."""
    published = list(dict.fromkeys(published))
    new = set(present).difference(published)
    if not new:
        return published
    timelines = _timelines([*published, *sorted(new)], published)
    first, *others = (_merged(new, published, set(present), timeline) for timeline in timelines)
    for other in others:
        for one, another in zip(first, other, strict=True):
            if one != another:
                raise SegmentryError(
                    f"The names do not show whether '{one}' comes before or after '{another}'. "
                    "Rename the files with the year first, as in 2025-03-31."
                )
    return first


def released_order(names: Collection[str], known: Sequence[str] = ()) -> list[str]:
    """For results that recorded the order of only the `known` names. It takes the most regular reading."""
    timeline = max(_timelines(sorted(names), list(known)), key=_regularity)
    return _merged(set(names).difference(known), list(known), set(names), timeline)


def in_one_series(one: str, other: str) -> bool:
    """Whether two names tell of two deliveries, as `jan` and `feb` or `export_9` and `export_10` do."""
    ours, theirs = (set(dates_in([name]).get(name, {}).values()) for name in (one, other))
    if not ours or not theirs:
        return one != other and re.sub(r"\d+", "0", one) == re.sub(r"\d+", "0", other)
    return not any(
        (a.month, a.day) == (b.month, b.day) and (a.year == b.year or NO_YEAR in (a.year, b.year))
        for a, b in product(ours, theirs)
    )


def may_be_overwritten(name: str, published: Iterable[str]) -> bool:
    """True of `customers` and `sales_2025`, but not of a month, or of `export_10` after `export_9`."""
    if dates_in([name]):
        return not is_dated(name)
    return not any(in_one_series(name, other) for other in published)


def naturally(name: str) -> tuple[list[tuple[int, str]], str]:
    """A key that sorts 9 before 10."""
    pieces = re.split(r"(\d+)", name.casefold())
    return [(int(piece), "") if piece.isdecimal() else (-1, piece) for piece in pieces], name


def _merged(new: set[str], published: list[str], present: set[str], timeline: Timeline) -> list[str]:
    """Each new name goes before the first published one that is later. Undated names are the earliest."""
    ranked = sorted([*published, *new], key=lambda name: (timeline.get(name, date.min), naturally(name)))
    rank = {name: place for place, name in enumerate(ranked)}

    def place(name: str) -> tuple[int, int]:
        # Only dates can put a new file before one that was removed.
        later = (
            at
            for at, other in enumerate(published)
            if rank[other] > rank[name] and (other in present or (name in timeline and other in timeline))
        )
        return next(later, len(published)), rank[name]

    places = {name: (at, len(ranked)) for at, name in enumerate(published)} | {
        name: place(name) for name in new
    }
    return sorted(places, key=places.__getitem__)


def _timelines(names: list[str], published: list[str]) -> list[Timeline]:
    """Every reading of the names that deserves belief."""
    dates = dates_in(names)
    whole = {
        convention: {name: days[convention] for name, days in dates.items()}
        for convention in CONVENTIONS
        if all(convention in days for days in dates.values())
    }
    if not whole:
        # The names were written in several ways, so each convention reads those that it can.
        mixed = (
            {name: days.get(way) or days[min(days)] for name, days in dates.items()} for way in CONVENTIONS
        )
        return _agreeing(
            (turned for timeline in mixed for turned in _with_years(timeline, published)), published
        )
    usual = [whole.pop(convention) for convention in (DAY_FIRST, MONTH_FIRST) if convention in whole]
    if usual and min(whole.get(YEAR_FIRST, {}).values(), default=date.max).year < EARLIEST_LEADING_YEAR:
        del whole[YEAR_FIRST]
    usual, unusual = (
        [turned for timeline in group for turned in _with_years(timeline, published)]
        for group in (usual, whole.values())
    )
    agreeing = _agreeing([*usual, *unusual], published)
    believed = [timeline for timeline in usual if timeline in agreeing]
    best = max(map(_regularity, believed), default=(False, -1))
    return believed + [timeline for timeline in agreeing if _regularity(timeline) > best]


def _agreeing(timelines: Iterable[Timeline], published: list[str]) -> list[Timeline]:
    """Those that bear out the published order, if any does."""
    every = list(timelines)

    def agrees(timeline: Timeline) -> bool:
        return all(a <= b for a, b in pairwise(timeline[name] for name in published if name in timeline))

    return list(filter(agrees, every)) or every


def _regularity(timeline: Timeline) -> tuple[bool, int]:
    """Whether no pause is too long, and how many steps are a day, or whole weeks, or whole months."""
    pairs = list(pairwise(sorted(set(timeline.values()))))
    steps = [(b - a).days for a, b in pairs]
    months = sum(min(a.day, SHORTEST_MONTH) == min(b.day, SHORTEST_MONTH) for a, b in pairs)
    rhythm = max(steps.count(1), sum(step % 7 == 0 for step in steps), months)
    return max(steps, default=0) <= LONGEST_PAUSE, rhythm


def _with_years(timeline: Timeline, published: list[str]) -> list[Timeline]:
    """The ways to place names that have no year, such as `nov`, `dec` and `jan`."""
    bare = {name: day for name, day in timeline.items() if day.year == NO_YEAR}
    if not bare:
        return [timeline]
    if len(bare) < len(timeline):
        after = max(timeline.values()) - date(NO_YEAR - 1, 12, 31)
        return [timeline, timeline | {name: day + after for name, day in bare.items()}]
    days = sorted(set(bare.values()))
    pause_before = {days[0]: _year_later(days[0]) - days[-1]} | {b: b - a for a, b in pairwise(days)}
    start = next((bare[name] for name in published if name in bare), days[0])
    starts, likeliest = [start], max(days, key=pause_before.__getitem__)
    if pause_before[likeliest] > CLEARLY_LONGER * pause_before[start]:
        starts = [likeliest] if likeliest == days[0] else [start, likeliest]
    return [{name: _year_later(day) if day < first else day for name, day in bare.items()} for first in starts]


def _year_later(day: date) -> date:
    return date(day.year + 1, day.month, 1) + timedelta(day.day - 1)  # 29 February has no twin
