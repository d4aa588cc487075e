"""A study's segments over its drops, as the geometry of line charts and a sentence."""

import math
from collections.abc import Callable, Sequence
from itertools import count
from typing import Any, NamedTuple

from segmentry.common.wording import capital, percent
from segmentry.profile.portraits import Noun

NOTABLE = 0.05  # a smaller change in a segment's size gets no mention
WIDTH, HEIGHT = 480, 250
LEFT, RIGHT, TOP, BOTTOM = 56, 40, 14, 28  # margins, for the ticks and the segments' numbers
MARKER = 19  # the height of a number, which may overlap no other
LABELS = 4  # as many drops' names as fit below a chart
UNITS = [(1e9, 1e9, "bn"), (1e6, 1e6, "M"), (1e4, 1e3, "k")]  # from what value, the divisor, and the suffix

Segment = dict[str, Any]  # as in summary.json


class Period(NamedTuple):
    label: str
    segments: dict[int, Segment]


class Line(NamedTuple):
    segment: Segment
    points: list[tuple[float, float]]
    marker: tuple[float, float]


class Chart(NamedTuple):
    title: str
    lines: list[Line]
    levels: list[tuple[float, str]]
    labels: list[tuple[float, str]]


def segments_of(periods: Sequence[Period]) -> list[Segment]:
    """Every segment that there has been, by its last name, each in a colour of its own."""
    found = {number: segment for period in periods for number, segment in period.segments.items()}
    living, taken = periods[-1].segments, set[int]()
    for key in sorted(found, key=lambda key: (key not in living, key)):
        # Format 1 handed a retired segment's colour on.
        colour = next(colour for colour in count(found[key]["colour"]) if colour not in taken)
        found[key] = {**found[key], "colour": colour, "retired": key not in living}
        taken.add(colour)
    return [found[key] for key in sorted(found)]


def amount_of(periods: Sequence[Period]) -> str | None:
    """The label of the amount that stands for the segments' value."""
    return next(
        (label for segment in periods[-1].segments.values() for label in segment.get("totals", {})), None
    )


def charts(periods: Sequence[Period], noun: Noun) -> list[Chart]:
    rows = "weighted " * any(map(_is_weighted, periods)) + noun.many
    found = [_chart(f"{capital(rows)} in each segment", periods, lambda segment: segment["size"])]
    if amount := amount_of(periods):
        found.append(
            _chart(f"Total {amount} of each segment", periods, lambda s: s.get("totals", {}).get(amount))
        )
    return found


def _is_weighted(period: Period) -> bool:
    return any("weight" in segment for segment in period.segments.values())


def _chart(title: str, periods: Sequence[Period], measure: Callable[[Segment], float | None]) -> Chart:
    values = [
        {key: value for key, s in p.segments.items() if (value := measure(s)) is not None} for p in periods
    ]
    every = [0, *(value for period in values for value in period.values())]
    step = _round_step((max(every) - min(every)) / 4 or 1)
    ticks = [step * place for place in range(math.floor(min(every) / step), math.floor(max(every) / step) + 2)]

    def x(place: int) -> float:
        return round(LEFT + (WIDTH - LEFT - RIGHT) * place / (len(periods) - 1), 1)

    def y(value: float) -> float:
        return round(TOP + (HEIGHT - TOP - BOTTOM) * (ticks[-1] - value) / (ticks[-1] - ticks[0]), 1)

    paths = [
        (segment, points)
        for segment in segments_of(periods)
        if (
            points := [
                (x(at), y(period[segment["id"]])) for at, period in enumerate(values) if segment["id"] in period
            ]
        )
    ]
    lines: list[Line] = []
    for segment, points in sorted(paths, key=lambda path: -path[1][-1][1]):
        across, down = points[-1][0] + 16, points[-1][1]
        above = [line.marker[1] - MARKER for line in lines if abs(line.marker[0] - across) < MARKER]
        lines.append(Line(segment, points, (across, min([down, *above]))))
    stride = math.ceil(len(periods) / LABELS)
    labels = [(x(at), periods[at].label) for at in range(len(periods) - 1, -1, -stride)]
    return Chart(title, lines, [(y(tick), _short(tick, max(map(abs, ticks)))) for tick in ticks], labels)


def _round_step(least: float) -> float:
    power = 10.0 ** math.floor(math.log10(least))
    return next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least)


def _short(value: float, largest: float) -> str:
    """In the unit that suits the `largest` on its axis."""
    size, letter = next(
        ((size, letter) for least, size, letter in UNITS if value and largest >= least), (1, "")
    )
    return f"{value / size:,.10g}{letter}".replace("-", "−")


def movement(periods: Sequence[Period], noun: Noun) -> str:
    """What grew and what shrank from the first to the last, as a clause."""
    before, after = periods[0], periods[-1]
    names = {segment["id"]: segment["name"] for segment in segments_of(periods)}

    def named(key: int) -> str:
        return f"{key} ({names[key]})"

    if _is_weighted(after):
        noun = Noun(one=f"weighted {noun.one}", many=f"weighted {noun.many}")
    sizes = {
        key: (before.segments[key]["size"], s["size"])
        for key, s in after.segments.items()
        if key in before.segments
    }
    changes = {
        key: new / max(old, 1) - 1
        for key, (old, new) in sizes.items()
        if abs(new - old) >= NOTABLE * max(old, 1)
    }
    said = [
        f"segment {named(key)} {'grew' if change > 0 else 'shrank'} by {percent(abs(change))} to "
        f"{noun.counted(sizes[key][1])}"
        for key, change in sorted(changes.items(), key=lambda pair: -pair[1])
    ]
    said += [
        f"segment {named(key)} is new, with {noun.counted(s['size'])}"
        for key, s in after.segments.items()
        if key not in sizes
    ]
    said += [f"segment {named(key)} is gone" for key in before.segments if key not in sizes]
    return "; ".join(said) or f"no segment's size changed by as much as {percent(NOTABLE)}"
