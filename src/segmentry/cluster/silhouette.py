"""Exact silhouettes of many labellings from one pass over the distances."""

from collections.abc import Sequence

import numpy as np

from segmentry.cluster.distances import Distance
from segmentry.cluster.silhouette_kernels import add_by_cluster
from segmentry.common.arrays import Array
from segmentry.common.threads import chunks, map_threads

_ROWS = 256
_OTHERS = 512


def silhouettes(
    points: Array, labellings: Sequence[Array], distance: Distance, threads: int = 1
) -> list[Array]:
    """Each row's silhouette under each labelling. The time is quadratic in the rows, so pass a sample.

    Noise counts as one more cluster. A row alone in its cluster scores 0, and a single cluster gives NaN.
    """
    count = len(points)
    if not len(labellings) or not count:
        return [np.empty(0) for _ in labellings]
    # A slot is one cluster of one labelling.
    codes = np.array([np.unique(labels[:count], return_inverse=True)[1] for labels in labellings])
    cluster_counts = codes.max(axis=1) + 1
    first_slots = np.cumsum(cluster_counts) - cluster_counts
    slots = codes + first_slots[:, None]
    sizes = np.bincount(slots.ravel())

    # Rows that every labelling keeps together become neighbours, and are added up only once.
    order = np.lexsort(slots)
    prepared = distance.prepare(points)
    sorted_points, sorted_slots = prepared[order], np.ascontiguousarray(slots.T[order])
    ends_run = np.append((sorted_slots[1:] != sorted_slots[:-1]).any(axis=1), True)

    def score(rows: slice) -> Array:
        targets = distance.targets(prepared[rows])
        own, columns = slots[:, rows], np.arange(rows.stop - rows.start)
        sums, run = np.zeros((len(sizes), len(columns))), np.zeros(len(columns))
        for others in chunks(count, _OTHERS):
            block = targets.distances(sorted_points[others])
            add_by_cluster(block, sorted_slots[others], ends_run[others], run, sums)
        # Under the cosine distance a zero vector is not at 0 from itself.
        itself = targets.distances(prepared[rows]).diagonal()
        within = (sums[own, columns] - itself) / np.maximum(sizes[own] - 1, 1)
        means = sums / sizes[:, None]
        means[own, columns] = np.inf
        between = np.minimum.reduceat(means, first_slots)
        larger = np.maximum(within, between)
        defined = (sizes[own] > 1) & (larger > 0) & np.isfinite(larger)
        scores: Array = np.divide(between - within, larger, out=np.zeros_like(larger), where=defined)
        return scores

    scores = np.hstack(map_threads(score, chunks(count, _ROWS), threads))
    scores[cluster_counts == 1] = np.nan
    return list(scores)
