"""How the rows hang together: silhouettes, splits, trees and neighbours."""

from itertools import pairwise

import numpy as np
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.ticker import MaxNLocator

from segmentry.cluster.clustering import Candidates
from segmentry.common.arrays import Array
from segmentry.common.wording import number, percent
from segmentry.report.canvas import Picture, drawing, short_number
from segmentry.report.palette import INK, MUTED, colour
from segmentry.report.view import View
from segmentry.sweep.agreement import cross_table, purity

GAP = 0.012  # between bars, as a share of the rows


def silhouette_plot(view: View) -> Picture | None:
    assessment = view.findings.fit.assessment
    curves = [
        (view.of_cluster(c), np.array(curve)) for c, curve in enumerate(assessment.silhouette_curves) if curve
    ]
    if not curves or assessment.silhouette is None:
        return None
    misplaced = (
        sum(segment.fitted * np.mean(curve < 0) for segment, curve in curves) / view.findings.profile.fitted
    )
    title = f"About {percent(misplaced)} of the rows are nearer to another segment's members than to their own"
    picture = Picture(
        title if misplaced >= 0.005 else "Almost every row is nearest to the members of its own segment",
        "The silhouettes of the rows, sorted within each segment.",
        f"Near 0 a row lies on a border. The dashed line is the mean, {assessment.silhouette:.3f}.",
    )
    with drawing(picture, height=max(3.1, 0.22 * len(curves) + 0.8), left=0.6) as axes:
        top, ticks = 0.0, {}
        for segment, curve in sorted(curves, key=lambda pair: pair[0].id):
            height = max(segment.fitted / view.findings.profile.fitted, 0.04)
            axes.fill_betweenx(
                np.linspace(top + height, top, len(curve)), curve, color=colour(segment.colour), linewidth=0
            )
            ticks[top + height / 2], top = str(segment.id), top + height + GAP
        axes.axvline(assessment.silhouette, color=INK, linestyle="--", linewidth=1)
        axes.set_yticks(list(ticks), list(ticks.values()))
        axes.set(xlabel="silhouette of each row", ylabel="segment", ylim=(top, -GAP))
    return picture


def split_plot(view: View, candidates: Candidates) -> Picture | None:
    levels = [found.labels for found in candidates.clusterings]
    if len(levels) < 3:
        return None
    nested = np.mean([purity(finer, coarser) for coarser, finer in pairwise(levels[1:])])
    picture = Picture(
        "As k grows, segments mostly split cleanly"
        if nested > 0.9
        else "As k grows, rows are regrouped and not only split",
        "A flow diagram of the rows from each number of segments to the next.",
        "Each bar is a cluster, coloured as the published segment that holds most of its rows.",
    )
    ks, ease = [found.k for found in candidates.clusterings], (1 - np.cos(np.linspace(0, np.pi, 9))) / 2
    bars, ribbons = [], []
    starts, order = np.zeros(1), np.zeros(1, int)
    for place, (k, labels) in enumerate(zip(ks, levels, strict=True)):
        flows = cross_table(levels[max(place - 1, 0)], labels)[1:, 1:] / len(labels)
        sizes, before = flows.sum(axis=0), starts.copy()
        middles = (before + flows.sum(axis=1) / 2) @ flows / sizes if place else np.arange(k)
        order, earlier = np.argsort(middles, kind="stable"), order
        starts = np.empty(k)
        starts[order] = np.cumsum(sizes[order] + GAP) - sizes[order] - GAP * (k + 1) / 2
        shades = [
            colour(view.segments[int(n)].colour)
            for n in cross_table(labels, view.segment)[1:, 1:].argmax(axis=1)
        ]
        bars += [(_band([k - 0.12, k + 0.12], np.full(2, starts[c]), sizes[c]), shades[c]) for c in range(k)]
        filled = starts.copy()
        for source, target in ((s, t) for s in earlier for t in order if place):
            if (share := flows[source, target]) >= 0.004:
                across = np.linspace(ks[place - 1] + 0.12, k - 0.12, len(ease))
                ribbons.append(
                    (
                        _band(across, before[source] + ease * (filled[target] - before[source]), share),
                        shades[target],
                    )
                )
            before[source] += share
            filled[target] += share
    with drawing(picture, left=0.4) as axes:
        for shapes, opacity in [(ribbons, 0.3), (bars, 1)]:
            axes.add_collection(
                PolyCollection([s for s, _ in shapes], facecolors=[c for _, c in shapes], alpha=opacity)
            )
        axes.autoscale()
        axes.xaxis.set_major_locator(MaxNLocator(10, integer=True))
        axes.set(xlabel="number of segments, k", ylabel="share of the rows", yticks=[])
        axes.spines["left"].set_visible(False)
    return picture


def _band(across: Array | list[float], lower: Array, height: float) -> Array:
    return np.column_stack([np.r_[across, across[::-1]], np.r_[lower, lower[::-1] + height]])


def dendrogram(candidates: Candidates) -> Picture | None:
    if not (tree := candidates.dendrogram):
        return None
    merges, leaves = tree.linkage, len(tree.leaf_sizes)
    lines, sizes = [], []

    def draw(node: int) -> tuple[float, float]:
        if node < leaves:
            sizes.append(tree.leaf_sizes[node])
            return len(sizes), 0
        first, second, height, _ = merges[node - leaves]
        left, right = draw(int(first)), draw(int(second))
        lines.append([left, (left[0], height), (right[0], height), right])
        return (left[0] + right[0]) / 2, height

    draw(2 * leaves - 2)
    picture = Picture(
        f"The longest gap in the {candidates.method} tree leaves {tree.widest_cut_k} clusters",
        f"A dendrogram of the last {leaves - 1} merges, cut by a dashed line at its longest gap.",
        f"The last merges are at heights {', '.join(number(height, 5) for height in merges[-3:, 2])}.",
    )
    with drawing(picture, bottom=0.8) as axes:
        axes.add_collection(LineCollection(lines, colors=INK, linewidths=1))
        axes.axhline(
            merges[leaves - tree.widest_cut_k - 1 :][:2, 2].mean(), color=MUTED, linestyle="--", linewidth=1
        )
        axes.set(xlim=(0, leaves + 1), ylim=(0, 1.04 * merges[:, 2].max()), ylabel="merge height", xticks=[])
        axes.set_xlabel("rows in each branch", labelpad=32)
        for place, size in enumerate(sizes, 1):
            axes.text(
                place,
                -0.015,
                f"{size:,}",
                rotation=90,
                ha="center",
                va="top",
                size=7.5,
                color=MUTED,
                transform=axes.get_xaxis_transform(),
            )
    return picture


def neighbour_plot(candidates: Candidates) -> Picture:
    distances = candidates.neighbour_distances
    picture = Picture(
        f"Nine rows in ten have a neighbour within {number(float(np.quantile(distances, 0.9)))}",
        "The distance from each row to its nearest neighbour, sorted.",
        "A sharp bend suggests a radius for DBSCAN.",
    )
    with drawing(picture) as axes:
        axes.plot(np.linspace(0, 100, len(distances)), distances, color=INK)
        axes.yaxis.set_major_formatter(short_number)
        axes.grid(axis="y")
        axes.set(xlabel="rows, from the most crowded (%)", ylabel="distance to the nearest neighbour")
    return picture
