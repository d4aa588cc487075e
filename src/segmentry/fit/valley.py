"""How strongly a gap parts two clusters."""

import numpy as np
from scipy.special import xlogy

from segmentry.common.arrays import Array

STEPS = 24  # between the two centres; a multiple of 6, for the windows below
DEPTH = 0.75  # a dip of under a quarter is no gap, however many rows show it
APART = 3.2  # standard deviations between the two halves of an even spread; a bell curve's lie closer
# Few rows cannot show a dip, but can show their distance. On generated tables, 2 to 5 do equally well.
APART_WEIGHT = 3  # standard errors of the dip that one standard deviation more is worth

_BANK = STEPS // 6  # rows are counted this far to each side of a centre
_EDGES = np.arange(-_BANK, STEPS + _BANK + 1) / STEPS
# The valley's floor is any window of a sixth, a third or half of the way that keeps clear of both centres.
_START, _END = np.array(
    [(at, at + w) for w in (_BANK, 2 * _BANK, 3 * _BANK) for at in range(2 * _BANK - 1, STEPS + 2 - w)]
).T


def gap_strength(first: Array, second: Array) -> float:
    """In standard errors, from how far the rows thin out between two clusters and how far apart they lie."""
    if min(len(first), len(second)) < 3 or not first.size:  # no spread once a row is left out
        return -np.inf
    along = _discriminant(first, second)
    own, other = np.sort(along[: len(first)]), np.sort(along[len(first) :])
    start, end = own[len(own) // 2], other[len(other) // 2]
    # The mean deviation, scaled to a bell curve's standard deviation, is little swayed by stray rows.
    spread = (np.abs(own - start).mean() + np.abs(other - end).mean()) / 2 * np.sqrt(np.pi / 2)
    chance = 2 * np.sqrt(1 / len(own) + 1 / len(other))  # two standard errors
    return _dip(along) + APART_WEIGHT * float((end - start) / (spread + 1e-12) - chance - APART)


def _discriminant(first: Array, second: Array) -> Array:
    """Each row's place on Fisher's discriminant, with 0 and 1 at the centres."""
    rows, axes = len(first) + len(second), first.shape[1]
    start, end = first.mean(axis=0), second.mean(axis=0)
    within = np.vstack([first - start, second - end])
    spreads, directions = np.linalg.eigh(within.T @ within)
    # Shrinking towards a sphere steadies the direction where rows are few for the number of axes. The
    # sphere has the median spread, since the mean would be that of one long axis, such as overall size.
    typical = np.median(spreads[-min(rows - 2, axes) :])
    least = typical * (3 * axes / rows + 0.01) + 1e-12 * (1 + spreads[-1])
    whiten = directions / np.sqrt(spreads.clip(0) + least)
    offset, line = within @ whiten, (end - start) @ whiten
    offset[len(first) :] += line
    length = line @ line + 1e-12
    along = offset @ line / length
    across = np.einsum("ij,ij->i", offset, offset) - along**2 * length

    # A direction fitted to a row pushes that row away from the border. The discriminant is a regression
    # on the cluster, so leverage gives each row's place as if it had been left out.
    share, between = len(second) / rows, length * len(first) * len(second) / rows
    explained = between / (1 + between)
    leverage = 1 / rows + across + (along - share) ** 2 * length / (1 + between)
    fitted, target = explained * (along - share), (np.arange(rows) >= len(first)) - share
    held_out: Array = (fitted - leverage * target) / np.maximum(1 - leverage, 0.05)
    return share + held_out / max(explained, 1e-12)


def _dip(along: Array) -> float:
    """The likelihood-ratio z by which the deepest floor lies below the lower of its two banks."""
    below, last = np.searchsorted(np.sort(along), _EDGES), len(_EDGES) - 1
    left, right = np.minimum(_START, 2 * _BANK), np.maximum(_END, last - 2 * _BANK)
    floor, floor_width = below[_END] - below[_START], DEPTH * (_END - _START)
    bank, bank_width = np.array([below[left] - below[0], below[last] - below[right]]), [left, last - right]
    expected = (floor + bank) * floor_width / (floor_width + bank_width) + 1e-9
    deviance = xlogy(floor, floor / expected) + xlogy(bank, bank / (floor + bank - expected + 2e-9))
    return float((np.sign(expected - floor) * np.sqrt(2 * np.maximum(deviance, 0))).min(axis=0).max())
