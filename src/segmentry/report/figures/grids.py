"""Grids of small plots, a panel per feature. They share one Axes, which is several times quicker."""

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.transforms import Affine2D

from segmentry.common.arrays import Array
from segmentry.common.wording import counted, listed
from segmentry.export.report_data import ReportData
from segmentry.profile.portraits import ColumnProfile
from segmentry.report.chart import SMALL, Chart, Layout, Panel, axis_labels, styled
from segmentry.report.figures.boxes import draw_boxes
from segmentry.report.figures.rulers import box_scale, scale_words, tick_words, write_ticks
from segmentry.report.markup import macro
from segmentry.report.palette import AFTER, AXIS, BEFORE, INK, MUTED, colour

BOXES = 150  # in a grid, which keeps the features that separate most
FEWEST_PANELS, MOST_PANELS = 8, 36
BAND, FOOT, LINE_HEIGHT = 0.3, 0.22, 0.16  # inches: a panel's heading, its ticks, and a box


class _Grid:
    """The Axes' units are inches from the figure's top left corner."""

    def __init__(self, panels: int, across: int, width: float, height: float, arrangement: Layout) -> None:
        self.across, self.width, self.height = min(across, panels), width, height
        self.chart = Chart(self.across * width, -(-panels // across) * (height + BAND), arrangement)
        self.axes: Axes = self.chart.add_axes((0, 0, 1, 1), xticks=[], yticks=[])
        self.baselines: list[tuple[float, float, float]] = []

    def add(self, title: str, drawn_title: str, alt: str, subtitle: str = "") -> tuple[float, float]:
        """Returns the panel's left and top."""
        line, column = divmod(len(self.chart.panels), self.across)
        x, y = column * self.width, line * (self.height + BAND) + BAND
        self.chart.panels.append(Panel(title, alt, self.chart.box(x, y, self.width, self.height), "", subtitle))
        self.axes.text(x + 0.02, y - 0.07, drawn_title, size=SMALL, weight="bold")
        return x, y

    def add_axis(self, left: float, right: float, y: float, words: tuple[str, list[str], str]) -> None:
        self.baselines.append((y, left, right))
        write_ticks(self.axes, left, right, y, words)

    def finished(self, heading: str, note: str) -> Chart:
        width, height = self.chart.get_size_inches()
        self.axes.hlines(*np.transpose(self.baselines), color=AXIS, linewidth=0.8)
        self.axes.set(xlim=(0, width), ylim=(height, 0))
        self.axes.set_axis_off()
        self.chart.heading, self.chart.note = heading, note
        return self.chart


@styled()
def segment_boxes(report: ReportData) -> Chart | None:
    """For each number feature, a box per segment."""
    segments = report.profile.segments
    drawn = [
        (column, np.array(column.number.quantiles))
        for column in report.profile.features
        if column.number and not np.isnan(column.number.quantiles).all()
    ][: int(np.clip(BOXES // len(segments), FEWEST_PANELS, MOST_PANELS))]
    if not drawn:
        return None
    grid = _Grid(len(drawn), 4, 2.4, LINE_HEIGHT * len(segments) + FOOT + 0.06, "multiples")
    labels, boxes, length = axis_labels(report.labels, 26), [], 2.1
    for column, quantiles in drawn:
        scale = box_scale(quantiles)
        finding = _highest_median(column, quantiles[:, 2], report)
        x, y = grid.add(
            column.label, labels[column.name], f"Box plots of {column.label} by segment: {finding}.", finding
        )
        for line, (segment, five) in enumerate(zip(segments, scale.places, strict=True)):
            centre = y + 0.02 + LINE_HEIGHT * (line + 0.5)
            grid.axes.text(x + 0.17, centre + 0.04, str(segment.id or "–"), ha="right", size=SMALL, color=MUTED)
            if not np.isnan(five).any():
                # Panels side by side differ by a hair in height, or seaborn would pool their boxes.
                boxes.append((centre + x * 1e-4, colour(segment.colour), x + 0.25 + length * five))
        grid.add_axis(x + 0.25, x + 0.25 + length, y + grid.height - FOOT, scale_words(scale, column))
    frame = pd.DataFrame(boxes, columns=["place", "colour", "five"])
    draw_boxes(grid.axes, frame, 0.09, {"visible": False})
    medians = [five[2] for five in frame["five"]]
    grid.axes.scatter(medians, frame["place"], s=17, color="white", edgecolors=INK, linewidths=0.7, zorder=3)
    grid.chart.key = macro("legend", segments)
    noun = report.profile.noun
    note = f"The dot is the median, the bar holds the middle half of the {noun.many}, "
    note += "and the line runs from 5% to 95%"
    note += f", or to {noun.counted(report.min_rows)} in from the ends." if report.min_rows > 1 else "."
    if len(boxes) < len(drawn) * len(segments):
        note += " A segment with too few values has no box."
    note += _undrawn(report, len(drawn))
    return grid.finished("How the values spread within each segment", note)


def _highest_median(column: ColumnProfile, medians: Array, report: ReportData) -> str:
    if np.nanmax(medians) == np.nanmin(medians):
        return f"median {column.text(np.nanmax(medians))} throughout"
    top = [
        found.id or "noise"
        for found, median in zip(report.profile.segments, medians, strict=True)
        if median == np.nanmax(medians)
    ]
    where = "segment " * (top != ["noise"]) if len(top) == 1 else "segments "
    where += listed(top, most=3)
    return f"highest median in {where} ({column.text(np.nanmax(medians))})"


@styled()
def histograms(report: ReportData) -> Chart | None:
    """Of each number feature, before and after cleaning."""
    if not report.features:
        return None
    changed = any(feature.after for feature in report.features.values())
    length, tallest = 1.55 if changed else 2.3, 0.5
    layout: Layout = "doubled" if changed else "multiples"
    grid = _Grid(
        len(report.features), 3 if changed else 4, 3.3 if changed else 2.4, tallest + FOOT + 0.02, layout
    )
    labels, axes = axis_labels(report.labels, 36 if changed else 26), grid.axes
    bars: dict[tuple[float, str], list[tuple[Array, Array]]] = {}
    for name, feature in report.features.items():
        column, ends = report.profile.column(name), feature.before.box[::4]
        alt = f"Histogram of {column.label}, from {column.text(ends[0])} to {column.text(ends[1])}."
        x, y = grid.add(column.label, labels[name], alt, "long upper tail" * feature.skewed)
        for found, left, when in [
            (feature.before, x + 0.02, "before"),
            (feature.after, x + length + 0.17, "after"),
        ]:
            if found:
                low, high = tick_words(found.box[::4], column)
                grid.add_axis(left, left + length, y + grid.height - FOOT, (low, [when] * changed, high))
                shade = BEFORE if changed and when == "before" else AFTER
                edges = np.linspace(left, left + length, len(found.bars) + 1)
                # A bar that is not empty stays visible.
                heights = np.where(found.bars, np.maximum(found.bars, 0.02), 0) * tallest
                bars.setdefault((y + grid.height - FOOT, shade), []).append((edges, heights))
    for (floor, shade), plots in bars.items():
        # One call draws a whole line of the grid, with an empty bar between two plots.
        edges = np.concatenate([edges for edges, _ in plots])
        heights = np.concatenate([np.append(heights, 0) for _, heights in plots])[:-1]
        upright = Affine2D().scale(1, -1).translate(0, floor) + axes.transData
        sns.histplot(
            x=(edges[:-1] + edges[1:]) / 2,
            weights=heights,
            bins=edges.tolist(),
            element="step",
            color=shade,
            alpha=1,
            linewidth=0,
            ax=axes,
        )
        axes.collections[-1].set_transform(upright)
    noun, skewed = report.profile.noun, sum(feature.skewed for feature in report.features.values())
    note = f"Bars count {noun.many}, and each plot spans its own range. "
    note += (
        "Light is before cleaning, and dark is after." if changed else "Cleaning changed none of these values."
    )
    if report.min_rows > 1:
        note += f" The outer {noun.counted(report.min_rows)} count at the ends, and lone bars are levelled."
    undrawn = _undrawn(report, len(report.features))
    kind = "number feature" + " drawn here" * bool(undrawn)
    among = counted(len(report.features), "number feature") + " drawn here" * bool(undrawn)
    subject = f"{skewed} of {among}" if skewed else f"No {kind}"
    title = f"{subject} {'have' if skewed > 1 else 'has'} a long upper tail{' after cleaning' * changed}"
    return grid.finished(title, note + undrawn)


def _undrawn(report: ReportData, drawn: int) -> str:
    rest = report.number_features - drawn
    return f" {counted(rest, 'more feature')} {'is' if rest == 1 else 'are'} not drawn." * bool(rest)
