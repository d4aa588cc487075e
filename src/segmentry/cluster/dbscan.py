"""DBSCAN over a grid of radii and neighbour counts, in memory linear in the rows."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from segmentry.cluster import dbscan_kernels as kernels
from segmentry.cluster.assigner import NOISE
from segmentry.cluster.clustering import Clustering
from segmentry.cluster.distances import Distance
from segmentry.common.arrays import Array
from segmentry.common.threads import chunks, map_threads

_BLOCK = 32


def dbscan_grid(
    points: Array, distance: Distance, eps: Sequence[float], min_samples: Sequence[int], threads: int = 1
) -> list[Clustering]:
    """A row on the border of two clusters goes to its nearest core."""
    radii, counts, rows = np.unique(np.array(eps, np.float64)), np.unique(min_samples), len(points)
    neighbours = neighbour_counts(points, distance, radii, threads)
    core_from = np.ascontiguousarray((neighbours[:, None, :] < counts[:, None]).sum(axis=2), np.int64)

    def solve(group: Array) -> list[Clustering]:
        shape, own = (len(group) * len(radii), rows), np.ascontiguousarray(core_from[:, group])
        forests = np.tile(np.arange(rows, dtype=np.int32), (shape[0], 1))
        reach, host = np.full(shape, np.inf), np.full(shape, -1, np.int32)
        for stretch in chunks(rows, 8 * _BLOCK):
            block = distance.between(points[stretch], points[stretch.start :])
            kernels.link(block, stretch.start, radii, own, forests, reach, host)
        kernels.settle(forests, len(radii))
        found = []
        for cell, (count, level) in enumerate(product(group, range(len(radii)))):
            is_core = core_from[:, count] <= level
            labels = np.full(rows + 1, NOISE, np.int32)  # the last is for rows without a host
            labels[:rows][is_core] = np.unique(forests[cell, is_core], return_inverse=True)[1]
            labels = np.where(is_core, labels[:rows], labels[host[cell]])
            params = {"eps": radii[level], "min_samples": counts[count]}
            found.append(Clustering(method="dbscan", k=labels.max() + 1, labels=labels, params=params))
        return found

    groups = np.array_split(np.arange(len(counts)), min(threads, len(counts)))
    cells = [cell for found in map_threads(solve, groups, threads) for cell in found]
    return sorted(cells, key=lambda cell: cell.params["eps"])


def neighbour_counts(points: Array, distance: Distance, radii: Array, threads: int = 1) -> Array:
    """Per row and radius, the rows within reach, itself included."""
    targets, counts = distance.targets(points), np.zeros((len(points), len(radii)), np.int64)
    map_threads(
        lambda rows: kernels.count_neighbours(targets.distances(points[rows]), radii, counts[rows]),
        chunks(len(points), _BLOCK),
        threads,
    )
    return counts.cumsum(axis=1)
