"""Small axes that are drawn as a line and a few words, many to one Axes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from segmentry.common.arrays import Array
from segmentry.profile.portraits import ColumnProfile
from segmentry.report.chart import SMALL, short_number
from segmentry.report.palette import MUTED

LETTER = 0.64 * SMALL / 72  # inches: a digit, in the widest of the usual fonts
NARROW = 0.045  # of the axis: a box that a log scale might help
WORTH_A_LOG = 1.5  # how much wider the narrowest box must become, since a log scale is harder to read


class Scale(NamedTuple):
    places: Array  # of the values, from 0 to 1
    marks: list[float]  # the values at its start, halfway and at its end
    logarithmic: bool
    narrowest: float  # box, as a share of the axis. One whose quartiles are equal does not count


def box_scale(boxes: Array) -> Scale:
    """For lines of five numbers each."""
    low, high = np.nanmin(boxes), np.nanmax(boxes)
    wide = boxes[:, 3] > boxes[:, 1]

    def scale(places: Array, middle: float, logarithmic: bool) -> Scale:
        narrowest = (places[:, 3] - places[:, 1])[wide].min(initial=1)
        return Scale(places, [low, middle, high], logarithmic, narrowest)

    plain = scale((boxes - low) / (high - low or 1), (low + high) / 2, False)
    if plain.narrowest >= NARROW:
        return plain
    # The inverse hyperbolic sine is a logarithm that passes through zero.
    linear = plain.narrowest * (high - low) / 4
    bent, ends = np.arcsinh(boxes / linear), np.arcsinh(np.array([low, high]) / linear)
    log = scale((bent - ends[0]) / np.ptp(ends), float(f"{linear * np.sinh(ends.mean()):.2g}"), True)
    return log if log.narrowest > WORTH_A_LOG * plain.narrowest else plain


def tick_words(values: Sequence[float], column: ColumnProfile | None = None) -> list[str]:
    """As in the column's tables, unless that is long."""
    if column and max(map(len, plain := [column.text(value) for value in values])) <= 7:
        return plain
    # A narrow range far from zero needs more digits than a short number has.
    largest = max(map(abs, values)) or 1
    digits = 3 + max(0, int(np.log10(largest / (np.ptp(values) or largest))))
    rounded = [float(f"{value:.{digits}g}") for value in values]
    return [short_number(value) if digits <= 4 else f"{value:,.15g}".replace("-", "−") for value in rounded]


def scale_words(scale: Scale, column: ColumnProfile | None = None) -> tuple[str, list[str], str]:
    """For its start, its middle and its end. The middle has shorter words to fall back on."""
    low, middle, high = tick_words(scale.marks, column)
    if scale.logarithmic:
        return low, [f"{middle} (log)", "log"], high
    return low, [middle] * (middle not in (low, high)), high


def write_ticks(axes: Axes, left: float, right: float, y: float, words: tuple[str, Sequence[str], str]) -> None:
    """Under a line at `y`, in inches. The middle gets the first of its words that touches neither end's."""
    low, middles, high = words
    if len(low + high) >= (right - left) / LETTER:
        high = ""
    room = (right - left) / LETTER - 2 * max(len(low), len(high)) - 1
    middle = next((middle for middle in middles if len(middle) <= room), "")
    for x, tick, side in [(left, low, "left"), ((left + right) / 2, middle, "center"), (right, high, "right")]:
        if tick:
            axes.text(x, y + 0.16, tick, ha=side, size=SMALL, color=MUTED)
