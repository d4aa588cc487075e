"""Who moved where between two versions."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.collections import PolyCollection

from segmentry.common.arrays import Array
from segmentry.export.report_data import ReportData
from segmentry.report.change_words import mark, side_labels, staying_finding
from segmentry.report.chart import Chart, axis_labels, one_plot, styled
from segmentry.report.palette import MUTED, colour

BAR = 0.04  # wide, where the ribbons span 1
SPACE = 0.025  # between bars, as a share of all who are drawn
LABEL_INCHES = 0.17
STAYING, MOVING = 0.22, 0.7  # opacities: the thin ribbons are the news
EASE = (1 - np.cos(np.linspace(0, np.pi, 25))) / 2


class _Node(NamedTuple):
    label: str
    shade: str


@styled()
def moves(report: ReportData) -> Chart | None:
    if not (found := report.profile.migration):
        return None
    lines = [[*counts, left] for counts, left in zip(found.counts, found.leavers, strict=True)]
    flows = np.nan_to_num(np.array([*lines, [*found.joiners, 0]], float))
    if not flows.any():
        return None
    note = "Each ribbon is as wide as its count in the table of moves."
    note += f" Moves of fewer than {report.min_rows} are not drawn." * found.rounded
    inches = max(2.6, 2 * LABEL_INCHES * max(flows.shape))
    chart, axes = one_plot(
        staying_finding(found),
        "A flow diagram from each segment of the previous version to each segment of this one.",
        note,
        size=(4.8, inches + 0.2),
        left=0.1,
        bottom=0.1,
    )
    flows /= flows.sum()
    sides = _nodes(report, found.sources, "Joined"), _nodes(report, found.targets, "Left")
    sizes = flows.sum(axis=1), flows.sum(axis=0)
    starts, ends = (_tops(heights, 1.3 * LABEL_INCHES / inches) for heights in sizes)
    leaving = starts[:, None] + flows.cumsum(axis=1) - flows
    arriving = ends + flows.cumsum(axis=0) - flows
    ribbons, shades = [], []
    for source, target in np.argwhere(flows).tolist():
        top = leaving[source, target] + EASE * (arriving[source, target] - leaving[source, target])
        ribbons.append(band(np.linspace(0, 1, len(EASE)), top, flows[source, target]))
        stays = sides[0][source] == sides[1][target]
        joins = source == len(found.sources)
        shades.append(((sides[1][target] if joins else sides[0][source]).shade, STAYING if stays else MOVING))
    headings = axis_labels(dict(zip(("before", "now"), side_labels(report), strict=True)), 20).values()
    for x, out, nodes, tops, heights, heading in zip(
        (0, 1), (-1, 1), sides, (starts, ends), sizes, headings, strict=True
    ):
        for node, top, height in zip(nodes, tops, heights, strict=True):
            if height:
                ribbons.append(band(np.array([x, x + out * BAR]), np.full(2, top), height))
                shades.append((node.shade, 1))
                side = "left" if x else "right"
                axes.text(x + out * 1.6 * BAR, top + height / 2, node.label, ha=side, va="center", size=9.5)
        axes.text(x + out * BAR / 2, -SPACE, heading, ha="center", va="bottom", size=9.5, color=MUTED)
    axes.add_collection(PolyCollection(ribbons, facecolors=shades, linewidths=0))
    bottom = max(starts[-1] + sizes[0][-1], ends[-1] + sizes[1][-1])
    axes.set(xlim=(-0.42, 1.42), ylim=(bottom + SPACE, -4 * SPACE))
    axes.set_axis_off()
    return chart


def band(across: Array, lower: Array, height: float) -> Array:
    """The outline of a ribbon of even height."""
    return np.column_stack(
        [np.concatenate([across, across[::-1]]), np.concatenate([lower, lower[::-1] + height])]
    )


def _nodes(report: ReportData, numbers: Sequence[int], outside: str) -> list[_Node]:
    marks = [mark(report, number) for number in numbers]
    return [
        *(_Node(f"Segment {m.id}" if m.id else m.name, colour(m.colour)) for m in marks),
        _Node(outside, MUTED),
    ]


def _tops(heights: Array, label: float) -> Array:
    """Where each bar starts. A thin one has room around it for its label."""
    slots = np.where(heights > 0, np.maximum(heights + SPACE, label), 0)
    tops: Array = slots.cumsum() - (slots + heights) / 2
    return tops
