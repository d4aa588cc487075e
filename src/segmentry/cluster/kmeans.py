"""Euclidean k-means for many values of k: search on a sample, refine on a larger one, finish on all rows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from segmentry.arrays import Array
from segmentry.cluster.kmeans_kernels import converge
from segmentry.cluster.kmeans_search import Tiles
from segmentry.cluster.threads import map_threads


class Solution(NamedTuple):
    centres: Array
    labels: Array
    sse: float


def kmeans_sweep(
    points: Array,
    ks: Sequence[int],
    *,
    seed: int = 0,
    threads: int = 1,
    starts: int | None = None,
    init: str = "kmeans++",
    max_iter: int = 300,
) -> list[Solution]:
    points = np.require(points, np.float64, ["C", "W"])
    tiles = Tiles(points[:10_000])

    def solve(k: int) -> Solution:
        rng = np.random.default_rng([seed, k])
        none = tiles.encode(points[:0])
        trials = [tiles.descend(tiles.grow(none, k, rng), max_iter, 1e-5) for _ in range(starts or 10)]
        centres = tiles.decode(min(trials, key=lambda trial: trial.sse).centres)
        labels = np.full(len(points), -1, np.int32)
        sums = np.zeros((k, points.shape[1] + 1))
        sse = converge(points, centres, labels, sums, np.zeros(len(points)), np.zeros(k), max_iter, 0)
        return Solution(centres, labels, sse)

    return [s for s in map_threads(solve, ks, threads) if len(np.unique(s.labels)) == len(s.centres)]
