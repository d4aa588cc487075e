"""Centre-based clustering under distances that the mean does not suit."""

from collections.abc import Sequence

import numpy as np

from segmentry.cluster.distances import Distance
from segmentry.cluster.pairwise import unit_rows
from segmentry.cluster.starts import first_centres
from segmentry.common.arrays import Array
from segmentry.common.threads import map_threads
from segmentry.config.clustering import FitSettings

CENTRE_ROWS = 5_000
MEDOID_CANDIDATES = 60
STARTS = 6
TOLERANCE = 1e-4


def centre_of(members: Array, distance: Distance) -> Array:
    """The point with the least total distance to the members."""
    centre: Array
    match distance.metric:
        case "cityblock":
            centre = np.median(members, axis=0)
        case "cosine":
            centre = unit_rows(unit_rows(members).mean(axis=0, keepdims=True))[0]
        case "hamming":
            counted = (np.unique(values, return_counts=True) for values in members.T)
            centre = np.array([values[counts.argmax()] for values, counts in counted])
        case _:
            # The medoid is among the rows nearest the mean, or so close to one that it makes no odds.
            squared = ((members - members.mean(axis=0)) ** 2).sum(axis=1)
            near = members[np.argsort(squared, kind="stable")[:MEDOID_CANDIDATES]]
            centre = near[distance.between(near, members).sum(axis=1).argmin()]
    return centre


def centre_sweep(
    points: Array, ks: Sequence[int], distance: Distance, fit: FitSettings, seed: int, threads: int
) -> list[Array]:
    """The centres for each k that the distinct rows allow."""
    points = points[:CENTRE_ROWS]
    targets = distance.targets(points)

    def descend(centres: Array) -> tuple[float, Array]:
        cost = np.inf
        for step in range(fit.max_iter + 1):
            distances = targets.distances(centres)
            labels, nearest = distances.argmin(axis=0), distances.min(axis=0)
            empty = np.bincount(labels, minlength=len(centres)) == 0
            previous, cost = cost if step > 1 else np.inf, np.inf if empty.any() else nearest.sum()
            if (
                previous <= cost * (1 + TOLERANCE) < np.inf
                or step == fit.max_iter
                or (step and not nearest.any())
            ):
                break
            strays = iter(points[np.argsort(-nearest, kind="stable")] if empty.any() else ())
            centres = np.array(
                [
                    next(strays) if bare else centre_of(points[labels == c], distance)
                    for c, bare in enumerate(empty)
                ]
            )
        return cost, centres

    def solve(k: int) -> tuple[float, Array]:
        rng = np.random.default_rng([seed, k])
        starts = (fit.starts or STARTS) if k > 1 else 1
        trials = [descend(first_centres(points, k, fit.init, distance, rng)) for _ in range(starts)]
        return min(trials, key=lambda trial: trial[0])

    return [centres for cost, centres in map_threads(solve, ks, threads) if np.isfinite(cost)]
