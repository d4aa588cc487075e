"""How the rows hang together: the clusters from one k to the next, and dendrograms."""

import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.ticker import MaxNLocator
from scipy.cluster.hierarchy import dendrogram

from segmentry.export.report_data import ReportData, Tree
from segmentry.profile.portraits import Noun
from segmentry.report.chart import SMALL, Chart, one_plot, printable, short_number, styled
from segmentry.report.figures.flows import band
from segmentry.report.palette import INK, MUTED, colour

SPACE = 0.012  # between bars, as a share of the rows
THINNEST = 0.004  # of the rows: a ribbon under a pixel wide is left out
HALF_BAR = 0.12


@styled()
def splits(report: ReportData) -> Chart | None:
    if len(report.splits) < 3:
        return None
    later = [np.array(split.flows) for split in report.splits[2:]]
    if not (later := [flows for flows in later if flows.any()]):  # all are of too few rows to show
        return None
    nested = np.mean([flows.max(axis=0).sum() / flows.sum() for flows in later])
    rows = report.profile.noun.many
    chart, axes = one_plot(
        "As k grows, segments mostly split cleanly"
        if nested > 0.9
        else f"As k grows, {rows} are regrouped and not only split",
        f"A flow diagram of the {rows} from each number of segments to the next.",
        f"Each bar is a cluster, coloured as the published segment that holds most of its {rows}.",
        left=0.4,
    )
    ease = (1 - np.cos(np.linspace(0, np.pi, 9))) / 2
    bars, ribbons = [], []
    starts, order = np.zeros(report.splits[0].k), np.arange(report.splits[0].k)
    for place, split in enumerate(report.splits):
        k, flows, sizes, before = split.k, np.array(split.flows), np.array(split.sizes), starts.copy()
        middles = (before + flows.sum(axis=1) / 2) @ flows / np.maximum(flows.sum(axis=0), 1e-9)
        order, earlier = np.argsort(middles, kind="stable"), order
        starts = np.empty(k)
        starts[order] = np.cumsum(sizes[order] + SPACE) - sizes[order] - SPACE * (k + 1) / 2
        shades = [colour(report.segments[n].colour if n in report.segments else None) for n in split.segments]
        edges = np.array([k - HALF_BAR, k + HALF_BAR])
        bars += [(band(edges, np.full(2, starts[c]), sizes[c]), shades[c]) for c in range(k)]
        filled, across = starts.copy(), np.linspace(report.splits[place - 1].k + HALF_BAR, edges[0], len(ease))
        for source, target in ((s, t) for s in earlier for t in order if place):
            if (share := flows[source, target]) >= THINNEST:
                lower = before[source] + ease * (filled[target] - before[source])
                ribbons.append((band(across, lower, share), shades[target]))
            before[source] += share
            filled[target] += share
    for shapes, opacity in [(ribbons, 0.3), (bars, 1)]:
        axes.add_collection(
            PolyCollection([s for s, _ in shapes], facecolors=[c for _, c in shapes], alpha=opacity)
        )
    axes.autoscale()
    axes.xaxis.set_major_locator(MaxNLocator(10, steps=[1, 2, 5, 10], integer=True))
    axes.set(xlabel="number of segments, k", ylabel=f"share of the {printable(rows)}", yticks=[])
    axes.spines["left"].set_visible(False)
    return chart


def dendrograms(report: ReportData) -> list[Chart]:
    """One for each linkage that was swept."""
    return [_dendrogram(sweep.method, sweep.tree, report.profile.noun) for sweep in report.sweeps if sweep.tree]


@styled()
def _dendrogram(method: str, tree: Tree, noun: Noun) -> Chart:
    merges, leaves = np.array(tree.linkage), len(tree.leaf_sizes)
    heights = merges[:, 2]
    below = int(np.diff(heights).argmax())
    note = f"The last merges are at heights {', '.join(f'{height:,.5g}' for height in heights[-3:])}."
    if tree.left_out:
        note += f" Parts too small to draw hold {noun.counted(tree.left_out)}."
    chart, axes = one_plot(
        f"The longest stretch without a merge in the {method} tree leaves {leaves - 1 - below} clusters",
        f"A dendrogram of the last {leaves - 1} merges, cut by a dashed line where they lie farthest apart.",
        note,
        left=0.65,
        bottom=0.85,
    )
    drawn = dendrogram(merges, no_labels=True, link_color_func=lambda _: INK, ax=axes)
    axes.collections[0].set_linewidth(1)
    axes.axhline(heights[below : below + 2].mean(), color=MUTED, linestyle="--", linewidth=1)
    axes.set(xlabel=f"{printable(noun.many)} in each branch", ylabel="merge height")
    axes.yaxis.set_major_locator(MaxNLocator(5))
    axes.yaxis.set_major_formatter(short_number)
    # Plain text, which costs a fifth of a tick. SciPy puts a leaf at 5, 15, 25 and so on.
    under = axes.get_xaxis_transform()
    for place, leaf in enumerate(drawn["leaves"]):
        size = f"{tree.leaf_sizes[leaf]:,}"
        axes.text(
            10 * place + 5,
            -0.015,
            size,
            rotation=90,
            ha="center",
            va="top",
            size=SMALL,
            color=MUTED,
            transform=under,
        )
    return chart
