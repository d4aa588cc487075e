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
    radii: Array  # the mean distance from the cluster's mean
    within: float

    @property
    def between(self) -> float:
        if len(self.sizes) < 2:
            return 0.0
        offsets = self.means - np.average(self.means, axis=0, weights=self.sizes)
        return float(np.sum(self.sizes[:, None] * offsets**2))

    @property
    def calinski_harabasz(self) -> float | None:
        k, rows = len(self.sizes), int(self.sizes.sum())
        return self.between / (k - 1) / (self.within / (rows - k)) if 1 < k < rows and self.within else None

    @property
    def davies_bouldin(self) -> float | None:
        if len(self.sizes) < 2:
            return None
        apart = np.array([np.linalg.norm(self.means - mean, axis=1) for mean in self.means])
        apart[apart == 0] = np.inf
        return float(((self.radii[:, None] + self.radii) / apart).max(axis=1).mean())


def measure_scatter(points: Array, labels: Array) -> Scatter:
    """Of the leading rows, as many as have labels. Fastest on points in column order."""
    slots = labels.astype(np.intp) + 1
    sizes = np.bincount(slots)
    means, squared = np.empty((len(sizes), points.shape[1])), np.zeros(len(slots))
    for axis, values in enumerate(points[: len(slots)].T):
        means[:, axis] = mean = np.bincount(slots, values) / np.maximum(sizes, 1)
        squared += (values - mean[slots]) ** 2
    used = sizes > 0
    radii = np.bincount(slots, np.sqrt(squared))[used] / sizes[used]
    return Scatter(sizes[used], means[used], radii, float(squared.sum()))


def elbow(evidence: Sequence[Evidence]) -> int:
    """The k whose root sum of squares lies farthest below the line between the first and the last."""
    ks, sse = np.array([row.k for row in evidence]), np.sqrt([row.sse for row in evidence])
    return int(ks[np.argmax(np.interp(ks, ks[[0, -1]], sse[[0, -1]]) - sse)])


def gap_statistic_choice(evidence: Sequence[Evidence]) -> int:
    """Tibshirani's rule: the first k whose gap is within one error of the next one's."""
    statistics = [(row.k, row.gap, row.gap_error or 0) for row in evidence if row.gap is not None]
    return next(
        (k for (k, gap, _), (_, later, error) in pairwise(statistics) if gap >= later - error),
        statistics[-1][0],
    )
