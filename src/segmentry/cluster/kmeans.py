"""Euclidean k-means for many values of k: search on a sample, refine on a larger one, finish on all rows."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from segmentry.cluster.kmeans_kernels import converge
from segmentry.cluster.kmeans_search import Search, Tiles, Trial, distinct_best
from segmentry.common.arrays import Array
from segmentry.common.threads import map_threads

SEARCH_ROWS = 10_000
REFINE_ROWS = 100_000
SAMPLE_CELLS = 400_000
SEARCH_CELLS = 4_000_000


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
    """A solution for each k that the distinct rows allow. The SSE never rises with k."""
    points, ks = np.require(points, np.float64, ["C", "W"]), sorted(ks)
    searched = int(np.clip(SAMPLE_CELLS // points.shape[1], 3_000, SEARCH_ROWS))
    sample = Tiles(_every_nth(points, searched))
    larger = Tiles(_every_nth(points, REFINE_ROWS), like=sample) if len(points) > searched else sample
    starts = starts or int(np.clip(SEARCH_CELLS // (sample.count * (sample.width + 8)), 12, 100))
    searches = {k: Search(sample, k, np.random.default_rng([seed, k]), max_iter) for k in ks}
    # The slowest first, so that the threads finish together.
    map_threads(lambda k: searches[k].restart(init, starts), ks[::-1], threads)
    rough = {k: search.best.centres for k, search in searches.items()}

    def solve(k: int) -> Solution:
        for neighbour in (k - 1, k + 1):
            if neighbour in rough:
                searches[k].start_from(rough[neighbour], tries=1 + starts // 8)
        trials = searches[k].trials
        if larger is not sample:
            trials = [larger.descend(trial.centres, 2, 0) for trial in distinct_best(trials, 6)]
        finalists: list[Trial] = [larger.descend(t.centres, max_iter, 1e-5) for t in distinct_best(trials, 3)]
        return _finish(points, sample.decode(distinct_best(finalists, 1)[0].centres), max_iter)

    solutions: list[Solution] = []
    for found in map_threads(solve, ks[::-1], threads)[::-1]:
        if solutions and (found.sse > solutions[-1].sse or _has_empty(found)):
            found = _extend(points, solutions[-1], len(found.centres), max_iter)
        if not _has_empty(found):
            solutions.append(found)
    return solutions


def _every_nth(points: Array, most: int) -> Array:
    return points if len(points) <= most else points[np.arange(most) * len(points) // most]


def _finish(points: Array, centres: Array, max_iter: int) -> Solution:
    k = len(centres)
    labels, sums = np.full(len(points), -1, np.int32), np.zeros((k, points.shape[1] + 1))
    sse = converge(points, centres, labels, sums, np.zeros(len(points)), np.zeros(k), max_iter)
    return Solution(centres, labels, sse)


def _has_empty(solution: Solution) -> bool:
    return not np.bincount(solution.labels, minlength=len(solution.centres)).all()


def _extend(points: Array, smaller: Solution, k: int, max_iter: int) -> Solution:
    """The smaller solution plus centres on its farthest rows, which cannot have a higher SSE."""
    squared = ((points - smaller.centres[smaller.labels]) ** 2).sum(axis=1)
    farthest = np.argsort(-squared, kind="stable")[: k - len(smaller.centres)]
    return _finish(points, np.vstack([smaller.centres, points[farthest]]), max_iter)
