"""The search for good k-means centres, in float32 on a sample."""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from segmentry.cluster import kmeans_kernels as kernels
from segmentry.cluster.distances import Distance
from segmentry.cluster.kmeans_kernels import TILE
from segmentry.cluster.starts import first_centres
from segmentry.common.arrays import Array

# A start is abandoned early; only the best few are run to the end.
ROUGH_TOLERANCE = 2e-4


class Trial(NamedTuple):
    sse: float
    centres: Array  # in the tiles' own units


class Tiles:
    """Rows in the kernels' layout, centred and scaled so that float32 keeps their differences."""

    def __init__(self, points: Array, like: "Tiles | None" = None) -> None:
        self.points = points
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


class Search:
    """The trials for one k."""

    def __init__(self, tiles: Tiles, k: int, rng: Generator, max_iter: int) -> None:
        self.tiles, self.k, self.rng, self.max_iter = tiles, k, rng, max_iter
        self.trials: list[Trial] = []

    @property
    def best(self) -> Trial:
        return min(self.trials, key=lambda trial: trial.sse)

    def restart(self, init: str, starts: int) -> None:
        tiles = self.tiles
        if init != "kmeans++":
            for _ in range(starts):
                self._try(tiles.encode(first_centres(tiles.points, self.k, init, Distance(), self.rng)))
            return
        # Moving one centre of the best trial finds more than a fresh start does, once k is large.
        moves = starts // 3 if self.k > 2 else 0
        for _ in range(starts - moves if self.k > 1 else 1):
            self._try(tiles.encode(tiles.points[:0]))
        for _ in range(moves):
            self._try(np.delete(self.best.centres, self.rng.integers(self.k), axis=0))

    def start_from(self, centres: Array, tries: int) -> None:
        """From the solution for a neighbouring k, with a centre added or removed."""
        if len(centres) < self.k:
            for _ in range(tries):
                self._try(centres)
            return
        for removed in self.rng.permutation(len(centres))[: 2 * tries]:
            self._try(np.delete(centres, removed, axis=0))

    def _try(self, centres: Array) -> None:
        if len(centres) < self.k:
            centres = self.tiles.grow(centres, self.k, self.rng)
        self.trials.append(self.tiles.descend(centres, self.max_iter, ROUGH_TOLERANCE))


def distinct_best(trials: list[Trial], most: int) -> list[Trial]:
    """The best trials, passing over any that has much the same centres as a better one or is far behind."""
    kept: list[Trial] = []
    for trial in sorted(trials, key=lambda trial: trial.sse):
        if len(kept) == most or (kept and trial.sse > 1.01 * kept[0].sse):
            break
        near = 0.002 * trial.centres.var(axis=0).sum()
        if all(((trial.centres[:, None] - other.centres) ** 2).sum(2).min(1).max() > near for other in kept):
            kept.append(trial)
    return kept
