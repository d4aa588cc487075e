"""Box plots and histograms, as geometry for the templates to draw."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from segmentry.common.arrays import Array
from segmentry.common.wording import number
from segmentry.profile.portraits import ColumnProfile
from segmentry.report.canvas import Picture, drawing, printable, short_number
from segmentry.report.palette import INK, MUTED

BINS = 30
BOXED_FEATURES = 30


class Boxes(NamedTuple):
    label: str
    finding: str
    boxes: list[list[float] | None]  # per segment, five places from 0 to 100
    ticks: list[str]  # at both ends and in the middle


def segment_boxes(column: ColumnProfile, ids: list[int]) -> Boxes | None:
    if not column.number or np.isnan(column.number.overall):
        return None
    quantiles = np.array(column.number.quantiles)
    low, high, medians = np.nanmin(quantiles), np.nanmax(quantiles), quantiles[:, 2]
    places = 100 * (quantiles - low) / (high - low or 1)
    finding = "the same median in every segment"
    if np.nanmax(medians) > np.nanmin(medians):
        top = int(np.nanargmax(medians))
        where = f"segment {ids[top]}" if ids[top] else "the noise"
        finding = f"highest median in {where} ({column.text(medians[top])})"
    boxes = [None if np.isnan(row).any() else row.round(1).tolist() for row in places]
    return Boxes(column.label, finding, boxes, [column.text(tick) for tick in (low, (low + high) / 2, high)])


class Histogram(NamedTuple):
    outline: str  # an SVG path in a box of 100 by 40
    low: str
    high: str
    tallest: int


def histogram(values: Array, column: ColumnProfile) -> Histogram:
    present = values[~np.isnan(values)]
    low, high = present.min(), present.max()
    whole = high - low < BINS and bool((present == np.rint(present)).all())
    counts = (
        np.bincount((present - low).astype(int))
        if whole or low == high
        else np.bincount(np.minimum((present - low) / (high - low) * BINS, BINS - 1).astype(int))
    )
    # A lone outlier still gets a visible bar.
    heights = np.where(counts > 0, np.maximum(40 * counts / counts.max(), 0.7), 0)
    steps = "".join(f"V{40 - height:.1f}h{100 / len(counts):.2f}" for height in heights)
    return Histogram(f"M0 40{steps}V40Z", column.text(low), column.text(high), int(counts.max()))


def magnitude_boxes(before: pd.DataFrame, after: pd.DataFrame, labels: dict[str, str]) -> list[Picture]:
    """The features' box plots on one axis, before and after cleaning."""
    names = list(before.abs().max().sort_values(ascending=False, kind="stable").index[:BOXED_FEATURES])
    limits = min(before[names].min().min(), 0), before[names].max().max()
    reach = [float(frame[names].abs().max().max()) for frame in (before, after)]
    linear = 10.0 ** np.floor(np.log10(max(float(before[names].abs().max().min()), reach[0] / 1e6, 1e-12)))
    titles = [
        f"Before cleaning, {labels[names[0]]} has the largest values, up to {number(reach[0])}",
        f"After cleaning, no value is beyond {number(reach[1])}"
        if reach[1] < reach[0]
        else "Cleaning leaves the largest value as it was",
    ]
    logarithmic, pictures = reach[0] > 100 * linear, []
    for frame, title in zip((before, after), titles, strict=True):
        caption = "Boxes hold the middle half, thick lines reach 5% and 95%, and thin ones the extremes."
        picture = Picture(title, "Box plots of the number features, sorted by magnitude.", caption)
        least, low, first, median, third, high, most = np.nanquantile(
            frame[names], [0, 0.05, 0.25, 0.5, 0.75, 0.95, 1], axis=0
        )
        shown, rows = [printable(labels[name], 26) for name in names], np.arange(len(names))
        margin = 0.25 + 0.075 * max(len(label.encode("gbk", "replace")) for label in shown)
        with drawing(picture, height=0.85 + 0.21 * len(names), left=min(margin, 2.6)) as axes:
            for start, end, width, shade in [
                (least, most, 0.7, MUTED),
                (low, high, 2, MUTED),
                (first, third, 8, "#a9b3c1"),
            ]:
                axes.hlines(rows, start, end, shade, linewidth=width)
            axes.vlines(median, rows - 0.3, rows + 0.3, INK)
            if logarithmic:
                axes.set_xscale("symlog", linthresh=linear)
                axes.locator_params("x", numticks=5)
                axes.minorticks_off()
            else:
                axes.locator_params("x", nbins=5)
            axes.xaxis.set_major_formatter(short_number)
            axes.set_yticks(rows, shown, size=9, color=INK)
            axes.grid(axis="x")
            axes.set(
                xlim=limits,
                ylim=(len(names) - 0.4, -0.6),
                xlabel="own units, log scale" if logarithmic else "own units",
            )
        pictures.append(picture)
    return pictures
