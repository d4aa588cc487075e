"""Joining small pieces of the data into the groups that valleys separate."""

import numpy as np

from segmentry.common.arrays import Array
from segmentry.fit.valley import find_valley


def merge_pieces(points: Array, pieces: Array, strength: float) -> Array:
    """Joins the closest two pieces with no valley between them, until a valley parts every two."""
    labels = pieces.copy()
    centres = {int(piece): points[labels == piece].mean(axis=0) for piece in np.unique(labels)}
    parted: set[tuple[int, int]] = set()
    while True:
        names = np.array(list(centres))
        at = np.array(list(centres.values()))
        first, second = np.triu_indices(len(names), 1)
        order = np.argsort(((at[first] - at[second]) ** 2).sum(axis=1), kind="stable")
        pairs = zip(names[first[order]].tolist(), names[second[order]].tolist(), strict=True)
        pair = next((pair for pair in pairs if pair not in parted), None)
        if pair is None:
            return np.searchsorted(names, labels)
        a, b = pair
        in_a, in_b = labels == a, labels == b
        valley = find_valley(points, in_a, in_b)
        if valley.strength >= strength:
            parted.add(pair)
            if (in_a & ~valley.beyond).any() and (in_b & valley.beyond).any():
                labels[in_a | in_b] = np.where(valley.beyond, b, a)[in_a | in_b]
                centres[b] = points[labels == b].mean(axis=0)
        else:
            labels[in_b] = a
            del centres[b]
            parted = {pair for pair in parted if a not in pair and b not in pair}
        centres[a] = points[labels == a].mean(axis=0)
