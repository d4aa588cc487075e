"""The number columns without the false gaps that spikes, whole numbers and short scales make."""

import numpy as np
from scipy.special import ndtri

from segmentry.cluster.distances import Distance
from segmentry.common.arrays import Array
from segmentry.scale.space import Space

GAP_ROWS = 5_000
GAP_CELLS = 200_000
GAP_AXES = 200
SCALE_LEVELS = 11  # a column with no more values than this is read as a rating
REDRAW_ROUNDS = 4
DONORS = 1_000  # enough for a similar row in any group that could be a segment
TRIAL_ROWS = 300  # known values that are guessed from a similar row, to see how well that works
UNSETTLED = 0.3  # of a column's variance; the error of a guess from any row at all is 2


def smooth_numbers(space: Space, seed: int) -> Array:
    """The leading rows' numbers, with ties spread and spikes redrawn. A gap that is left is a real one."""
    axes = np.flatnonzero(np.array(space.is_number, bool) & (np.ptp(space.axes[:GAP_ROWS], axis=0) > 0))
    if len(axes) > GAP_AXES:
        axes = axes[np.linspace(0, len(axes) - 1, GAP_AXES).astype(int)]
    rows = min(GAP_ROWS, GAP_CELLS // max(len(axes), 1))
    numbers = space.axes[:rows, axes]
    if space.filled is not None:
        numbers = _borrow(numbers, space.filled[:rows, axes])
    random = np.random.default_rng(seed)
    smooth = np.empty(numbers.shape)
    for axis, column in enumerate(numbers.T):
        smooth[:, axis] = _spread_ties(column, random)
    return _redraw(smooth, random)


def _borrow(numbers: Array, filled: Array) -> Array:
    """Fills replaced by the most similar row's value, in columns that the other numbers all but settle.

    There the median lies far from some groups, and their filled rows would pass for a group of their own.
    """
    borrowed, donors = numbers.copy(), numbers[:DONORS]
    apart = _squared_distances(donors[:TRIAL_ROWS], donors)
    np.fill_diagonal(apart, np.inf)
    for axis in np.flatnonzero(filled.any(axis=0)):
        values, known = donors[:, axis], ~filled[:DONORS, axis]
        if (tried := np.flatnonzero(known[:TRIAL_ROWS])).size < 2:
            continue
        by_others = apart[tried] - (values[tried, None] - values) ** 2
        error = values[known][by_others[:, known].argmin(axis=1)] - values[tried]
        if np.mean(error**2) < UNSETTLED * values[known].var():
            others, rows = np.arange(numbers.shape[1]) != axis, filled[:, axis]
            nearest = _squared_distances(numbers[rows][:, others], donors[known][:, others]).argmin(axis=1)
            borrowed[rows, axis] = values[known][nearest]
    return borrowed


def _squared_distances(first: Array, second: Array) -> Array:
    distances: Array = Distance().between(first, second) ** 2
    return distances


def _spread_ties(column: Array, random: np.random.Generator) -> Array:
    """Each tie spread over its own step, and a blank for each row by which a value tops its neighbours."""
    values, level, counts = np.unique(column, return_inverse=True, return_counts=True)
    place = random.random(len(column))
    if len(values) <= SCALE_LEVELS:
        # How popular each rating is says nothing about groups; only how ratings go together does.
        keep = _without_spike(counts) if len(values) > 2 else counts
        kept = random.random(len(column)) < (keep / counts)[level]
        share = ((np.cumsum(keep) - keep)[level] + place * keep[level]) / keep.sum()
        return np.where(kept, ndtri(share.clip(1e-4, 1 - 1e-4)) * column.std(), np.nan)
    steps = np.diff(values)
    below, above = np.r_[steps[0], steps], np.r_[steps, steps[-1]]
    # A value beside a hole keeps to a step like its other one, so that the hole stays.
    below, above = np.minimum(below, 2 * above), np.minimum(above, 2 * below)
    spread = column + (counts > 1)[level] * (place * (below + above)[level] - below[level]) / 2
    kept = random.random(len(column)) < (_without_spike(counts) / counts)[level]
    return np.where(kept, spread, np.nan)


def _without_spike(counts: Array) -> Array:
    neighbour = np.maximum(np.r_[0, counts[:-1]], np.r_[counts[1:], 0])
    beyond_chance = counts - neighbour > 2 * np.sqrt(counts + neighbour)
    return np.where(beyond_chance, neighbour, counts)


def _redraw(points: Array, random: np.random.Generator) -> Array:
    """Fills blanks with what the row's other numbers predict, plus the noise of that prediction."""
    points = points[:, np.count_nonzero(~np.isnan(points), axis=0) >= 10]
    blank = np.isnan(points)
    if not blank.any():
        return points
    spread = np.maximum(np.nanstd(points, axis=0), 1e-12)
    standard = np.where(blank, random.normal(size=points.shape), (points - np.nanmean(points, axis=0)) / spread)
    rows, axes = points.shape
    for _ in range(REDRAW_ROUNDS):
        standard -= standard.mean(axis=0)
        precision = np.linalg.inv(standard.T @ standard / rows + (0.01 + axes / rows) * np.eye(axes))
        for axis in np.flatnonzero(blank.any(axis=0)):
            residual = standard @ precision[axis] / precision[axis, axis]
            missing = blank[:, axis]
            noise = random.normal(0, residual[~missing].std(), missing.sum())
            standard[missing, axis] += noise - residual[missing]
    filled: Array = standard * spread
    return filled
