"""Rows with case weights, as plain rows that any method can take. All the weights here are above zero.

Evidence comes from rows that are drawn at most once, since copies of a row would pass for a dense, stable
group. Copies serve only to place centres and to learn scales, where they are the same thing as weights.
"""

import numpy as np

from segmentry.common.arrays import Array

TRIMMED = 0.1  # of the total weight. Following the few heaviest rows exactly would cost most of the others.
FEWEST_DRAWN = 200  # with fewer, the luck of the draw would matter more than the weights
COPIES = 50  # of the average row, so that rounding changes its weight by 1% at most
MOST_COPIES, MOST_CELLS = 400_000, 10_000_000


def are_equal(weights: Array) -> bool:
    return bool((weights == weights[:1]).all())


def drawn(weights: Array) -> Array:
    """A mask that takes each row with a chance in proportion to its weight, and the heaviest for certain."""
    if are_equal(weights) or len(weights) <= FEWEST_DRAWN:
        return np.ones(len(weights), bool)
    ceilings = np.sort(weights)
    kept = ceilings.cumsum() + ceilings * np.arange(len(weights))[::-1]
    trimming = np.interp((1 - TRIMMED) * kept[-1], kept, ceilings)
    # The rows drawn under a ceiling are kept / ceiling, which is linear in 1 / ceiling between two weights.
    enough = 1 / np.interp(FEWEST_DRAWN, (kept / ceilings)[::-1], 1 / ceilings[::-1])
    return _rounded(np.minimum(weights / min(trimming, enough), 1)) > 0


def copied(weights: Array, width: int = 1) -> Array:
    """Row numbers, each as often as its weight says, and spread so that any leading slice is in proportion."""
    if are_equal(weights):
        return np.arange(len(weights))
    most = max(len(weights), min(COPIES * len(weights), MOST_COPIES, MOST_CELLS // width))
    is_count = weights.sum() <= most and not (weights % 1).any()
    counts = _rounded(weights if is_count else weights * (most / weights.sum()))
    rows = np.repeat(np.arange(len(weights)), counts)
    copy = np.arange(len(rows)) - (counts.cumsum() - counts)[rows]
    spread: Array = rows[np.argsort((copy + (rows + 0.5) / len(weights)) / counts[rows], kind="stable")]
    return spread


def _rounded(amounts: Array) -> Array:
    """Whole numbers that keep the running total, so that small amounts add up and are not all lost."""
    whole: Array = np.diff(np.floor(amounts.cumsum() + 0.5), prepend=0).astype(np.intp)
    return whole
