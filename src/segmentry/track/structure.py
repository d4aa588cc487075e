"""Which of a fresh fit's splits, merges, arrivals and losses are real, and not other cuts of the same cloud."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from segmentry.cluster.assigner import NeighbourAssigner
from segmentry.common.arrays import Array
from segmentry.fit.judgement import Assessment
from segmentry.model.model import Model
from segmentry.track.match import EMPTIED, Matching

# Of the distance between two segments' means. Cuts of a cloud that has not changed stay at about 1.
CLOSED_IN = 2 / 3


class Restructuring(NamedTuple):
    gained: list[int]  # clusters of the fresh fit
    lost: list[int]  # clusters of the model in force

    def __bool__(self) -> bool:
        return bool(self.gained or self.lost)

    def applied(self, before: Array, fresh: Array) -> Array:
        """The old clusters with these changes and no others. The rows of a lost one are in none."""
        kept = np.where(np.isin(before, self.lost), -1, before)
        return np.where(np.isin(fresh, self.gained), before.max() + 1 + fresh, kept)


def real_changes(
    old: Model, prepared: Array, before: Array, matching: Matching, fresh: Assessment
) -> Restructuring:
    """`prepared` and `before` are this drop's rows and clusters, as the old model has them."""
    was = {segment.id: cluster for cluster, segment in enumerate(old.segments)}
    now = {segment.id: cluster for cluster, segment in enumerate(matching.segments)}
    natural = fresh.verdict == "natural"
    touching = [{pair.first, pair.second} for pair in fresh.pairs if not pair.gap]
    shares = np.bincount(before + 1, minlength=len(was) + 1)[1:] / len(before)
    emptied = shares <= EMPTIED * np.maximum(old.reference.sizes, 0.5) / old.reference.rows

    def closed_in(first: int, second: int) -> bool:
        if emptied[first] or emptied[second]:
            return False
        apart = prepared[before == first].mean(axis=0) - prepared[before == second].mean(axis=0)
        formerly = old.reference.means[first] - old.reference.means[second]
        return bool(np.linalg.norm(apart) < CLOSED_IN * np.linalg.norm(formerly))

    def parted(clusters: list[int]) -> bool:
        """Whether gaps part one of them from all the rest, or these natural groups from each other."""
        alone = any(all(cluster not in pair for pair in touching) for cluster in clusters)
        # A model of exemplars follows curved groups, between which no straight valley need lie.
        curved = isinstance(old.assigner, NeighbourAssigner)
        return alone or (natural and (curved or not any(pair <= set(clusters) for pair in touching)))

    gained, lost = [], []
    for event in matching.events:
        sources, targets = [was[number] for number in event.sources], [now[number] for number in event.targets]
        if event.kind in ("split", "appeared") and parted(targets):
            gained += [now[number] for number in event.targets if number not in was]
        # A cloud that drifts empties one of its cuts too, but it does not call for fewer of them.
        elif event.kind in ("merged", "vanished") and (natural or len(now) < len(was)):
            joined = {cluster for pair in combinations(sources, 2) if closed_in(*pair) for cluster in pair}
            retired = [was[number] for number in event.sources if number not in now]
            lost += [cluster for cluster in retired if emptied[cluster] or cluster in joined]
    return Restructuring(gained, lost)
