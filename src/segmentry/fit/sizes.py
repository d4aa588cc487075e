"""`fit.min_share` on the rows that the cards count, which are more than those that the centres were fitted
to.
"""

from typing import NamedTuple

import numpy as np

from segmentry.cluster.assigner import Assigner, CentreAssigner
from segmentry.cluster.size_limits import with_offsets
from segmentry.common.arrays import Array

SURE = 3  # standard errors


class Counted(NamedTuple):
    """Every sampled row that has a weight: repeats too, and those that cleaning leaves out of the fit."""

    points: Array
    weights: Array
    is_sample: bool = False  # of a larger table

    def shares(self, assigner: Assigner) -> Array:
        sizes = np.bincount(assigner.assign(self.points).label + 1, self.weights, assigner.k + 1)[1:]
        return sizes / float(self.weights.sum())

    def doubt(self, share: float) -> float:
        """How far chance may take a share of these rows from that of the rows which they were drawn from."""
        return float(SURE * np.sqrt(share * (1 - share) * np.sum(self.weights**2)) / self.weights.sum())

    def limited(self, assigner: Assigner, share: float | None, among: Array | None = None) -> Assigner | None:
        """With each cluster at this share of all the weight or more. `among` marks the rows that it divides."""
        if not share or not isinstance(assigner, CentreAssigner):
            return assigner
        rows = slice(None) if among is None else among
        part = float(self.weights[rows].sum() / self.weights.sum())
        if share * assigner.k > part + 1e-9:
            return None
        # With room to spare, so that the limit holds beyond the sample too.
        aim = min((share + self.is_sample * self.doubt(share)) / part, 1 / assigner.k)
        return with_offsets(assigner, self.points[rows], aim, self.weights[rows])
