"""Gaussian mixtures, started from k-means."""

import warnings
from collections.abc import Sequence

import numpy as np

from segmentry.cluster.assigner import MixtureAssigner
from segmentry.cluster.distances import Distance
from segmentry.cluster.kmeans import kmeans_sweep
from segmentry.common.arrays import Array

MIXTURE_ROWS = 4_000
FULL_COVARIANCE_AXES = 40
# Of the mean variance. Without it, a component collapses onto a spike or a one-hot level.
VARIANCE_FLOOR = 0.002


def mixture_sweep(
    points: Array, ks: Sequence[int], distance: Distance, seed: int, starts: int | None
) -> list[MixtureAssigner]:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.mixture import GaussianMixture

    points = points[:MIXTURE_ROWS]
    full = points.shape[1] <= FULL_COVARIANCE_AXES
    settings = {
        "covariance_type": "full" if full else "diag",
        "reg_covar": VARIANCE_FLOOR * points.var(axis=0).mean() or 1e-6,
        "tol": 1e-3 * points.shape[1],
        "random_state": seed,
    }
    # Long parallel clusters trap a plain k-means start, and fall apart once the axes are decorrelated.
    rotated = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
    whitened = rotated.U[:, 1e-6 * rotated.S[0] < rotated.S]
    spaces = [points, whitened] if full and (starts or 4) > 3 else [points]
    partitions = [found for space in spaces for found in kmeans_sweep(space, ks, seed=seed, starts=4)]
    best: dict[int, tuple[float, MixtureAssigner]] = {}
    for centres, labels, _ in partitions:
        groups = [points[labels == cluster] for cluster in range(len(centres))]
        offsets = [group - group.mean(axis=0) for group in groups]
        floor = settings["reg_covar"]
        mixture = GaussianMixture(
            len(groups),
            init_params="random_from_data",
            weights_init=np.bincount(labels) / len(labels),
            means_init=[group.mean(axis=0) for group in groups],
            precisions_init=[
                np.linalg.inv(x.T @ x / len(x) + floor * np.eye(x.shape[1])) if full else 1 / (x.var(0) + floor)
                for x in offsets
            ],
            **settings,
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            mixture.fit(points)
        whiteners = mixture.precisions_cholesky_
        diagonals = np.diagonal(whiteners, axis1=1, axis2=2) if full else whiteners
        if mixture.lower_bound_ > best.get(len(groups), (-np.inf,))[0]:
            best[len(groups)] = (
                mixture.lower_bound_,
                MixtureAssigner(
                    distance=distance,
                    means=mixture.means_,
                    whiteners=whiteners,
                    offsets=np.log(mixture.weights_) + np.log(diagonals).sum(axis=1),
                ),
            )
    return [best[k][1] for k in sorted(best)]
