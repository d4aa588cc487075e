"""Which pairs of clusters a gap parts, pooled over resamples. Each is measured once, when asked for."""

from functools import cached_property
from itertools import combinations

import numpy as np

from segmentry.cluster.clustering import Clustering
from segmentry.common.arrays import Array
from segmentry.fit.answer_gaps import AnswerGaps
from segmentry.fit.islands import find_islands
from segmentry.fit.smooth import smooth_numbers
from segmentry.fit.valley import gap_strength
from segmentry.scale.space import Space
from segmentry.sweep.agreement import adjusted_rand, cross_table

# Strengths, in standard errors. Halving an even spread stays below FAINT, and under 1% of tables without
# groups reach GAP at any k. A small group that falls in two by chance seldom reaches CLEAR.
FAINT, GAP, CLEAR = 0.0, 2.5, 3.0
SAME = 0.9  # the adjusted Rand index at which two labellings tell the same story
RESAMPLES = 96  # at most, to leave the seed a tenth of a standard error; down to a quarter on large tables
POOL_ROWS, ROWS, AXES = 20_000, 4_000, 200  # bound the time: the rows drawn from, and each resample


def same_groups(first: Array, second: Array) -> bool:
    return bool(first.max() == second.max()) and adjusted_rand(first, second) >= SAME


class Gaps:
    def __init__(self, space: Space, seed: int) -> None:
        axes = np.flatnonzero(space.is_number)[:: 1 + sum(space.is_number) // AXES]
        self._numbers, self._seed = space.axes[:POOL_ROWS, axes], seed
        filled = np.broadcast_to(False, space.axes.shape) if space.filled is None else space.filled
        self._filled = filled[:POOL_ROWS, axes]
        self._answers = AnswerGaps(space) if space.is_mostly_categories else None
        self._resamples: dict[int, tuple[Array, Array]] = {}
        self._strengths: dict[tuple[bytes, int, int], float] = {}

    def resample(self, number: int) -> tuple[Array, Array]:
        """Nine tenths of the rows, from a start that the golden ratio spreads evenly; and their numbers."""
        if number not in self._resamples:
            rows, axes = self._numbers.shape
            size = min(round(0.9 * rows), ROWS, 40 * ROWS // max(axes, 1))
            chosen = (np.arange(size) + int(number * 0.618 * rows)) % rows
            random = np.random.default_rng([self._seed, number])
            points = smooth_numbers(self._numbers[chosen], self._filled[chosen], random)
            self._resamples[number] = chosen, points
        return self._resamples[number]

    def strength(self, labels: Array, first: int, second: int) -> float:
        if (key := (labels[:ROWS].astype(np.int8).tobytes(), first, second)) not in self._strengths:
            by_answers = self._answers.strength(labels, first, second) if self._answers else -np.inf
            self._strengths[key] = max(self._pooled(labels, first, second), by_answers)
        return self._strengths[key]

    def weakest(self, labels: Array) -> float:
        """The strength of the weakest gap between any two clusters, or of the first that is not even faint."""
        members = labels[:1_000] == np.arange(labels.max() + 1)[:, None]
        means = members @ self._numbers[:1_000] / np.maximum(members.sum(axis=1), 1)[:, None]
        apart, weakest = ((means[:, None] - means) ** 2).sum(axis=2), np.inf
        for pair in sorted(combinations(range(len(means)), 2), key=lambda pair: apart[pair]):
            if (weakest := min(weakest, self.strength(labels, *pair))) < FAINT:
                break
        return weakest

    def _pooled(self, labels: Array, first: int, second: int) -> float:
        if islands := self.islands:
            if same_groups(labels, islands.labels):
                return np.inf
            # A straight cut through two rings passes through a thin middle, but parts no groups.
            held = cross_table(labels, islands.labels)[1:, 1:]
            if max(first, second) < len(held) and np.sum(held[[first, second]].min(0) > 0.1 * held.sum(0)) > 1:
                return -np.inf
        found: list[float] = []
        for count in range(1, max(RESAMPLES // 4, min(RESAMPLES, 25 * ROWS // len(labels))) + 1):
            rows, points = self.resample(count - 1)
            found.append(gap_strength(points[labels[rows] == first], points[labels[rows] == second]))
            levels = (GAP, CLEAR) if count > 2 else (FAINT, GAP, CLEAR)  # little turns on FAINT
            spread = max(0.7, np.std(found) if np.isfinite(found[-1]) else 0)  # a few can agree by luck
            if min(abs(np.mean(found) - level) for level in levels) > 3 * spread / np.sqrt(count):
                break
        return float(np.mean(found))

    @cached_property
    def islands(self) -> Clustering | None:
        return find_islands(self.resample(0)[1])
