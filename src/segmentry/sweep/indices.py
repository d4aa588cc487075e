"""The indices that need only cluster means. Noise counts as one more cluster."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from segmentry.common.arrays import Array
from segmentry.sweep.evidence import Evidence


class Scatter(NamedTuple):
    """The clusters that have rows."""

    sizes: Array
    means: Array
    within: float
    radii: Array  # the mean distance of each one's rows from its mean

    @property
    def between(self) -> float:
        if len(self.sizes) < 2:
            return 0.0
        offsets = self.means - np.average(self.means, axis=0, weights=self.sizes)
        return float(np.sum(self.sizes[:, None] * offsets**2))

    @property
    def explained(self) -> float:
        """The share of the variance that lies between the clusters."""
        return self.between / (self.between + self.within or 1)


def measure_scatter(points: Array, labels: Array) -> Scatter:
    """Of the leading rows, as many as have labels. Fastest on points in column order."""
    slots = labels.astype(np.intp) + 1
    sizes = np.bincount(slots)
    means, squared = np.empty((len(sizes), points.shape[1])), np.zeros(len(slots))
    for axis, values in enumerate(points[: len(slots)].T):
        means[:, axis] = mean = np.bincount(slots, values) / np.maximum(sizes, 1)
        offsets = mean.take(slots)
        offsets -= values
        squared += np.square(offsets, out=offsets)
    used, radii = sizes > 0, np.bincount(slots, np.sqrt(squared)) / np.maximum(sizes, 1)
    return Scatter(sizes[used], means[used], float(squared.sum()), radii[used])


def separation_indices(scatter: Scatter) -> tuple[float | None, float | None]:
    """Calinski and Harabasz's index and Davies and Bouldin's. scikit-learn would pass over the rows again."""
    k, rows = len(scatter.sizes), int(scatter.sizes.sum())
    if not 1 < k < rows:
        return None, None
    apart = np.array([np.linalg.norm(scatter.means - mean, axis=1) for mean in scatter.means])
    likeness = np.add.outer(scatter.radii, scatter.radii) / np.where(apart > 0, apart, np.inf)
    ratio = scatter.between * (rows - k) / (scatter.within * (k - 1)) if scatter.within else None
    return ratio, float(likeness.max(axis=1).mean())


def gap_statistic_choice(evidence: Sequence[Evidence]) -> int:
    """Tibshirani's choice: the first k whose gap is within one error of the next one's."""
    statistics = [(row.k, row.gap, row.gap_error or 0) for row in evidence if row.gap is not None]
    return next(
        (k for (k, gap, _), (_, later, error) in pairwise(statistics) if gap >= later - error),
        statistics[-1][0],
    )
