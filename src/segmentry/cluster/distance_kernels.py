"""Blocks of distances in float64.

Every loop runs across the columns of the block and takes the axes in order, so it vectorises without
regrouping a sum: an entry does not depend on what else is in its block.
"""

import numpy as np

from segmentry.cluster.compiled import compiled
from segmentry.common.arrays import Array

_STRIP = 256


@compiled(fastmath={"contract"})
def squares(rows: Array, columns: Array, root: bool, out: Array) -> None:
    width, count = columns.shape
    whole = width - width % 4
    for start in range(0, count, _STRIP):
        stop = start + _STRIP
        for row in range(rows.shape[0]):
            total = out[row, start:stop]
            for j in range(len(total)):
                total[j] = 0.0
            # Four axes at a time: the running total is loaded and stored a quarter as often.
            for axis in range(0, whole, 4):
                a, b = columns[axis, start:stop], columns[axis + 1, start:stop]
                c, d = columns[axis + 2, start:stop], columns[axis + 3, start:stop]
                w, x, y, z = rows[row, axis], rows[row, axis + 1], rows[row, axis + 2], rows[row, axis + 3]
                for j in range(len(total)):
                    e, f, g, h = a[j] - w, b[j] - x, c[j] - y, d[j] - z
                    total[j] = total[j] + e * e + f * f + g * g + h * h
            for axis in range(whole, width):
                a, w = columns[axis, start:stop], rows[row, axis]
                for j in range(len(total)):
                    total[j] += (a[j] - w) * (a[j] - w)
            if root:
                for j in range(len(total)):
                    total[j] = np.sqrt(total[j])


PRODUCTS, ABSOLUTE, LARGEST, MISMATCHES, CUBES, POWERS = range(6)


@compiled()
def fold(rows: Array, columns: Array, term: int, power: float, out: Array) -> None:
    """Combines one kind of term over the axes. `out` starts as zeros."""
    width, count = columns.shape
    for start in range(0, count, _STRIP):
        for row in range(rows.shape[0]):
            total = out[row, start : start + _STRIP]
            for axis in range(width):
                values, own = columns[axis, start : start + _STRIP], rows[row, axis]
                if term == PRODUCTS:
                    for j in range(len(total)):
                        total[j] += values[j] * own
                elif term == ABSOLUTE:
                    for j in range(len(total)):
                        total[j] += abs(values[j] - own)
                elif term == LARGEST:
                    for j in range(len(total)):
                        size = abs(values[j] - own)
                        total[j] = size if size > total[j] else total[j]
                elif term == MISMATCHES:
                    for j in range(len(total)):
                        total[j] += 1.0 if values[j] != own else 0.0
                elif term == CUBES:
                    for j in range(len(total)):
                        size = abs(values[j] - own)
                        total[j] += size * size * size
                else:
                    for j in range(len(total)):
                        total[j] += abs(values[j] - own) ** power
