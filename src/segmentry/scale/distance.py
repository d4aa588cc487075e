"""The distance that the settings name, fitted to the scaled rows."""

import numpy as np

from segmentry.cluster.distances import Distance
from segmentry.common.arrays import Array
from segmentry.common.errors import SegmentryError
from segmentry.config.clustering import FitSettings
from segmentry.scale.space import Space

MAX_HAMMING_VALUES = 30
MAX_POWER = 20


def learn_distance(space: Space, fit: FitSettings) -> Distance:
    _refuse_senseless(space, fit)
    points, weights = space.points, np.asarray(space.weights, dtype=np.float64)
    matrix = None
    if fit.distance == "wminkowski":
        # The axes carry w, and w|x|^p is |w^(1/p) x|^p.
        matrix = weights ** (1 / fit.p - 1)
    elif fit.distance == "seuclidean":
        # Standardising would cancel the user's weights, so they go back on afterwards.
        matrix = _inverse_spread(points) * (weights if space.components is None else 1)
    elif fit.distance == "mahalanobis":
        matrix = _whitening(points)
    return Distance(name=fit.distance, p=fit.p if "minkowski" in fit.distance else 2, matrix=matrix)


def _inverse_spread(points: Array) -> Array:
    """1 / standard deviation; 0 for a constant axis."""
    varies = np.ptp(points, axis=0) > 0
    inverse = np.zeros(points.shape[1])
    if varies.any():
        inverse[varies] = 1 / points.std(axis=0, ddof=1)[varies]
    return inverse


def _whitening(points: Array) -> Array:
    """Directions without variance, such as the sum of a category's levels, are left out."""
    inverse = _inverse_spread(points)
    if not inverse.any():
        return inverse
    standard = (points - points.mean(axis=0)) * inverse
    variances, directions = np.linalg.eigh(standard.T @ standard / (len(points) - 1))
    kept = variances > 1e-10 * variances[-1]
    matrix: Array = inverse[:, None] * directions[:, kept] / np.sqrt(variances[kept])
    return matrix


def _refuse_senseless(space: Space, fit: FitSettings) -> None:
    name = fit.distance
    if name in ("mahalanobis", "hamming", "jaccard") and any(weight != 1 for weight in space.weights):
        raise SegmentryError(
            f"The {name} distance ignores a column's scale, so columns.weights would do nothing. "
            "Remove the weights, or choose another distance."
        )
    if name == "wminkowski" and space.components is not None:
        raise SegmentryError(
            "wminkowski weighs columns, and principal components mix them. Use minkowski, or remove scale.pca."
        )
    if "minkowski" in name and fit.p > MAX_POWER:
        raise SegmentryError(f"fit.p is {fit.p:g}, and powers above {MAX_POWER} overflow. Use chebyshev.")
    if name == "cosine" and space.points.shape[1] < 2:
        raise SegmentryError("The cosine distance compares directions, which needs at least two features.")
    if name not in ("hamming", "jaccard"):
        return
    for axis in np.flatnonzero(space.is_number):
        column, values = space.sources[axis], np.unique(space.axes[:, axis])
        if name == "jaccard" and (len(values) > 2 or values[0] != 0):
            raise SegmentryError(
                f"The jaccard distance compares what is present or absent, and '{column}' is a number. "
                "Make it a category in columns.types, leave it out, or choose another distance."
            )
        if len(values) > MAX_HAMMING_VALUES:
            raise SegmentryError(
                f"The hamming distance counts exact matches, and '{column}' is a number with "
                f"{len(values):,} different values. Leave it out, or choose another distance."
            )
