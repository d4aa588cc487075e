"""Which new cluster carries on which old segment, judged on the same rows."""

from typing import NamedTuple

import numpy as np

from segmentry.cluster.assigner import Assigned
from segmentry.common.arrays import Array
from segmentry.model.model import Model, Segment
from segmentry.track.changes import Event, EventKind

FAR_WEIGHT = 0.05  # a row far from its old segment hardly speaks for it
HEIR_SHARE = 0.2  # of an old segment's rows
EMPTIED = 0.2  # of its former share
STILL_FAR = 0.25  # a common shift is believed if undoing it leaves at most this share of the far rows


class Matching(NamedTuple):
    segments: list[Segment]  # per new cluster
    events: list[Event]


def recognised(old: Model, prepared: Array, before: Assigned) -> Assigned:
    """The rows' old clusters, allowing for a shift that they all share, such as a rise in prices.

    Otherwise a group that has moved into its neighbour's place would take the neighbour's number.
    """
    shift = prepared.mean(axis=0) - np.average(old.reference.means, axis=0, weights=old.reference.sizes)
    on_prepared = old.assigner.replace(distance=old.assigner.distance.replace(matrix=None))
    shifted = on_prepared.assign(prepared - shift)
    explains = old.is_far(shifted).sum() < STILL_FAR * old.is_far(on_prepared.assign(prepared)).sum()
    return shifted if explains else before


def match_segments(old: Model, before: Array, far: Array, after: Array, k: int, next_id: int) -> Matching:
    """`before` and `after` are the rows' clusters under the old model and the new, which has k."""
    flows = _Flows(old, before, far, after, k)
    heirs = flows.heirs()
    owner = {new: cluster for cluster, new in heirs.items()}
    growth = flows.growth(heirs)
    children = {cluster: [new] for cluster, new in heirs.items()}
    parents = {new: [cluster] for cluster, new in heirs.items()}
    appeared: list[int] = []
    vanished: list[int] = []
    for new in (new for new in flows.largest_first if new not in owner):
        source = flows.split_source(new, children, growth)
        (appeared if source is None else children[source]).append(new)
    for cluster in (cluster for cluster in range(len(old.segments)) if cluster not in heirs):
        target = flows.merge_target(cluster, parents, growth)
        (vanished if target is None else parents[target]).append(cluster)

    whole = [new for new, cluster in owner.items() if len(children[cluster]) == len(parents[new]) == 1]
    segments: dict[int, Segment] = {}
    for new, cluster in owner.items():
        former = old.segments[cluster]
        segments[new] = (
            former if new in whole else Segment(id=former.id, colour=former.colour, persona=former.persona)
        )
    for new in (new for new in flows.largest_first if new not in owner):
        segments[new] = Segment(id=next_id, colour=next_id - 1)  # so that no retired segment's colour returns
        next_id += 1

    def event(kind: EventKind, sources: list[int], targets: list[int]) -> Event:
        return Event(
            kind=kind,
            sources=sorted(old.segments[cluster].id for cluster in sources),
            targets=sorted(segments[new].id for new in targets),
        )

    events = [
        *sorted((event("survived", parents[new], [new]) for new in whole), key=lambda event: event.sources),
        *(event("split", [cluster], news) for cluster, news in children.items() if len(news) > 1),
        *(event("merged", clusters, [new]) for new, clusters in parents.items() if len(clusters) > 1),
        *(event("appeared", [], [new]) for new in appeared),
        *(event("vanished", [cluster], []) for cluster in vanished),
    ]
    return Matching([segments[new] for new in range(k)], events)


class _Flows:
    """Shares of the rows, from old clusters to new ones.

    The old model must put a new kind of customer somewhere, so flows alone cannot tell a new segment from
    a split. Sizes can: after a split the parts together have the old share, and otherwise the heir alone.
    """

    def __init__(self, old: Model, before: Array, far: Array, after: Array, k: int) -> None:
        placed = (before >= 0) & (after >= 0)
        cells, shape = (before * k + after)[placed], (len(old.segments), k)
        self.all, self.near = (
            np.bincount(cells, weights, shape[0] * k).reshape(shape) / len(before)
            for weights in (None, np.where(far, FAR_WEIGHT, 1)[placed])
        )
        self.former = np.maximum(old.reference.sizes, 0.5) / old.reference.rows
        self.now = np.maximum(np.bincount(after + 1, minlength=k + 1)[1:], 0.5) / len(after)
        self.far = np.bincount(after + 1, far, k + 1)[1:] / len(after) / self.now
        self.largest_first: list[int] = np.argsort(-self.now, kind="stable").tolist()

    def heirs(self) -> dict[int, int]:
        heirs: dict[int, int] = {}
        for cell in np.argsort(-self.near, axis=None, kind="stable").tolist():
            cluster, new = divmod(cell, len(self.now))
            has_rows = self.all[cluster].sum() > EMPTIED * self.former[cluster]
            speaks = self.near[cluster, new] > HEIR_SHARE * self.near[cluster].sum()
            if has_rows and speaks and cluster not in heirs and new not in heirs.values():
                heirs[cluster] = new
        return heirs

    def growth(self, heirs: dict[int, int]) -> float:
        """How the share of an untouched segment has changed, as others came or went."""
        untouched = [
            self.now[new] / self.former[cluster]
            for cluster, new in heirs.items()
            if self.all[cluster, new] > 0.8 * max(self.all[cluster].sum(), self.now[new])
        ]
        if untouched:
            return float(min(untouched, key=lambda ratio: abs(np.log(ratio))))
        settled = [new for new in heirs.values() if self.far[new] < 0.5]
        return float(1 - self.now[self.far >= 0.5].sum()) if len(settled) == len(heirs) else 1.0

    def split_source(self, new: int, children: dict[int, list[int]], growth: float) -> int | None:
        source = int(self.all[:, new].argmax())
        if source not in children or not self.all[source, new]:
            return None
        expected, alone = self.former[source] * growth, self.now[children[source]].sum()
        return source if abs(alone + self.all[source, new] - expected) < abs(alone - expected) else None

    def merge_target(self, cluster: int, parents: dict[int, list[int]], growth: float) -> int | None:
        target = int(self.all[cluster].argmax())
        if self.all[cluster].sum() > EMPTIED * self.former[cluster]:
            return target if target in parents else None
        # Its rows have left: it merged if one segment has grown by about its share.
        surplus = {new: self.now[new] / growth - self.former[olds].sum() for new, olds in parents.items()}
        best = max(surplus, key=lambda new: surplus[new], default=None)
        return best if best is not None and surplus[best] > 0.6 * self.former[cluster] else None
