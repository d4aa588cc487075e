"""How many groups real gaps separate, whatever the method and the k."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from segmentry.cluster.dbscan import dbscan_grid
from segmentry.cluster.distances import Distance
from segmentry.cluster.hierarchy import cluster_means
from segmentry.cluster.kmeans import kmeans_sweep
from segmentry.common.arrays import Array
from segmentry.fit.groups import merge_pieces
from segmentry.fit.smooth import smooth_numbers
from segmentry.fit.valley import DEPTH, find_valley
from segmentry.scale.space import Space

# A valley's strength, in standard errors.
LIKELY, FIRM, CERTAIN = 2.0, 2.5, 3.0
PIECES = (24, 30, 36, 27)
PIECE_ROWS = 12
ISLAND_ROWS, ISLAND_AXES = 2_000, 4


@dataclass
class Gaps:
    points: Array  # the leading rows' numbers, smoothed
    counts: dict[float, list[int]]  # per strength, the groups that each round found
    labels: Array  # the groups of a typical round, at certain strength

    def count(self, strength: float) -> int:
        return int(np.median(self.counts[strength]))

    def support(self, k: int) -> float:
        """The share of all the counts that are k."""
        votes = Counter(count for counts in self.counts.values() for count in counts)
        return votes[k] / votes.total()

    def between(self, labels: Array, first: int, second: int, depth: float = DEPTH) -> float:
        count = min(len(labels), len(self.points))
        points, labels = self.points[:count], labels[:count]
        return find_valley(points, labels == first, labels == second, depth).strength if points.size else 0.0

    def weakest(self, labels: Array) -> float:
        """The strength of the weakest valley between any two clusters, if it is at least likely."""
        weakest = np.inf
        for pair in combinations(range(labels.max() + 1), 2):
            weakest = min(weakest, self.between(labels, *pair))
            if weakest < LIKELY:
                return 0.0
        return float(weakest)

    @cached_property
    def islands(self) -> Array | None:
        """Groups of any shape with empty space around them, such as rings, which no straight valley parts."""
        points = self.points[:ISLAND_ROWS]
        if not 2 <= points.shape[1] <= ISLAND_AXES or len(points) < 100:
            return None
        distance = Distance()
        spacing = np.quantile(np.partition(distance.between(points[:300], points), 5)[:, 5], 0.8)
        cells = dbscan_grid(points, distance, (spacing * 1.15 ** np.arange(10)).tolist(), [5])
        found = [_large_clusters(cell.labels) for cell in cells]
        # The same islands must stand while the radius grows by a third.
        lasting = [
            a
            for a, b in zip(found, found[2:], strict=False)
            if a.max() == b.max() > 0 and np.mean(a < 0) < 0.03
        ]
        return lasting[0] if lasting else None


def _large_clusters(labels: Array) -> Array:
    large = np.r_[False, np.bincount(labels + 1)[1:] >= 0.05 * len(labels)]
    renumbered: Array = np.where(large, np.cumsum(large) - 1, -1)[labels + 1]
    return renumbered


def find_gaps(space: Space, seed: int) -> Gaps:
    """Cuts the rows into many pieces and joins them again, in several rounds.

    Each round works on axes in which the last round's groups are round, so the first is not counted.
    """
    points = rounded = smooth_numbers(space, seed)
    counts: dict[float, list[int]] = {LIKELY: [], FIRM: [], CERTAIN: []}
    if not points.size:
        return Gaps(points, {strength: [1] for strength in counts}, np.zeros(len(points), int))
    certain = []
    for turn, pieces in enumerate(PIECES):
        k = max(2, min(pieces, len(points) // PIECE_ROWS * pieces // max(PIECES)))
        cut = kmeans_sweep(rounded, [k], seed=seed + turn, starts=2)
        labels = cut[0].labels if cut else np.zeros(len(points), int)
        groups = {strength: (labels := merge_pieces(rounded, labels, strength)) for strength in counts}
        rounded = _rounded(points, groups[FIRM])
        if turn:
            certain.append(labels)
            for strength, found in groups.items():
                counts[strength].append(int(found.max()) + 1)
    return Gaps(points, counts, sorted(certain, key=np.max)[len(certain) // 2])


def _rounded(points: Array, labels: Array) -> Array:
    rows, axes = points.shape
    offsets = points - cluster_means(points, labels)[labels]
    within = offsets.T @ offsets / rows
    within += np.eye(axes) * (np.trace(within) / axes * (0.02 + 2 * axes / rows) + 1e-12)
    whitened: Array = points @ np.linalg.inv(np.linalg.cholesky(within)).T
    return whitened
