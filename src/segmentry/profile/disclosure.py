"""The gate: what may be said about a group of rows in a file that is passed around.

A number of rows may always be given. What those rows hold may not, unless there are `min_rows` of them.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from segmentry.clean.column import Column
from segmentry.common.arrays import Array

Rounder = Callable[[float], float]
# Times as far from the median as the next rows. An ordinary long tail seldom leaps the first, and hardly ever
# the second, which takes a value out of the totals.
LONE, DWARFING = 4, 10


def shows_values(column: Column) -> bool:
    return not (column.personal or (column.levels_hidden and column.type == "category"))


@dataclass(frozen=True)
class Gate:
    min_rows: int

    @property
    def is_open(self) -> bool:
        return self.min_rows == 1

    @property
    def depth(self) -> int:
        """How many rows at each end of a column lie beyond every value that is shown."""
        return 0 if self.is_open else self.min_rows

    def too_few(self, rows: ArrayLike) -> Array:
        """No rows at all are not too few: there is nobody to single out."""
        counts = np.asarray(rows)
        few: Array = (counts > 0) & (counts < self.min_rows)
        return few

    def bounds(self, counts: Array) -> Array:
        """The least and the most that each count may be, along a last axis. Each line's sum is known.

        A count that is too small is given as a range. Where subtraction from the line's sum would give it
        away, the line's largest count becomes a range too, which does not depend on the small ones.
        """
        few, limit = self.too_few(counts), self.min_rows - 1
        least, most = np.where(few, 0, counts), np.where(few, limit, counts)
        cells, pooled = few.sum(axis=1), (counts * few).sum(axis=1)
        exposed = (cells > 0) & ((pooled <= limit) | (pooled == cells) | (pooled == cells * limit))
        lines = np.flatnonzero(exposed & least.any(axis=1))
        largest = least[lines].argmax(axis=1)
        most[lines, largest] += pooled[lines]
        least[lines, largest] = np.maximum(most[lines, largest] - cells[lines] * limit, 0)
        return np.stack([least, most], axis=-1)

    def weighted_bounds(self, counts: Array, weights: Array) -> Array:
        """Like `bounds`, for the weight of the rows that are counted. The same cells become ranges."""
        few, limit = self.too_few(counts), self.min_rows - 1
        covering = (np.ptp(self.bounds(counts), axis=-1) > 0) & ~few
        step = limit * weights.sum(axis=1, keepdims=True) / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        ceilings = np.ceil(np.divide(weights, step, out=np.zeros(few.shape), where=few)) * step
        most = np.where(few, ceilings, weights + covering * (weights * few).sum(axis=1, keepdims=True))
        least = np.where(few, 0, most - covering * ceilings.sum(axis=1, keepdims=True))
        return np.stack([least, most], axis=-1).clip(0, weights.sum(axis=1)[:, None, None])

    def bands(self, counts: Array, sizes: Array) -> Array:
        """Each count as a range of `min_rows` counts, for groups that overlap others which are shown."""
        limit = self.min_rows - 1
        least = np.clip(counts - counts % self.min_rows, 0, np.maximum(sizes - limit, 0))
        least = np.where(sizes - counts <= limit, np.maximum(sizes - limit, 0), least)
        return np.stack([least, np.minimum(least + limit, sizes)], axis=-1)

    def rounded_count(self, count: int) -> int | None:
        return None if self.too_few(count) else round(count / self.min_rows) * self.min_rows

    def rounder(self, column: Array) -> Rounder:
        """Rounds to two digits: of the value, or of the column's range where that is finer, as for years.

        A value that enough rows share is nobody's own, and stays as it is.
        """
        if self.is_open:
            return float
        ordered = _ordered(column)
        width = next((w for shares in ([0.05, 0.95], [0, 1]) if (w := np.ptp(self._inner(ordered, shares)))), 0)

        def rounded(value: float) -> float:
            if not value or not math.isfinite(value):
                return float(value)
            if ordered.searchsorted(value, "right") - ordered.searchsorted(value) >= self.min_rows:
                return float(value)
            size = min(abs(value), width) if width > 0 else abs(value)
            return round(float(value), 1 - math.floor(math.log10(size)))

        return rounded

    def quantiles(
        self,
        values: Array,
        shares: Sequence[float],
        rounder: Rounder | None = None,
        weights: Array | None = None,
    ) -> list[float]:
        """Rounded, and at least `depth` rows in from both ends. NaN where there are too few rows for that."""
        ordered, present = _ordered(values), ~np.isnan(values)
        found = self._inner(ordered, shares)
        if weights is not None and not np.isnan(found).any():
            weighted = np.quantile(values[present], shares, weights=weights[present], method="inverted_cdf")
            found = weighted.clip(*self._inner(ordered, [0, 1]))
        return list(map(rounder or self.rounder(values), found.tolist()))

    def lone(self, values: Array, times: float = LONE) -> Array:
        """Marks the values, fewer than `min_rows`, that lie far beyond all the others."""
        ordered = _ordered(values)
        if self.is_open or not len(ordered):
            return np.zeros(len(values), bool)
        median = ordered[(len(ordered) - 1) // 2 : len(ordered) // 2 + 1].mean()
        ends = np.append(ordered[: self.min_rows], ordered[self.min_rows :][-self.min_rows :])
        others = np.sort(np.abs(ends - median))[-min(self.min_rows, len(ordered) // 2 + 1)]
        # A few values among zeros need no mark, since their mean is withheld anyway.
        lone: Array = (np.abs(values - median) > times * others) & bool(others or median)
        return lone

    def dwarfing(self, values: Array, groups: Sequence[Array]) -> Array:
        """Marks the lone values that move their group's mean further than its other values typically stray.

        The distance from that mean to the group's median would tell them. `groups` hold places in `values`.
        """
        marked, described = np.zeros(len(values), bool), np.full(len(values), np.nan)
        groups = [rows for rows in groups if len(rows) >= self.min_rows]
        for rows in groups:
            described[rows] = values[rows]
        lone = self.lone(described, DWARFING)
        for rows in groups if lone.any() else ():
            if (own := lone[rows]).any():
                distances = np.abs(values[rows] - np.nanmedian(values[rows]))
                marked[rows] = own & (distances[own].sum() > np.nansum(distances[~own]))
        return marked

    def trimmed(self, curve: Sequence[float], rows: int) -> list[float]:
        """Evenly spaced quantiles of so many rows, with the ends flattened to `depth` rows in."""
        if rows <= 2 * self.depth or not curve:
            return []
        shares, margin = np.linspace(0, 1, len(curve)), self.depth / max(rows - 1, 1)
        # Inwards to a point of the curve, since a place between two would mix in the outer one.
        margin = min(math.ceil(margin * (len(curve) - 1)) / (len(curve) - 1), 0.5)
        inner = np.interp(shares.clip(margin, 1 - margin), shares, curve)
        return [float(value if self.is_open else f"{value:.3g}") for value in inner]

    def _inner(self, ordered: Array, shares: Sequence[float]) -> Array:
        last = len(ordered) - 1
        if last < 2 * self.depth:
            return np.full(len(shares), np.nan)
        places = np.clip(np.multiply(shares, last), self.depth, last - self.depth)
        below, above = ordered[np.floor(places).astype(int)], ordered[np.ceil(places).astype(int)]
        inner: Array = below + (above - below) * (places % 1)
        return inner


def _ordered(values: Array) -> Array:
    return np.sort(values[~np.isnan(values)])
