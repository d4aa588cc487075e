"""Curves: each index against k, the rows' silhouettes, and the distances between neighbours."""

from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.ticker import MaxNLocator

from segmentry.common.wording import listed, number, percent
from segmentry.export.report_data import ReportData, Swept
from segmentry.report.chart import (
    SMALL,
    TITLE_BAND,
    Chart,
    one_plot,
    plot_size,
    printable,
    short_number,
    styled,
)
from segmentry.report.palette import INK, LINE, MUTED, colour

_LINES = [(INK, "o", "-"), ("#8a94a3", "s", "--"), ("#8a94a3", "^", ":"), (MUTED, "D", "-."), (MUTED, "X", ":")]
TIED = 0.002  # of the best value: closer than the eye can tell
BEND = 12  # degrees: a curve that turns by less at every k has no elbow to point to
WIDTH, HEIGHT, ACROSS = 3.7, 2.5, 3  # of the grid of indices
MARGINS = 0.75, 0.5


class Index(NamedTuple):
    field: str
    name: str
    best: Literal["elbow", "stall", "highest", "lowest"]
    meaning: str


INDICES = [
    Index("sse", "sum of squares", "elbow", "Look for where it stops falling fast."),
    Index(
        "silhouette",
        "silhouette",
        "highest",
        "How much nearer {rows} are to their own segment than to the next.",
    ),
    Index(
        "stability",
        "stability",
        "highest",
        "Agreement with the same method run on resampled {rows}; 1 is perfect.",
    ),
    Index(
        "calinski_harabasz",
        "Calinski-Harabasz index",
        "highest",
        "Variation between segments over that within them.",
    ),
    Index(
        "davies_bouldin",
        "Davies-Bouldin index",
        "lowest",
        "Segments' width over their distance; lower is better.",
    ),
    Index(
        "gap",
        "gap statistic",
        "stall",
        "How much tighter the segments are than those of evenly spread points. "
        "It stalls where the next k adds less than a standard error.",
    ),
]


