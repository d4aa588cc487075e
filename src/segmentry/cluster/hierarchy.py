"""Agglomerative clustering: one tree, cut at every k."""

from collections.abc import Sequence

import numpy as np

from segmentry.cluster.canopy import find_canopies
from segmentry.cluster.clustering import Candidates, Clustering, Dendrogram
from segmentry.cluster.distances import Distance
from segmentry.common.arrays import Array
from segmentry.config.methods import Method

VECTOR_ROWS = 10_000  # Ward and centroid linkage need no distance matrix
VECTOR_CELLS = 400_000
MATRIX_ROWS = 5_000
CANOPY_ROWS = 30_000
CANOPIES = 1_500
SHOWN_LEAVES = 30
_BY_MEANS = ("ward", "centroid")


def hierarchy_candidates(
    points: Array, method: Method, distance: Distance, ks: Sequence[int], threads: int
) -> Candidates:
    if method in _BY_MEANS:
        distance = Distance()
    exact = (
        min(VECTOR_ROWS, max(VECTOR_CELLS // points.shape[1], 2_000)) if method in _BY_MEANS else MATRIX_ROWS
    )
    note, leaves = "", np.arange(len(points))
    if len(points) <= exact:
        tree = _linkage(points, method, distance)
    else:
        sample = points[:CANOPY_ROWS]
        leaders, leaves, sizes = find_canopies(sample, distance, CANOPIES, threads)
        centres = cluster_means(sample, leaves) if distance.is_euclidean else sample[leaders]
        tree = weighted_linkage(distance.between(centres, centres), sizes, method)
        note = (
            f"The {method} tree joins {len(sizes):,} canopies, "
            f"which cover {len(sample):,} of the {len(points):,} rows."
        )
    # Equal rows join at height 0, and no cut may part them.
    most = 1 + int(np.count_nonzero(tree[:, 2] > 0))
    clusterings = [Clustering(method=method, k=k, labels=_cut(tree, k)[0][leaves]) for k in ks if k <= most]
    return Candidates(method=method, clusterings=clusterings, note=note, dendrogram=_top(tree, leaves))


def cluster_means(points: Array, labels: Array) -> Array:
    return np.column_stack([np.bincount(labels, values) for values in points.T]) / np.bincount(labels)[:, None]


def _linkage(points: Array, method: Method, distance: Distance) -> Array:
    import fastcluster

    tree: Array
    if method in _BY_MEANS:
        tree = fastcluster.linkage_vector(points.copy(), method)
    else:
        square = distance.between(points, points)
        condensed = np.concatenate([line[place + 1 :] for place, line in enumerate(square)])
        tree = fastcluster.linkage(condensed, method, preserve_input=False)
    return tree


def weighted_linkage(distances: Array, sizes: Array, method: str) -> Array:
    """Lance and Williams' updates, for leaves that stand for several rows. The libraries take no weights."""
    count, sizes, squared = len(sizes), sizes.astype(np.float64), method in _BY_MEANS
    costs = distances**2 if squared else distances.copy()
    if method == "ward":
        costs *= 2 * np.outer(sizes, sizes) / np.add.outer(sizes, sizes)
    np.fill_diagonal(costs, np.inf)
    names, nearest, rows = np.arange(count), costs.argmin(axis=1), np.arange(count)
    tree = np.empty((count - 1, 4))
    for step in range(count - 1):
        a = int(costs[rows, nearest].argmin())
        b = int(nearest[a])
        cost, both = costs[a, b], sizes[a] + sizes[b]
        tree[step] = names[a], names[b], np.sqrt(max(cost, 0)) if squared else cost, both
        if method == "single":
            joined = np.minimum(costs[a], costs[b])
        elif method == "complete":
            joined = np.maximum(costs[a], costs[b])
        elif method == "ward":
            joined = ((sizes + sizes[a]) * costs[a] + (sizes + sizes[b]) * costs[b] - sizes * cost) / (
                sizes + both
            )
        else:
            inward = squared * sizes[a] * sizes[b] * cost / both**2  # a centroid lies between its parts
            joined = (sizes[a] * costs[a] + sizes[b] * costs[b]) / both - inward
        joined[[a, b]] = np.inf
        costs[a], costs[:, a], costs[b], costs[:, b] = joined, joined, np.inf, np.inf
        names[a], sizes[a], nearest[b] = count + step, both, b
        stale = np.isfinite(joined) & ((nearest == a) | (nearest == b) | (joined < costs[rows, nearest]))
        stale[a] = True
        nearest[stale] = costs[stale].argmin(axis=1)
    return tree


def _cut(tree: Array, k: int) -> tuple[Array, Array]:
    """Each leaf's cluster with the last k - 1 merges undone, and each cluster's node."""
    count = len(tree) + 1
    parent = np.arange(2 * count - 1)
    parent[tree[: count - k, :2].astype(np.intp)] = count + np.arange(count - k)[:, None]
    for _ in range(count.bit_length()):
        parent = parent[parent]
    nodes, labels = np.unique(parent[:count], return_inverse=True)
    return labels.astype(np.int32), nodes


def _top(tree: Array, leaves: Array) -> Dendrogram | None:
    count = len(tree) + 1
    shown = min(SHOWN_LEAVES, count)
    if shown < 3:
        return None
    labels, nodes = _cut(tree, shown)
    top = tree[count - shown :].copy()
    top[:, :2] = np.searchsorted(np.r_[nodes, np.arange(2 * count - shown, 2 * count - 1)], top[:, :2])
    widest = shown - 1 - int(np.diff(top[:, 2]).argmax())
    return Dendrogram(linkage=top, leaf_sizes=np.bincount(labels[leaves]).tolist(), widest_cut_k=widest)
