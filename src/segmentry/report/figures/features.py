"""The number features side by side: their magnitudes and their correlations."""

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.colors import LinearSegmentedColormap

from segmentry.common.arrays import Array
from segmentry.common.wording import listed, quoted
from segmentry.export.report_data import ReportData
from segmentry.report.chart import SMALL, Chart, axis_labels, one_plot, styled
from segmentry.report.figures.boxes import draw_boxes
from segmentry.report.figures.rulers import box_scale, scale_words, write_ticks
from segmentry.report.markup import fixed_text, text_width
from segmentry.report.palette import AXIS, BEFORE, INK, heat

BOXED_FEATURES = 30
STROKE = 0.04  # of an axis: a narrower box hides behind its median
HALF_PAGE = 6  # features, whose matrix still fits beside another figure
# In inches: a letter of a name, the widest figure that prints legibly, a box's line, and an axis' line.
LETTER, WIDE, LINE_HEIGHT, FOOT = 0.075, 7.9, 0.2, 0.32
DECIMALS_FROM = 0.43  # inches: a narrower cell has no room for "−0.85"
Stages = dict[str, dict[str, list[float]]]  # before and after cleaning, each feature's five numbers


def magnitudes(report: ReportData) -> list[Chart]:
    """The features' box plots, the largest first: before cleaning and, where that moved an end, after it."""
    reach = {name: np.abs(feature.before.box).max() for name, feature in report.features.items()}
    names = sorted(reach, key=lambda name: -reach[name])[:BOXED_FEATURES]
    if not names or not reach[names[0]]:
        return []
    before = {name: report.features[name].before.box for name in names}
    after = {name: found.box for name in names if (found := report.features[name].after)}
    moved = any(box[::4] != before[name][::4] for name, box in after.items())
    stages = {"Before": before} | ({"After": after} if moved else {})
    # Features share an axis, which shows how their sizes differ, for as long as every box stays readable.
    bands: list[list[str]] = []
    for name in names:
        if bands and box_scale(_stacked(stages, [*bands[-1], name])).narrowest >= STROKE:
            bands[-1].append(name)
        else:
            bands.append([name])
    return [_magnitudes(report, stage, stages, bands) for stage in stages]


def _stacked(stages: Stages, names: list[str]) -> Array:
    """Stage after stage, since they share an axis too."""
    return np.array([boxes.get(name, [np.nan] * 5) for boxes in stages.values() for name in names])


@styled()
def _magnitudes(report: ReportData, stage: str, stages: Stages, bands: list[list[str]]) -> Chart:
    boxes, noun, labels = stages[stage], report.profile.noun, axis_labels(report.labels, 24)
    furthest = max(boxes, key=lambda name: np.abs(boxes[name]).max())
    ends = "the extremes" if report.min_rows == 1 else f"{noun.counted(report.min_rows)} in from the extremes"
    note = f"In the features' own units. Boxes hold the middle half of the {noun.many}, and lines reach {ends}."
    note += " Each axis serves the features just above it." * (len(bands) > 1)
    numbers = report.number_features
    note += f" {len(boxes)} of the {numbers} number features are drawn." * (len(boxes) < numbers)
    height = LINE_HEIGHT * sum(map(len, bands)) + FOOT * len(bands)
    chart, axes = one_plot(
        f"{stage} cleaning, {quoted(report.labels[furthest])} reaches furthest, "
        f"to {report.profile.column(furthest).text(max(boxes[furthest], key=abs))}"
        + f", its outer {noun.many} aside"
        * (report.min_rows > 1),
        "Box plots of the number features, sorted by magnitude.",
        note,
        (4.8, height + 0.1),
        left=0,
        bottom=0,
    )
    left, right = 0.15 + LETTER * max(text_width(labels[name]) for band in bands for name in band), 4.58
    drawn, floors, y = [], [], 0.0
    for band in bands:
        scale = box_scale(_stacked(stages, band))
        for name, five in zip(
            band, np.split(scale.places, len(stages))[list(stages).index(stage)], strict=True
        ):
            y += LINE_HEIGHT
            axes.text(left - 0.1, y - LINE_HEIGHT / 2, labels[name], ha="right", va="center", size=SMALL)
            if name in boxes:
                drawn.append((y - LINE_HEIGHT / 2, BEFORE, left + (right - left) * five))
        floors.append(y + 0.02)
        alone = None if band[1:] else report.profile.column(band[0])
        write_ticks(axes, left, right, floors[-1], scale_words(scale, alone))
        y += FOOT
    axes.set(xticks=[], yticks=[])
    frame = pd.DataFrame(drawn, columns=["place", "colour", "five"])
    draw_boxes(axes, frame, 0.11, {"color": INK, "linewidth": 1.4})
    axes.hlines(floors, left, right, color=AXIS, linewidth=0.8)
    axes.set(xlim=(0, 4.6), ylim=(height, 0))
    axes.set_axis_off()
    return chart


@styled()
def correlations(report: ReportData) -> Chart | None:
    """Each pair once, so the last feature needs no column."""
    if not (found := report.correlations):
        return None
    count, labels = len(found.names), axis_labels(report.labels, 22)
    pairs = np.where(np.tri(count, k=-1, dtype=bool), found.matrix, np.nan)
    second, first = np.unravel_index(np.nanargmax(np.abs(pairs)), pairs.shape)
    names = [f"{place}. {labels[name]}" for place, name in enumerate(found.names, 1)]
    left, large = 0.15 + LETTER * max(map(text_width, names)), count > HALF_PAGE
    cell = min(0.6, ((WIDE if large else 4.8) - 0.2 - left) / (count - 1))
    note = f"Pearson's correlations{', in hundredths,' * (cell < DECIMALS_FROM)} "
    note += f"over {report.profile.noun.counted(found.rows)} after cleaning"
    numbers = report.number_features
    note += f", for {count} of the {numbers} number features" * (count < numbers)
    chart, axes = one_plot(
        f"The strongest correlation{' drawn here' * (count < numbers)}, {fixed_text(pairs[second, first])}, "
        f"is between {listed(quoted(report.labels[found.names[at]]) for at in (first, second))}",
        "A heat map of the correlations between the number features.",
        f"{note}. Features that go together pull the segments the same way.",
        (max(left + 0.2 + cell * (count - 1), 4.8), 0.4 + (0.25 if large else 0.32) * count),
        left,
        bottom=0.3,
    )
    across = (chart.get_figwidth() - left - 0.2) / cell  # in cells
    written = "{:z.2f}".format if cell >= DECIMALS_FROM else lambda value: f"{100 * value:z.0f}"
    sns.heatmap(
        pairs[:, :-1],
        annot=np.array([[written(value).replace("-", "−") for value in line] for line in pairs[:, :-1]]),
        fmt="",
        annot_kws={"size": SMALL, "color": INK},
        vmin=-1,
        vmax=1,
        cmap=LinearSegmentedColormap.from_list("heat", [heat(-1), heat(0), heat(1)]),
        cbar=False,
        linewidths=1,
        xticklabels=False,
        yticklabels=False,
        ax=axes,
    )
    axes.set_xlim(0, across)
    # Plain text, since seaborn would draw the whole figure to see whether ticks overlap.
    for place, name in enumerate(names):
        axes.text((0.05 - left) / cell, place + 0.5, name, va="center", size=SMALL)
    for place in range(count - 1):
        axes.text(place + 0.5, count + 0.15, str(place + 1), ha="center", va="top", size=SMALL)
    chart.arrangement = "wide" if large else "half"
    return chart