@styled()
def index_curves(report: ReportData) -> Chart | None:
    """An Axes per index, with a line per method."""
    sweeps = [sweep for sweep in report.sweeps if sweep.evidence]
    indices = [index for index in INDICES if sweeps and _series(sweeps[0], index)]
    if not indices:
        return None
    chart = Chart(WIDTH * ACROSS, (HEIGHT + TITLE_BAND) * -(-len(indices) // ACROSS), "three")
    chart.note = "The grey band marks the published number of segments."
    chart.note += f" The titles speak of {sweeps[0].method}, the dark line." if len(sweeps) > 1 else ""
    for place, index in enumerate(indices):
        title = _finding(index, sweeps).replace("k = ", "k\xa0=\xa0")
        alt = f"A line chart of the {index.name} against the number of segments. {title}."
        corner = place % ACROSS * WIDTH, place // ACROSS * (HEIGHT + TITLE_BAND)
        meaning = index.meaning.format(rows=report.profile.noun.many)
        axes = chart.add_plot(title, alt, meaning, (WIDTH, HEIGHT), corner, MARGINS)
        axes.set(xlabel="number of segments, k", ylabel=index.name.removesuffix(" index"))
        # seaborn makes every tick that it finds, so there are none until it has drawn.
        axes.set(xticks=[], yticks=[])
        axes.axvspan(report.k_before_edits - 0.3, report.k_before_edits + 0.3, color=LINE, linewidth=0)
        for line, sweep in enumerate(sweeps):
            shade, marker, dashes = _LINES[line % len(_LINES)]
            if values := _series(sweep, index):
                sns.lineplot(
                    x=np.array(list(values)),
                    y=np.array(list(values.values())),
                    estimator=None,
                    sort=False,
                    legend=False,
                    label=sweep.method,
                    color=shade,
                    linestyle=dashes,
                    linewidth=1.3,
                    marker=marker,
                    markersize=4,
                    markeredgewidth=0,
                    ax=axes,
                )
        axes.xaxis.set_major_locator(MaxNLocator(10, steps=[1, 2, 5, 10], integer=True, prune="both"))
        axes.yaxis.set_major_locator(MaxNLocator(4))
        axes.yaxis.set_major_formatter(short_number)
        if len(sweeps) > 1 and not place:
            axes.legend(loc="upper right", fontsize=SMALL, labelspacing=0.2)
    return chart


def _series(sweep: Swept, index: Index) -> dict[int, float]:
    return {row.k: value for row in sweep.evidence if (value := getattr(row, index.field)) is not None}


def _elbow(curves: list[dict[int, float]]) -> int | None:
    """Where the first curve flattens by the greatest angle, as they are drawn together."""
    ks, values = np.array(list(curves[0])), np.array(list(curves[0].values()))
    spans = np.ptp([point for curve in curves for point in curve.items()], axis=0)
    if len(ks) < 3 or not spans.all():
        return None
    across, down = plot_size((WIDTH, HEIGHT), MARGINS) / spans
    turns = np.diff(np.degrees(np.arctan2(np.diff(values) * down, np.diff(ks) * across)))
    return int(ks[1 + turns.argmax()]) if turns.max() >= BEND else None


def _finding(index: Index, sweeps: list[Swept]) -> str:
    sweep, values = sweeps[0], _series(sweeps[0], index)
    if index.best == "elbow":
        elbow = _elbow([_series(drawn, index) for drawn in sweeps])
        return f"The sum of squares {f'bends most at k = {elbow}' if elbow else 'shows no clear bend'}"
    if len(values) == 1:
        return f"The {index.name} is measured only at k = {min(values)}"
    if index.best == "stall":
        how = "is still rising" if sweep.gap_statistic_k == max(values) else "first stalls"
        return f"The gap statistic {how} at k = {sweep.gap_statistic_k}"
    sign = 1 if index.best == "highest" else -1
    top = max(sign * value for value in values.values())
    best = listed(k for k, value in values.items() if sign * value >= top - TIED * abs(top))
    return f"{'Stability' if index.field == 'stability' else f'The {index.name}'} is {index.best} at k = {best}"


@styled()
def silhouettes(report: ReportData) -> Chart | None:
    curves = {number: np.array(curve) for number, curve in sorted(report.silhouette_curves.items())}
    if not curves or report.silhouette is None:
        return None
    shares = {number: report.segments[number].fitted / report.profile.fitted for number in curves}
    misplaced = sum(shares[number] * np.mean(curve < 0) for number, curve in curves.items())
    noun = report.profile.noun
    chart, axes = one_plot(
        f"About {percent(misplaced)} of the {noun.many} are nearer to another segment's members than "
        f"to their own"
        if misplaced >= 0.005
        else f"Almost every {noun.one} is nearest to the members of its own segment",
        f"The silhouettes of the {noun.many}, sorted within each segment.",
        f"Those near 0 lie on a border. The dashed line is the mean, {report.silhouette:.3f}.",
        (4.8, max(3.1, 0.22 * len(curves) + 0.8)),
        left=0.6,
    )
    top, space, ticks = 0.0, 0.012, {}
    for segment, curve in curves.items():
        height, shade = max(shares[segment], 0.08), colour(report.segments[segment].colour)  # room for its tick
        axes.fill_betweenx(np.linspace(top + height, top, len(curve)), curve, color=shade, linewidth=0)
        ticks[top + height / 2], top = str(segment), top + height + space
    axes.axvline(report.silhouette, color=INK, linestyle="--", linewidth=1)
    axes.set_yticks(list(ticks), list(ticks.values()))
    axes.locator_params("x", nbins=6)
    axes.set(xlabel="silhouette", ylabel="segment", ylim=(top, -space))
    return chart


@styled()
def neighbour_distances(report: ReportData) -> Chart | None:
    """Where a density method was swept."""
    distances = next((sweep.neighbour_distances for sweep in report.sweeps if sweep.neighbour_distances), None)
    if not distances:
        return None
    noun = report.profile.noun
    chart, axes = one_plot(
        f"Nine {noun.many} in ten have a neighbour within {number(float(np.quantile(distances, 0.9)))}",
        f"The distance from each {noun.one} to its nearest neighbour, sorted.",
        "A sharp bend suggests a radius for DBSCAN.",
    )
    axes.set(
        xlabel=f"{printable(noun.many)}, from the most crowded (%)", ylabel="distance to the nearest neighbour"
    )
    sns.lineplot(pd.Series(distances, np.linspace(0, 100, len(distances))), estimator=None, color=INK, ax=axes)
    axes.yaxis.set_major_formatter(short_number)
    axes.grid(axis="y")
    return chart
