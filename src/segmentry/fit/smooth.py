"""The number columns without the false gaps that spikes, whole numbers and short scales make."""

import numpy as np
from scipy.special import ndtri

from segmentry.common.arrays import Array
from segmentry.scale.space import Space

GAP_ROWS = 5_000
GAP_CELLS = 200_000
GAP_AXES = 200
SCALE_LEVELS = 11  # a column with no more values than this is read as a rating
REDRAW_ROUNDS = 4


def smooth_numbers(space: Space, seed: int) -> Array:
    """The leading rows' numbers, with ties spread and spikes redrawn. A gap that is left is a real one."""
    numbers = space.axes[:GAP_ROWS, np.array(space.is_number, bool)]
    numbers = numbers[:, np.ptp(numbers, axis=0) > 0]
    if numbers.shape[1] > GAP_AXES:
        numbers = numbers[:, np.linspace(0, numbers.shape[1] - 1, GAP_AXES).astype(int)]
    numbers = numbers[: GAP_CELLS // max(numbers.shape[1], 1)]
    random = np.random.default_rng(seed)
    smooth = np.empty(numbers.shape)
    for axis, column in enumerate(numbers.T):
        smooth[:, axis] = _spread_ties(column, random)
    return _redraw(smooth, random)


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
