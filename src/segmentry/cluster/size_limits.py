"""A least share for every cluster, met by offsets on the centres, so that each row is still placed on its own.

An offset is the price of a size constraint (its Lagrange multiplier). The smallest offsets that meet the limit
move the rows that it costs least to move.
"""

import math

import numpy as np

from segmentry.cluster.assigner import CentreAssigner
from segmentry.common.arrays import Array

SETTLING_ROWS = 5_000  # the leading rows on which centres move; the offsets are then set on all
SETTLING_STEPS, SETTLED = 25, 1e-3  # the relative fall in squared distances at which centres stop moving
# Rounds over the clusters. Only a limit that leaves almost no slack, or that equal rows forbid, takes many.
ROUGH_ROUNDS, MOST_ROUNDS = 12, 400
SPARE = 0.002  # of the limit: a cluster bids for this much more, or neighbours would trade rows for long
APART = 1e-9  # rows whose costs differ by less, relatively, could fall on either side of a border in SQL


def most_clusters(share: float) -> int:
    return math.floor(1 / share + APART)


def with_offsets(
    assigner: CentreAssigner, points: Array, share: float, weights: Array | None = None
) -> CentreAssigner | None:
    """The same centres, each with at least this share of the weight. None where equal rows forbid that."""
    weights = np.ones(len(points)) if weights is None else weights
    need = _needed(share, weights, assigner.k)
    if np.bincount(assigner.assign(points).label, weights, assigner.k).min() >= need:
        return assigner
    own = np.zeros(assigner.k) if assigner.offsets is None else assigner.offsets
    costs = assigner.costs(assigner.distance.prepare(points)) + own[:, None]
    bonuses, met = _bonuses(costs, weights, need, MOST_ROUNDS)
    return assigner.replace(offsets=own - bonuses - (own - bonuses).min()) if met else None


def with_moved_centres(assigner: CentreAssigner, points: Array, share: float) -> CentreAssigner | None:
    """k-means under the limit. A small cluster either grows, or gives up its centre to halve a wide one."""
    labels = assigner.assign(points).label
    small = np.bincount(labels, minlength=assigner.k) < _needed(share, np.ones(len(points)), assigner.k)
    if not small.any():
        return assigner
    prepared = assigner.distance.prepare(points[:SETTLING_ROWS])
    starts = [assigner, _spent_elsewhere(assigner.replace(centres=assigner.centres[~small]), prepared, small)]
    settled = sorted((_settled(start, prepared, share) for start in starts), key=lambda found: found[0])
    return next(filter(None, (with_offsets(found, points, share) for _, found in settled)), None)


def settled_within(start: CentreAssigner, points: Array, share: float) -> CentreAssigner | None:
    """The centres that these lead to under the limit."""
    _, settled = _settled(start, start.distance.prepare(points[:SETTLING_ROWS]), share)
    return with_offsets(settled, points, share)


def _needed(share: float, weights: Array, k: int) -> float:
    """Where the limit asks for equal clusters that the rows do not divide into, one may be a mean row short."""
    total, row = float(weights.sum()), float(weights.max())
    need = share * total * (1 - APART)
    if (weights == row).all():
        return min(math.ceil(need / row), len(weights) // k) * row * (1 - APART) if share * k <= 1 else need
    return min(need, max(total / k, need) - float(weights.mean()))


def _bonuses(costs: Array, weights: Array, need: float, rounds: int) -> tuple[Array, bool]:
    """Each cluster that is short bids just enough for the rows that it needs. Overwrites `costs`."""
    k, bonuses, labels = len(costs), np.zeros(len(costs)), costs.argmin(axis=0)
    best, step = costs.min(axis=0), APART * max(float(np.median(np.abs(costs))), 1e-12)
    spare = min(SPARE * need, max(float(weights.sum()) / k - need, 0) / 2) // weights.mean() * weights.mean()
    lightest = weights[weights > 0].min()
    for _ in range(rounds * k):
        sizes = np.bincount(labels, weights, k)
        if sizes[short := int(sizes.argmin())] >= need:
            return bonuses, True
        prices, wanted = np.where(labels == short, np.inf, costs[short] - best), need + spare - sizes[short]
        cheapest = np.argpartition(prices, most := min(int(wanted / lightest), len(prices) - 1))[: most + 1]
        cheapest = cheapest[np.argsort(prices[cheapest])]
        last = prices[cheapest[min(int(weights[cheapest].cumsum().searchsorted(wanted)), most)]]
        bought = prices <= last + step
        if (following := np.where(bought, np.inf, prices).min()) == np.inf:
            break
        bonus = (prices[bought].max() + following) / 2
        bonuses[short] += bonus
        costs[short] -= bonus
        labels[bought], best = short, np.minimum(best, costs[short])
    return bonuses, False


def _settled(start: CentreAssigner, prepared: Array, share: float) -> tuple[float, CentreAssigner]:
    """The sum of squared distances, and the centres."""
    found, ones, cost = start.replace(offsets=None), np.ones(len(prepared)), np.inf
    for _ in range(SETTLING_STEPS):
        costs = found.costs(prepared)
        bonuses, _ = _bonuses(costs.copy(), ones, _needed(share, ones, found.k), ROUGH_ROUNDS)
        labels = (costs - bonuses[:, None]).argmin(axis=0)
        before, cost = cost, float(costs[labels, np.arange(len(labels))].sum())
        members = labels == np.arange(found.k)[:, None]
        if cost > before * (1 - SETTLED) or not members.any(axis=1).all():
            break
        found = found.replace(centres=members @ prepared / members.sum(axis=1, keepdims=True))
    return cost, found


def _spent_elsewhere(kept: CentreAssigner, prepared: Array, small: Array) -> CentreAssigner:
    """For each centre that was given up, the widest cluster is halved along its longest axis."""
    for _ in range(small.sum()):
        costs = kept.costs(prepared)
        labels = costs.argmin(axis=0)
        widest = int(np.bincount(labels, costs.min(axis=0)).argmax())
        rows = prepared[labels == widest]
        spreads, axes = np.linalg.eigh(np.atleast_2d(np.cov(rows, rowvar=False, ddof=0)))
        halves = rows.mean(axis=0) + np.outer([-1, 1], axes[:, -1] * np.sqrt(max(spreads[-1], 0)))
        kept = kept.replace(centres=np.vstack([np.delete(kept.centres, widest, axis=0), halves]))
    return kept
