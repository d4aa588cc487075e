"""The number columns without the false gaps that spikes, whole numbers and short scales make."""

import numpy as np
from scipy.special import ndtri

from segmentry.common.arrays import Array

SCALE_LEVELS = 11  # a column with no more values is read as a rating, such as 0 to 10


def smooth_numbers(numbers: Array, filled: Array, random: np.random.Generator) -> Array:
    """With ties spread, and spikes and filled blanks redrawn from other rows. A gap that is left is real."""
    axes = []
    for column, known in zip(numbers.T, ~filled.T, strict=True):
        smooth = np.full(len(column), np.nan)
        if known.any() and np.ptp(column[known]):
            smooth[known] = _spread_ties(column[known], random)
        blank = np.isnan(smooth)
        if np.count_nonzero(~blank) >= 10:  # fewer values would be a few spikes again
            smooth[blank] = random.choice(smooth[~blank], blank.sum())
            axes.append(smooth)
    return np.column_stack(axes) if axes else numbers[:, :0]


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
