"""The clusters in force, carried into a new drop and left to settle there.

This is the only place where tracking runs a clustering method itself.
"""

from collections.abc import Sequence

import numpy as np

from segmentry.cluster.assigner import Assigner, CentreAssigner, MixtureAssigner
from segmentry.cluster.centres import CENTRE_ROWS, centre_of
from segmentry.cluster.distances import Distance
from segmentry.cluster.kmeans_kernels import converge
from segmentry.cluster.latent_classes import settle_classes
from segmentry.cluster.methods import within_limit
from segmentry.cluster.mixture import settle_mixture
from segmentry.cluster.questions import Question
from segmentry.cluster.size_limits import settled_within
from segmentry.cluster.tied import settle_tied
from segmentry.common.arrays import Array
from segmentry.config.methods import METHODS, Method


def carry(
    method: Method,
    like: Assigner,
    distance: Distance,
    points: Array,
    start: Array,
    max_iter: int,
    questions: Sequence[Question] = (),
    share: float | None = None,
) -> Assigner | None:
    """An assigner of the same kind, iterated from the clusters in `start`, where -1 marks a row in none.

    None for a model made of exemplars: a tree or a density has no starting point. None too where the clusters
    cannot each hold `share` of the rows.
    """
    prepared = distance.prepare(points)
    groups = [prepared[start == cluster] for cluster in np.unique(start[start >= 0])]
    if isinstance(like, MixtureAssigner):
        return settle_mixture(prepared, groups, distance).assigner
    if not isinstance(like, CentreAssigner):
        return None
    if METHODS[method].reads_answers:
        return within_limit(method, settle_classes(points, questions, start).assigner, points, share)
    if METHODS[method].learns_distance:
        return within_limit(method, settle_tied(points, start), points, share)
    if not distance.is_euclidean:
        centres = _settled_centres(distance, prepared[:CENTRE_ROWS], groups, max_iter)
    elif share:
        # The limit holds while the centres move, or they would first run off to a group that is too small.
        means = np.array([group.mean(axis=0) for group in groups])
        return settled_within(CentreAssigner(distance=distance, centres=means), points, share)
    else:
        centres = _settled_means(np.require(prepared, np.float64, ["C", "W"]), groups, max_iter)
    return CentreAssigner(distance=distance, centres=centres)


def misfit(method: Method, assigner: Assigner, points: Array, questions: Sequence[Question] = ()) -> float:
    """What the method makes small, on a scale where a ratio of two means what it does for squared distances."""
    assigned = assigner.assign(points)
    if isinstance(assigner, MixtureAssigner):
        surprise = assigned.remoteness**2 / 2 - assigner.offsets[assigned.label]
        return float(np.exp(2 * surprise.mean() / points.shape[1]))
    if METHODS[method].reads_answers:
        likelihood = settle_classes(points, questions, assigned.label).likelihood
        return float(np.exp(-2 * likelihood / (len(questions) or points.shape[1])))
    if METHODS[method].learns_distance and isinstance(assigner, CentreAssigner):
        shares = np.bincount(assigned.label) / len(points)
        scale = np.linalg.slogdet(assigner.distance.prepare(np.eye(points.shape[1])))[1]
        surprise = assigned.remoteness**2 / 2 - np.log(shares[assigned.label]) - scale
        return float(np.exp(2 * surprise.mean() / points.shape[1]))
    return float(np.mean(assigned.remoteness ** (2 if assigner.distance.metric == "euclidean" else 1)))


def _settled_means(points: Array, groups: list[Array], max_iter: int) -> Array:
    centres, (rows, axes) = np.array([group.mean(axis=0) for group in groups]), points.shape
    labels, sums = np.full(rows, -1, np.int32), np.zeros((len(groups), axes + 1))
    converge(points, centres, labels, sums, np.zeros(rows), np.zeros(len(groups)), max_iter)
    return centres


def _settled_centres(distance: Distance, points: Array, groups: list[Array], max_iter: int) -> Array:
    centres = np.array([centre_of(group[:CENTRE_ROWS], distance) for group in groups])
    targets, cost = distance.targets(points), np.inf
    for _ in range(max_iter):
        distances = targets.distances(centres)
        labels, previous, cost = distances.argmin(axis=0), cost, distances.min(axis=0).sum()
        if cost >= previous or len(np.unique(labels)) < len(centres):
            break
        centres = np.array([centre_of(points[labels == cluster], distance) for cluster in range(len(centres))])
    return centres
