"""Canopies: a cheap cover of the rows by small groups, each around a leading row."""

from typing import NamedTuple

import numpy as np

from segmentry.cluster.distances import Distance
from segmentry.common.arrays import Array
from segmentry.common.threads import chunks, map_threads

_BLOCK = 256


class Canopies(NamedTuple):
    leaders: Array  # row numbers
    membership: Array  # each row's canopy
    sizes: Array


def find_canopies(points: Array, distance: Distance, most: int, threads: int = 1) -> Canopies:
    """A row leads a new canopy if no leader lies within the radius. Then every row joins the nearest."""
    probes = max(1, min(most // 2, len(points) // 2))
    radius = np.median(distance.between(points[-_BLOCK:], points[:probes]).min(axis=1))
    leaders = [0]
    for rows in chunks(len(points), _BLOCK):
        uncovered = rows.start + np.flatnonzero(distance.between(points[rows], points[leaders]).min(1) > radius)
        near = distance.between(points[uncovered], points[uncovered]) <= radius
        covered = np.zeros(len(uncovered), bool)
        for place, row in enumerate(uncovered):
            if not covered[place] and len(leaders) < most:
                leaders.append(row)
                covered |= near[place]
        if len(leaders) == most:
            break
    targets = distance.targets(points[leaders])
    nearest = map_threads(
        lambda rows: targets.distances(points[rows]).argmin(1), chunks(len(points), _BLOCK), threads
    )
    used, membership, sizes = np.unique(np.concatenate(nearest), return_inverse=True, return_counts=True)
    return Canopies(np.array(leaders)[used], membership, sizes)
