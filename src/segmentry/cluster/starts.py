"""Ways to choose the first centres, under any distance."""

import numpy as np
from numpy.random import Generator

from segmentry.cluster.canopy import find_canopies
from segmentry.cluster.distances import Distance
from segmentry.common.arrays import Array

CANOPY_ROWS = 1_000


def first_centres(points: Array, k: int, init: str, distance: Distance, rng: Generator) -> Array:
    if init == "random_partition":
        groups = rng.permutation(len(points)) % k
        return np.array([points[groups == group].mean(axis=0) for group in range(k)])
    if init == "forgy":
        return points[rng.choice(len(points), k, replace=False)]
    chosen = [points[rng.integers(len(points))]]
    if init == "canopy":
        rows = points[rng.permutation(len(points))[:CANOPY_ROWS]]
        canopies = find_canopies(rows, distance, 4 * k)
        chosen = list(rows[canopies.leaders[np.argsort(-canopies.sizes, kind="stable")[:k]]])
    targets = distance.targets(points)
    nearest = targets.distances(np.array(chosen)).min(axis=0)
    while len(chosen) < k:
        odds = nearest**2 + 1e-300
        chosen.append(points[rng.choice(len(points), p=odds / odds.sum())])
        nearest = np.minimum(nearest, targets.distances(chosen[-1][None])[0])
    return np.array(chosen)
