"""The search for good k-means centres, in float32 on a sample."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from segmentry.arrays import Array
from segmentry.cluster import kmeans_kernels as kernels
from segmentry.cluster.kmeans_kernels import TILE


class Trial(NamedTuple):
    sse: float
    centres: Array  # in the tiles' own units


class Tiles:
    """Rows in the kernels' layout, centred and scaled so that float32 keeps their differences."""

    def __init__(self, points: Array, like: "Tiles | None" = None) -> None:
        self.count, self.width = points.shape
        self.origin: Array = like.origin if like else points.mean(axis=0)
        centred = points - self.origin
        self.unit: float = like.unit if like else float(np.abs(centred).max()) or 1.0
        padded = np.zeros((-(-self.count // TILE) * TILE, -(-self.width // 4) * 4), np.float32)
        padded[: self.count, : self.width] = centred / self.unit
        self.tiles = np.ascontiguousarray(padded.reshape(-1, TILE, padded.shape[1]).transpose(0, 2, 1))

    def encode(self, centres: Array) -> Array:
        padded = np.zeros((len(centres), self.tiles.shape[1]))
        padded[:, : self.width] = (centres - self.origin) / self.unit
        return padded

    def decode(self, centres: Array) -> Array:
        decoded: Array = centres[:, : self.width] * self.unit + self.origin
        return decoded

    def grow(self, centres: Array, k: int, rng: Generator) -> Array:
        """`centres`, and more by greedy k-means++ until there are k."""
        grown = np.zeros((k, self.tiles.shape[1]))
        grown[: len(centres)] = centres
        draws = rng.random((k, 2 + int(np.log(k))))
        draws[0] = draws[0, 0]  # a greedy first centre would always be in the middle
        scratch = np.empty((draws.shape[1] + 1, len(self.tiles), TILE), np.float32)
        kernels.add_centres(self.tiles, self.count, grown, len(centres), draws, scratch)
        return grown

    def descend(self, centres: Array, max_iter: int, tolerance: float) -> Trial:
        centres = centres.copy()
        labels = np.full(self.count, -1, np.int32)
        sums = np.zeros((len(centres), centres.shape[1] + 1))
        scratch = np.zeros((3, TILE), np.float32)
        return Trial(kernels.lloyd(self.tiles, centres, labels, sums, scratch, max_iter, tolerance), centres)
