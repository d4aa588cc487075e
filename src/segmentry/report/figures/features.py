"""The number features side by side: their magnitudes and their correlations."""

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.ticker import MaxNLocator

from segmentry.common.arrays import Array
from segmentry.export.report_data import ReportData
from segmentry.report.chart import Chart, axis_labels, one_plot, short_number, styled, text_width
from segmentry.report.figures.boxes import draw_boxes
from segmentry.report.palette import BEFORE, INK, heat
from segmentry.report.tables.look import fixed

BOXED_FEATURES = 30
LOG_FROM = 30  # times the narrowest box, past which a plain axis would draw that box as a stroke
HALF_PAGE = 6  # features, whose matrix still fits beside another figure
LETTER, WIDE = 0.075, 9.9  # inches: a letter, and the page


def magnitudes(report: ReportData) -> list[Chart]:
    """The features' box plots on one axis: before cleaning and, where that moved an end, after it."""
    reach = {name: np.abs(feature.before.box).max() for name, feature in report.features.items()}
    names = sorted(reach, key=lambda name: -reach[name])[:BOXED_FEATURES]
    if not names or not reach[names[0]]:
        return []
    before = {name: report.features[name].before.box for name in names}
    after = {name: found.box for name in names if (found := report.features[name].after)}
    moved = any(box[::4] != before[name][::4] for name, box in after.items())
    stages = {"Before": before} | ({"After": after} if moved else {})
    every = np.array([box for boxes in stages.values() for box in boxes.values()])
    return [_magnitudes(report, stage, boxes, every) for stage, boxes in stages.items()]


@styled()
def _magnitudes(report: ReportData, stage: str, boxes: dict[str, list[float]], every: Array) -> Chart:
    """`every` has the boxes of both stages, which share an axis."""
    furthest = max(boxes, key=lambda name: np.abs(boxes[name]).max())
    ends = "the extremes" if report.min_rows == 1 else f"{report.min_rows} rows in from the extremes"
    labels, aside = axis_labels(report.labels, 26), ", its outer rows aside" * (report.min_rows > 1)
    chart, axes = one_plot(
        f"{stage} cleaning, {report.labels[furthest]} reaches furthest, "
        f"to {report.profile.column(furthest).text(max(boxes[furthest], key=abs))}{aside}",
        "Box plots of the number features, sorted by magnitude.",
        f"Boxes hold the middle half of the rows, and lines reach {ends}.",
        (4.8, 0.85 + 0.22 * len(boxes)),
        left=0.25 + LETTER * max(text_width(labels[name]) for name in boxes),
    )
    widths, low, high = every[:, 3] - every[:, 1], min(every.min(), 0), max(every.max(), 0)
    narrowest = max(widths[widths > 0].min(initial=high - low), (high - low) / 1e8)
    logarithmic = high - low > LOG_FROM * narrowest
    frame = pd.DataFrame({"place": range(len(boxes)), "colour": BEFORE, "five": list(boxes.values())})
    draw_boxes(axes, frame, 0.5, {"color": INK, "linewidth": 1.4})
    if logarithmic:
        linear = 10.0 ** np.floor(np.log10(narrowest))
        axes.set_xscale("symlog", linthresh=linear)
        axes.minorticks_off()
        axes.set_xticks(_powers(linear, low, high))
    else:
        axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(short_number)
    axes.set_yticks(frame["place"], [labels[name] for name in boxes], size=9, color=INK)
    axes.grid(axis="x")
    axes.set(xlim=(low, high), ylim=(len(boxes) - 0.4, -0.6), ylabel="")
    axes.set_xlabel("own units, log scale" if logarithmic else "own units", visible=True)
    return chart


def _powers(linear: float, low: float, high: float) -> list[float]:
    """Zero, and few enough powers of ten on each side of it that their labels stay apart."""
    below, above = (int(np.log10(max(end / linear, 1))) + (end >= linear) for end in (-low, high))
    step = -(-(below + above + 1) // 4)
    sides = [(-1, below), (1, above)]
    return [
        0,
        *(sign * linear * 10.0**power for sign, count in sides for power in range(step - 1, count, step)),
    ]


@styled()
def correlations(report: ReportData) -> Chart | None:
    if not (found := report.correlations):
        return None
    count, matrix, labels = len(found.names), np.array(found.matrix), axis_labels(report.labels, 26)
    pairs = np.where(np.tri(count, k=-1, dtype=bool), matrix, np.nan)
    second, first = np.unravel_index(np.nanargmax(np.abs(pairs)), pairs.shape)
    names = [f"{place}. {labels[name]}" for place, name in enumerate(found.names, 1)]
    left, large = 0.2 + LETTER * max(map(text_width, names)), count > HALF_PAGE
    cell = min(0.5, (WIDE - left) / count) if large else (4.6 - left) / count
    note = f"Pearson's correlations over {found.rows:,} cleaned rows"
    note += f", for the {count} features that separate most" if len(report.features) > count >= 20 else ""
    chart, axes = one_plot(
        f"The strongest correlation, {fixed(pairs[second, first]).text}, is between "
        f"{report.labels[found.names[first]]} and {report.labels[found.names[second]]}",
        "A heat map of the correlations between the number features.",
        f"{note}. Features that go together pull the segments the same way.",
        (left + 0.2 + cell * count, 0.4 + min(cell, 0.27 if large else 0.4) * count),
        left,
        bottom=0.3,
    )
    sns.heatmap(
        np.where(np.eye(count), np.nan, matrix),
        annot=np.array([[f"{value + 0.0:.2f}".replace("-", "−") for value in line] for line in matrix]),
        fmt="",
        annot_kws={"size": 8 if cell < 0.5 else 9, "color": INK},
        vmin=-1,
        vmax=1,
        cmap=LinearSegmentedColormap.from_list("heat", [heat(-1), heat(0), heat(1)]),
        cbar=False,
        linewidths=1,
        xticklabels=False,
        yticklabels=False,
        ax=axes,
    )
    # Plain text, since seaborn would draw the whole figure to see whether ticks overlap.
    for place, name in enumerate(names):
        axes.text((0.05 - left) / cell, place + 0.5, name, va="center", size=9)
        axes.text(place + 0.5, count + 0.15, str(place + 1), ha="center", va="top", size=9)
    chart.arrangement = "wide" if large else "half"
    return chart
