"""Defaults that keep a few extreme rows from deciding the segments. Neither depends on the unit."""

import numpy as np

from segmentry.common.arrays import Array

STRONG_SKEW = 0.7
EVEN_SKEW = 0.1
TAIL_QUANTILES = (0.5, 0.25, 0.1, 0.01)
MOST_NEGATIVE = 0.2  # with more, zero is no natural origin to compress from
OUTER_SHARE = 0.01
HANDFUL = 5
SPARSE_SHARE, SPARSE_REACH = 0.05, 3
BOUND_MARGIN = 0.25


def compress(values: Array, tail: float | None) -> Array:
    """Linear below `tail` and logarithmic above it, so that no gap opens beside zero."""
    if tail is None:
        return values
    sizes: Array = np.log1p(np.abs(values) / tail)
    sizes *= np.sign(values)
    return sizes


def has_long_tail(values: Array) -> bool:
    """Above, and not for a handful of extreme rows alone."""
    return len(values) > 0 and _skew(np.clip(values, *_inner_range(values))) >= STRONG_SKEW


def learn_tail(values: Array) -> float | None:
    """The amount past which a column is compressed, or None if it is not strongly skewed."""
    inner = np.clip(values, *_inner_range(values))
    if not _skew(inner) >= STRONG_SKEW or np.mean(inner < 0) > MOST_NEGATIVE:
        return None
    # The gentlest that evens the column out. The more zeros it has, the longer the linear stretch must be.
    floor = np.clip(2 * np.mean(inner <= 0), TAIL_QUANTILES[-1], 0.25)
    tails = np.quantile(np.abs(values[values != 0]), np.maximum(TAIL_QUANTILES, floor))
    return float(next((tail for tail in tails if _skew(compress(inner, tail)) < EVEN_SKEW), tails[-1]))


def sparse_spread(values: Array) -> float:
    """The least spread for a column that is nearly all one value, whose few others would get vast z-scores."""
    offsets = np.abs(values - np.median(values))
    return float(offsets.max() / SPARSE_REACH) if np.mean(offsets > 0) < SPARSE_SHARE else 0.0


def automatic_bounds(values: Array) -> tuple[float, float]:
    """Bounds a little beyond the outer rows, on the scale that the column will be clustered on."""
    tail = learn_tail(values)
    low, high = compress(np.array(_inner_range(values)), tail)
    if low == high:
        return float(values.min()), float(values.max())
    bounds = np.array([low, high]) + BOUND_MARGIN * (high - low) * np.array([-1, 1])
    if tail is not None:
        bounds = np.sign(bounds) * np.expm1(np.abs(bounds)) * tail
    # An extreme row joins the last ordinary one, so that it keeps a value that the column can have.
    inside = values[(values >= bounds[0]) & (values <= bounds[1])]
    return (
        float(inside.min() if values.min() < bounds[0] else bounds[0]),
        float(inside.max() if values.max() > bounds[1] else bounds[1]),
    )


def _inner_range(values: Array) -> tuple[float, float]:
    share = max(OUTER_SHARE, min(HANDFUL / len(values), 0.05))
    low, high = np.quantile(values, [share, 1 - share])
    return float(low), float(high)


def _skew(values: Array) -> float:
    if values.min() == values.max():
        return 0.0
    standard = (values - values.mean()) / values.std()
    return float(np.mean(standard * standard * standard))
