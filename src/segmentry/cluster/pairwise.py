"""Distances between prepared points, under each base metric."""

import numpy as np

from segmentry.cluster import distance_kernels as kernels
from segmentry.common.arrays import Array


def unit_rows(points: Array) -> Array:
    """Rows of length 1. A zero vector stays zero, so its cosine distance from everything is 1."""
    squared = np.zeros(len(points))
    for values in points.T:
        squared += values * values
    scaled: Array = points / np.sqrt(np.where(squared > 0, squared, 1))[:, None]
    return scaled


def product(left: Array, right: Array) -> Array:
    """`left @ right`. BLAS rounds an entry differently according to the shape of its batch; this does not."""
    return _fold(_dense(left), _dense(right), kernels.PRODUCTS)


class Targets:
    """Points laid out once, to be measured from many blocks of rows."""

    def __init__(self, points: Array, metric: str, p: float = 2) -> None:
        if metric == "minkowski":
            metric = {1.0: "cityblock", 2.0: "euclidean"}.get(p, metric)
        self._metric, self._p = metric, float(p)
        self._columns = _dense(self._encode(points).T)

    def distances(self, rows: Array) -> Array:
        """A line per row and a column per target."""
        rows, columns = _dense(self._encode(rows)), self._columns
        match self._metric:
            case "euclidean" | "sqeuclidean":
                block = np.empty((len(rows), columns.shape[1]))
                kernels.squares(rows, columns, self._metric == "euclidean", block)
            case "cityblock":
                block = _fold(rows, columns, kernels.ABSOLUTE)
            case "chebyshev":
                block = _fold(rows, columns, kernels.LARGEST)
            case "minkowski":
                term = kernels.CUBES if self._p == 3 else kernels.POWERS
                block = _fold(rows, columns, term, self._p) ** (1 / self._p)
            case "cosine":
                block = np.maximum(1 - _fold(rows, columns, kernels.PRODUCTS), 0)
            case "hamming":
                block = _fold(rows, columns, kernels.MISMATCHES) / len(columns)
            case _:
                shared = _fold(rows, columns, kernels.PRODUCTS)
                either = rows.sum(axis=1)[:, None] + columns.sum(axis=0) - shared
                block = (either - shared) / np.maximum(either, 1)
        return block

    def _encode(self, points: Array) -> Array:
        if self._metric == "cosine":
            return unit_rows(points)
        return points != 0 if self._metric == "jaccard" else points


def _dense(array: Array) -> Array:
    # One array type means one compiled signature; Numba counts read-only as another type.
    return np.require(array, np.float64, ["C", "W"])


def _fold(rows: Array, columns: Array, term: int, power: float = 1.0) -> Array:
    block = np.zeros((len(rows), columns.shape[1]))
    kernels.fold(rows, columns, term, power, block)
    return block
