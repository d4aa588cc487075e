"""Every distance is a linear map of the axes followed by one of a few base metrics."""

from typing import TYPE_CHECKING, Literal

import numpy as np

from segmentry.common.arrays import Array, Listed
from segmentry.common.records import Record
from segmentry.config.clustering import EUCLIDEAN_KINDS, DistanceName

if TYPE_CHECKING:
    from segmentry.cluster.pairwise import Targets

Metric = Literal[
    "euclidean", "sqeuclidean", "cityblock", "chebyshev", "minkowski", "cosine", "hamming", "jaccard"
]
_METRICS: dict[DistanceName, Metric] = {
    "euclidean": "euclidean",
    "sqeuclidean": "sqeuclidean",
    "manhattan": "cityblock",
    "chebyshev": "chebyshev",
    "minkowski": "minkowski",
    "wminkowski": "minkowski",
    "seuclidean": "euclidean",
    "mahalanobis": "euclidean",
    "cosine": "cosine",
    "hamming": "hamming",
    "jaccard": "jaccard",
}


class Distance(Record):
    name: DistanceName = "euclidean"
    p: float = 2
    matrix: Listed | None = None  # `points @ matrix`, or a factor per axis

    @property
    def metric(self) -> Metric:
        return _METRICS[self.name]

    @property
    def is_euclidean(self) -> bool:
        """Whether the mean of the prepared points is their best centre."""
        return self.name in EUCLIDEAN_KINDS

    def prepare(self, points: Array) -> Array:
        points = np.asarray(points, dtype=np.float64)
        return points if self.matrix is None else apply_map(points, self.matrix)

    def targets(self, prepared: Array) -> "Targets":
        """Prepared points, ready for `.distances(prepared_rows)`."""
        from segmentry.cluster.pairwise import Targets  # Numba loads only once it is needed

        return Targets(prepared, self.metric, self.p)

    def between(self, rows: Array, others: Array) -> Array:
        """The matrix of distances between prepared points. Fastest with the longer list second."""
        return self.targets(others).distances(rows)


def apply_map(points: Array, matrix: Array) -> Array:
    if matrix.ndim == 1:
        scaled: Array = points * matrix
        return scaled
    from segmentry.cluster.pairwise import product

    return product(matrix.T, points.T).T
