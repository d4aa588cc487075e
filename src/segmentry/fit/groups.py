"""Counting the groups that real gaps separate."""

from typing import NamedTuple

import numpy as np

from segmentry.arrays import Array
from segmentry.cluster.kmeans import kmeans_sweep
from segmentry.fit.valley import find_valley

LIKELY_GAP = 2.0  # standard errors
CERTAIN_GAP = 4.0
PIECES = (24, 30, 36)
PIECE_ROWS = 12


class Groups(NamedTuple):
    labels: Array  # 0..count-1
    strengths: Array  # of the gap between each two

    @property
    def count(self) -> int:
        return len(self.strengths)


def cut_and_merge(points: Array, seed: int) -> list[Groups]:
    most = len(points) // PIECE_ROWS
    ks = sorted({max(2, min(pieces, most * pieces // PIECES[-1])) for pieces in PIECES})
    cuts = kmeans_sweep(points, ks, seed=seed, threads=1, starts=1)
    return [merge_pieces(points, labels) for _, labels, _ in cuts]


def merge_pieces(points: Array, pieces: Array) -> Groups:
    """Joins the closest two pieces with no valley between them, until a valley parts every two."""
    labels = pieces.copy()
    centres = {int(piece): points[labels == piece].mean(axis=0) for piece in np.unique(labels)}
    parted: dict[tuple[int, int], float] = {}
    while True:
        names = np.array(list(centres))
        at = np.array(list(centres.values()))
        first, second = np.triu_indices(len(names), 1)
        order = np.argsort(((at[first] - at[second]) ** 2).sum(axis=1), kind="stable")
        pairs = zip(names[first[order]].tolist(), names[second[order]].tolist(), strict=True)
        pair = next((pair for pair in pairs if pair not in parted), None)
        if pair is None:
            break
        a, b = pair
        in_a, in_b = labels == a, labels == b
        valley = find_valley(points, in_a, in_b)
        if valley.strength >= LIKELY_GAP:
            parted[pair] = valley.strength
            if (in_a & ~valley.beyond).any() and (in_b & valley.beyond).any():
                labels[in_a | in_b] = np.where(valley.beyond, b, a)[in_a | in_b]
                centres[b] = points[labels == b].mean(axis=0)
        else:
            labels[in_b] = a
            del centres[b]
            parted = {pair: value for pair, value in parted.items() if a not in pair and b not in pair}
        centres[a] = points[labels == a].mean(axis=0)
    strengths = np.zeros((len(names), len(names)))
    for (a, b), value in parted.items():
        i, j = np.searchsorted(names, [a, b])
        strengths[i, j] = strengths[j, i] = value
    return Groups(np.searchsorted(names, labels), strengths)
