"""Gaussian mixtures whose groups share one covariance: a nearest-centre rule after a linear map.

scikit-learn's mixture factorises the covariance at every step. Here the rows are whitened once, so that the
covariance is the identity less the scatter of the k means, and a step needs only k-by-k matrices.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from segmentry.cluster.assigner import CentreAssigner
from segmentry.cluster.distances import Distance
from segmentry.cluster.kmeans import kmeans_sweep
from segmentry.common.arrays import Array

TIED_ROWS = 3_000  # a group with 2% of the rows still has 60
# Beyond the largest k or the default limit, so that a small group starts with a piece of its own.
SPARE_PIECES = 4
VARIANCE_FLOOR = 0.002  # of the mean variance: a column that is a sum of others has none of its own
ROUGH, FINE = 1e-3, 1e-4  # the gain in a row's log likelihood at which the search, and the last fit, stop
MOST_STEPS = 50  # groups that take longer to settle overlap too much to matter


class _Mixture(NamedTuple):
    likelihood: float  # per row, up to a constant
    shares: Array
    means: Array  # whitened
    members: Array  # per group and row, the probability


class _Whitened:
    """The leading rows, with uncorrelated axes of unit variance, an axis to a line."""

    def __init__(self, points: Array) -> None:
        self.points = points = points[:TIED_ROWS]
        self.middle = points.mean(axis=0)
        total = np.atleast_2d(np.cov(points, rowvar=False, ddof=0)) + np.diag(_least_variance(points))
        self.whitener = np.linalg.inv(np.linalg.cholesky(total)).T
        self.rows = np.ascontiguousarray(((points - self.middle) @ self.whitener).T, np.float32)

    def assigner(self, members: Array) -> CentreAssigner:
        _, shares, means, _ = _fit(self.rows, members, FINE)
        within = np.eye(len(self.middle)) - means.T * shares @ means
        rounding = np.linalg.inv(np.linalg.cholesky(within)).T
        return CentreAssigner(
            distance=Distance(name="mahalanobis", matrix=self.whitener @ rounding),
            centres=(self.middle @ self.whitener + means) @ rounding,
            offsets=2 * np.log(shares.max() / shares),
        )


def tied_sweep(points: Array, ks: Sequence[int], seed: int) -> list[CentreAssigner]:
    """Each k starts from k-means, and from the best mixture for k + 1 with two of its groups joined.

    The second way begins with many small pieces, which show the shape of groups that k-means cuts across.
    """
    white = _Whitened(points)
    most = min(max(*ks, 10) + SPARE_PIECES, len(np.unique(white.rows[-1])))
    cuts = kmeans_sweep(white.points, [most, *(k for k in ks if k < most)], seed=seed, starts=3)
    starts = {len(cut.centres): _memberships(cut.labels) for cut in cuts}
    best: dict[int, _Mixture] = {}
    for k in range(max(starts, default=0), min(ks) - 1, -1):
        tried = ([starts[k]] if k in starts else []) + ([_joined(best[k + 1])] if k + 1 in best else [])
        best[k] = max((_fit(white.rows, start, ROUGH) for start in tried), key=lambda found: found.likelihood)
    return [white.assigner(best[k].members) for k in sorted(ks) if k in best]


def settle_tied(points: Array, start: Array) -> CentreAssigner:
    """The mixture that these clusters lead to. -1 marks a row in none."""
    placed = np.flatnonzero(start >= 0)
    # Evenly spread, since these rows may come in a file's order; and one row of each cluster for sure.
    spread = placed[np.linspace(0, len(placed) - 1, min(len(placed), TIED_ROWS)).astype(int)]
    rows = np.r_[placed[np.unique(start[placed], return_index=True)[1]], spread][:TIED_ROWS]
    return _Whitened(points[rows]).assigner(_memberships(start[rows]))


def _memberships(labels: Array) -> Array:
    members: Array = (labels == np.unique(labels)[:, None]).astype(np.float32)
    return members


def _least_variance(points: Array) -> Array:
    """Per axis, a variance that no group can go below.

    Equal values count as spread halfway to the next value. Otherwise the likeliest mixture would be a split
    on a yes/no column, within which that column does not vary at all.
    """
    rows, axes = points.shape
    spread = np.zeros(axes)
    for axis, column in enumerate(points.T):
        values, counts = np.unique(column, return_counts=True)
        steps = np.diff(values) if len(values) > 1 else np.zeros(0)
        nearest = np.minimum(np.r_[steps[:1], steps], np.r_[steps, steps[-1:]])
        spread[axis] = np.sum((counts - 1) * (nearest / 2) ** 2) / rows
    # With few rows per axis, some directions are narrow by chance.
    least: Array = spread + points.var(axis=0).mean() * (VARIANCE_FLOOR + (axes / rows) ** 2) + 1e-12
    return least


def _fit(white: Array, members: Array, tolerance: float) -> _Mixture:
    """Expectation-maximisation."""
    before = -np.inf
    for _ in range(MOST_STEPS):
        sizes = members.sum(axis=1, dtype=np.float64) + 1e-9
        shares, means = sizes / white.shape[1], members @ white.T / sizes[:, None]
        within = np.eye(len(means)) - means @ means.T * shares
        slopes = np.linalg.solve(within, means)  # the means times the inverse covariance
        lengths = (slopes * means).sum(axis=1) / 2
        scores = slopes.astype(np.float32) @ white + (np.log(shares) - lengths).astype(np.float32)[:, None]
        top = scores.max(axis=0)
        members = np.exp(np.maximum(scores - top, -30))  # smaller numbers are slow in float32
        total = members.sum(axis=0)
        members /= total
        volume = np.linalg.slogdet(within)[1] / 2
        likelihood = float((top + np.log(total)).mean(dtype=np.float64) - volume - shares @ lengths)
        if likelihood - before < tolerance:
            break
        before = likelihood
    return _Mixture(likelihood, shares, means, members)


def _joined(mixture: _Mixture) -> Array:
    """The memberships after joining the two groups that lose the least likelihood by it."""
    _, shares, means, members = mixture
    products = means @ means.T
    products = np.linalg.solve(np.eye(len(means)) - products * shares, products)
    first, second = np.triu_indices(len(means), 1)
    apart = np.maximum(products[first, first] + products[second, second] - 2 * products[first, second], 0)
    a, b = shares[first], shares[second]
    widening = np.log1p(apart * a * b / (a + b)) / 2
    # One label in place of two saves their entropy, but for the rows that were in doubt between them.
    doubt = 4 * np.log(2) * (members @ members.T)[first, second] / members.shape[1]
    pair = np.argmin(widening + xlogy(a, a / (a + b)) + xlogy(b, b / (a + b)) + doubt)
    joined = np.delete(members, second[pair], axis=0)
    joined[first[pair]] += members[second[pair]]
    return joined
