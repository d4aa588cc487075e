"""Gaussian mixtures, started from k-means."""

import warnings
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from segmentry.cluster.assigner import MixtureAssigner
from segmentry.cluster.distances import Distance
from segmentry.cluster.kmeans import kmeans_sweep
from segmentry.common.arrays import Array

MIXTURE_ROWS = 4_000
FULL_COVARIANCE_AXES = 40
# Of the mean variance. Without it, a component collapses onto a spike or a one-hot level.
VARIANCE_FLOOR = 0.002
STARTS = 4  # of k-means; a caller who asks for fewer is in a hurry


class Mixture(NamedTuple):
    assigner: MixtureAssigner
    likelihood: float  # the logarithm, per row


def mixture_sweep(
    points: Array, ks: Sequence[int], distance: Distance, seed: int, starts: int | None
) -> list[MixtureAssigner]:
    points = points[:MIXTURE_ROWS]
    spaces = [points]
    if points.shape[1] <= FULL_COVARIANCE_AXES and (starts is None or starts >= STARTS):
        # Long parallel clusters trap a plain k-means start, and fall apart once the axes are decorrelated.
        rotated = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
        spaces.append(rotated.U[:, 1e-6 * rotated.S[0] < rotated.S])
    by_k = defaultdict(list)
    for space in spaces:
        for centres, labels, _ in kmeans_sweep(space, ks, seed=seed, starts=STARTS):
            groups = [points[labels == cluster] for cluster in range(len(centres))]
            by_k[len(groups)].append(settle_mixture(points, groups, distance))
    return [max(by_k[k], key=lambda found: found.likelihood).assigner for k in sorted(by_k)]


def settle_mixture(points: Array, groups: list[Array], distance: Distance) -> Mixture:
    """The mixture of the points that these groups of them lead to."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.mixture import GaussianMixture

    points, axes = points[:MIXTURE_ROWS], points.shape[1]
    full, floor = axes <= FULL_COVARIANCE_AXES, VARIANCE_FLOOR * points.var(axis=0).mean() or 1e-6
    if full:
        precisions = [np.linalg.inv(np.cov(group.T, bias=True) + floor * np.eye(axes)) for group in groups]
    else:
        precisions = [1 / (group.var(axis=0) + floor) for group in groups]
    sizes = np.array([len(group) for group in groups])
    mixture = GaussianMixture(
        len(groups),
        covariance_type="full" if full else "diag",
        reg_covar=floor,
        tol=1e-3 * axes,
        init_params="random_from_data",  # the cheapest start, which the three below replace
        weights_init=sizes / sizes.sum(),
        means_init=[group.mean(axis=0) for group in groups],
        precisions_init=precisions,
        random_state=0,
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        whiteners = mixture.fit(points).precisions_cholesky_
    diagonals = np.diagonal(whiteners, axis1=1, axis2=2) if full else whiteners
    offsets = np.log(mixture.weights_) + np.log(diagonals).sum(axis=1)
    assigner = MixtureAssigner(distance=distance, means=mixture.means_, whiteners=whiteners, offsets=offsets)
    return Mixture(assigner, mixture.lower_bound_)
