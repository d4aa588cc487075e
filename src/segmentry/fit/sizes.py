"""`fit.min_share` on the rows that the cards count, which are more than the fitted ones."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np

from segmentry.cluster.assigner import Assigner, CentreAssigner
from segmentry.cluster.size_limits import APART, with_offsets
from segmentry.common.arrays import Array

SURE = 3  # standard errors

Among = Callable[[Array], Array]  # marks the points that an assigner divides


class Counted(NamedTuple):
    """Every sampled row that has a weight: repeats too, and those that cleaning leaves out of the fit."""

    points: Array
    weights: Array
    whole: Callable[[], Iterator[tuple[Array, Array]]] | None = None  # both, by batch, of a larger table

    def shares(self, assigner: Assigner) -> Array:
        sizes = np.bincount(assigner.assign(self.points).label + 1, self.weights, assigner.k + 1)[1:]
        return sizes / float(self.weights.sum())

    def doubt(self, share: float) -> float:
        """How far chance may take a share of these rows from that of the rows which they were drawn from."""
        return float(SURE * np.sqrt(share * (1 - share) * np.sum(self.weights**2)) / self.weights.sum())

    def limited(self, assigner: Assigner, share: float | None, among: Among | None = None) -> Assigner | None:
        """With each cluster at this share of all the weight or more."""
        if not share or not isinstance(assigner, CentreAssigner):
            return assigner
        sample = [(self.points, self.weights)]
        if not self.whole:
            return _limited(assigner, share, sample, among)
        # With room to spare, so that the whole table seldom needs more than counting.
        found = _limited(assigner, share + self.doubt(share), sample, among, or_equal=True) or assigner
        sizes, total = np.zeros(found.k), 0.0
        for points, weights in self.whole():
            own = among(points) if among else slice(None)
            sizes += np.bincount(found.assign(points[own]).label, weights[own], found.k)
            total += float(weights.sum())
        return found if sizes.min() >= share * total else _limited(found, share, self.whole(), among)


def _limited(
    assigner: CentreAssigner,
    share: float,
    batches: Iterable[tuple[Array, Array]],
    among: Among | None,
    or_equal: bool = False,
) -> CentreAssigner | None:
    """`or_equal` settles for equal clusters where the share is more than they can all have."""
    points, weights = map(np.concatenate, zip(*batches, strict=True))
    own = among(points) if among else slice(None)
    aim = share * float(weights.sum() / weights[own].sum())
    if aim * assigner.k > 1 + APART and not or_equal:
        return None
    return with_offsets(assigner, points[own], min(aim, 1 / assigner.k), weights[own])
