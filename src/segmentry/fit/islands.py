"""Groups of any shape with empty space around them, such as rings, which no straight gap parts."""

import numpy as np

from segmentry.cluster.clustering import Clustering
from segmentry.cluster.dbscan import dbscan_grid
from segmentry.cluster.distances import Distance
from segmentry.common.arrays import Array

ROWS = (100, 2_000)  # fewer leave holes everywhere, and the time is quadratic
MOST_AXES = 4  # in more, all rows lie about equally far apart
STRAYS = 0.03  # the share of rows that may lie outside the islands, each of which holds more than that


def find_islands(points: Array) -> Clustering | None:
    """DBSCAN's clusters, where the same ones stand while its radius grows by a third."""
    points, distance = points[: ROWS[1]], Distance()
    if not 2 <= points.shape[1] <= MOST_AXES or len(points) < ROWS[0]:
        return None
    spacing = np.quantile(np.partition(distance.between(points[:300], points), 5)[:, 5], 0.8)
    cells = dbscan_grid(points, distance, (spacing * 1.15 ** np.arange(10)).tolist(), [5])
    found = [_without_specks(cell) for cell in cells]
    pairs = zip(found, found[2:], strict=False)
    return next((a for a, b in pairs if a.k == b.k > 1 and np.mean(a.labels < 0) < STRAYS), None)


def _without_specks(cell: Clustering) -> Clustering:
    large = np.r_[False, np.bincount(cell.labels + 1)[1:] > STRAYS * len(cell.labels)]
    return cell.replace(k=int(large.sum()), labels=np.where(large, np.cumsum(large) - 1, -1)[cell.labels + 1])
