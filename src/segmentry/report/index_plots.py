"""Each index against k, with the methods side by side."""

from typing import Literal, NamedTuple

from matplotlib.ticker import MaxNLocator

from segmentry.common.wording import listed
from segmentry.config.methods import METHODS
from segmentry.report.canvas import Picture, drawing, short_number
from segmentry.report.palette import INK, LINE
from segmentry.sweep.evidence import Sweep
from segmentry.sweep.indices import elbow, gap_statistic_choice

_LINES = [
    (INK, "o", "-"),
    ("#8a94a3", "s", "--"),
    ("#8a94a3", "^", ":"),
    ("#5b6675", "D", "-."),
    ("#5b6675", "x", ":"),
]


class Index(NamedTuple):
    field: str
    name: str
    best: Literal["elbow", "gap", "highest", "lowest"]
    meaning: str


INDICES = [
    Index(
        "sse",
        "within-segment sum of squares",
        "elbow",
        "It always falls; look for where it stops falling fast.",
    ),
    Index(
        "silhouette", "silhouette", "highest", "How much nearer rows are to their own segment than to the next."
    ),
    Index(
        "stability",
        "stability",
        "highest",
        "Agreement with the same method run on resampled rows; 1 is perfect.",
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
        "gap", "gap statistic", "gap", "How much tighter the segments are than those of evenly spread points."
    ),
]


def index_plots(sweeps: list[Sweep], chosen: int) -> list[Picture]:
    by_k = [sweep for sweep in sweeps if not METHODS[sweep.candidates.method].finds_k]
    return [_plot(index, by_k, chosen) for index in INDICES if by_k and _series(by_k[0], index)]


def _series(sweep: Sweep, index: Index) -> dict[int, float]:
    return {row.k: value for row in sweep.evidence if (value := getattr(row, index.field)) is not None}


def _finding(index: Index, sweep: Sweep) -> str:
    values = _series(sweep, index)
    if index.best == "elbow":
        return f"The sum of squares bends most at k = {elbow(sweep.evidence)}"
    if index.best == "gap" and gap_statistic_choice(sweep.evidence) == max(values):
        return f"The gap statistic is still rising at k = {max(values)}"
    if index.best == "gap":
        return f"The gap statistic first stalls at k = {gap_statistic_choice(sweep.evidence)}"
    sign = 1 if index.best == "highest" else -1
    top = max(sign * value for value in values.values())
    best = listed(k for k, value in values.items() if sign * value > top - 0.002 * abs(top))
    return f"{'Stability' if index.field == 'stability' else f'The {index.name}'} is {index.best} at k = {best}"


def _plot(index: Index, sweeps: list[Sweep], chosen: int) -> Picture:
    title = _finding(index, sweeps[0])
    picture = Picture(
        title, f"A line chart of the {index.name} against the number of segments. {title}.", index.meaning
    )
    with drawing(picture, 3.7, 2.5, left=0.72) as axes:
        axes.axvspan(chosen - 0.3, chosen + 0.3, color=LINE, linewidth=0)
        for place, sweep in enumerate(sweeps):
            shade, marker, style = _LINES[place % len(_LINES)]
            if values := _series(sweep, index):
                axes.plot(
                    list(values),
                    list(values.values()),
                    style,
                    color=shade,
                    marker=marker,
                    markersize=3.5,
                    linewidth=1.3,
                    label=sweep.candidates.method,
                )
        axes.set(
            xlabel="number of segments, k",
            ylabel=index.name.replace("within-segment ", "").replace(" index", ""),
        )
        axes.xaxis.set_major_locator(MaxNLocator(10, integer=True))
        axes.yaxis.set_major_locator(MaxNLocator(4))
        axes.yaxis.set_major_formatter(short_number)
        if len(sweeps) > 1:
            axes.legend(fontsize=9, labelspacing=0.2)
    return picture
