"""Whether the rows thin out between two clusters."""

from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from segmentry.common.arrays import Array

STEPS = 12  # between the two centres
OVERHANG = 4  # steps counted beyond each centre
TUBE_SHARE = 0.9
DEPTH = 0.9  # a valley's density is at most this share of the density on both sides
CHANCE = 0.6
FEWEST_ROWS, ENOUGH_ROWS = 3, 150

_EDGES = np.arange(-OVERHANG, STEPS + OVERHANG + 1) / STEPS
_WINDOWS = np.column_stack(np.triu_indices(len(_EDGES), 2))
_FLOORS = _WINDOWS[(_WINDOWS[:, 0] > OVERHANG) & (_WINDOWS[:, 1] < OVERHANG + STEPS)]
# A bank is a window that reaches the first centre; the second centre's are found by mirroring.
_BANKS = _WINDOWS[(_WINDOWS[:, 0] <= OVERHANG + 1) & (abs(_WINDOWS[:, 1] - OVERHANG - 3) <= 3)]


class Valley(NamedTuple):
    strength: float  # standard errors by which the floor lies below the lower bank
    beyond: Array  # the rows on the second cluster's side of the floor


def find_valley(points: Array, first: Array, second: Array, depth: float = DEPTH) -> Valley:
    """Counts rows along the line through both centres. `first` and `second` mark the clusters' rows.

    It looks once in a tube that takes in the rows of any cluster, and once at the two clusters alone,
    since in many dimensions a third cluster can fill the tube.
    """
    if min(first.sum(), second.sum()) < FEWEST_ROWS:
        return Valley(0.0, second)
    along, across = _tube_coordinates(points, first, second)
    best = (0.0, 0.5)
    for members in (first, second):
        radius = np.sort(across[members])[int(TUBE_SHARE * members.sum())]
        best = max(best, _deepest(along[across <= radius], depth))
    best = max(best, _deepest(along[first | second], depth))
    # Among few rows, the deepest of many windows is deep by chance, and DEPTH is no guard against that.
    chance = CHANCE * max(0.0, 1 - (first.sum() + second.sum()) / ENOUGH_ROWS)
    return Valley(best[0] - chance, along > best[1])


def _tube_coordinates(points: Array, first: Array, second: Array) -> tuple[Array, Array]:
    """Each row's place on Fisher's discriminant (0 and 1 at the centres), and squared distance from it."""
    sizes = np.array([first.sum(), second.sum()])
    rows, axes = sizes.sum(), points.shape[1]
    start, end = points[first].mean(axis=0), points[second].mean(axis=0)
    within = np.vstack([points[first] - start, points[second] - end])
    scatter = within.T @ within
    # Shrinking towards a sphere steadies the direction where rows are few for the number of axes.
    variance = np.trace(scatter) / (rows * axes) + 1e-12
    scatter += variance * (3 * axes + 0.01 * rows) * np.eye(axes)
    whiten = np.linalg.inv(np.linalg.cholesky(scatter)).T
    offset, line = (points - start) @ whiten, (end - start) @ whiten
    length = line @ line + 1e-12
    along = offset @ line / length
    across = np.einsum("ij,ij->i", offset, offset) - along**2 * length

    # A direction fitted to a row pushes that row away from the border. The discriminant is a regression
    # on the cluster, so leverage gives each row's place as if it had been left out.
    both, share = first | second, sizes[1] / rows
    between = length * sizes.prod() / rows
    explained = between / (1 + between)
    leverage = 1 / rows + across[both] + (along[both] - share) ** 2 * length / (1 + between)
    fitted, target = explained * (along[both] - share), second[both] - share
    held_out = (fitted - leverage * target) / np.maximum(1 - leverage, 0.05)
    along[both] = share + held_out / max(explained, 1e-12)
    across[both] /= np.maximum(1 - across[both], 0.05)
    return along, across


def _deepest(along: Array, depth: float) -> tuple[float, float]:
    below = np.searchsorted(np.sort(along), _EDGES)
    left = _fall(below, _FLOORS, depth)
    right = _fall(below[-1] - below[::-1], len(_EDGES) - 1 - _FLOORS[:, ::-1], depth)
    strength = np.minimum(left, right)
    best = int(strength.argmax())
    return (
        float(strength[best]),
        float(_EDGES[_FLOORS[best]].mean()),
    )


def _fall(below: Array, floors: Array, depth: float) -> Array:
    """For each floor, the likelihood-ratio z of its fall from the best bank before it."""
    floor, bank = np.diff(below[floors]), np.diff(below[_BANKS]).T
    floor_width, bank_width = depth * np.diff(floors), np.diff(_BANKS).T
    expected = (floor + bank) * floor_width / (floor_width + bank_width) + 1e-9
    deviance = xlogy(floor, floor / expected) + xlogy(bank, bank / (floor + bank - expected + 2e-9))
    counts = (floor < expected) & (_BANKS[:, 1] <= floors[:, :1])
    strength: Array = (np.sqrt(2 * np.maximum(deviance, 0)) * counts).max(axis=1)
    return strength
