"""DBSCAN for a whole grid, from blocks of distances. No list of neighbours is ever held."""

from segmentry.cluster.compiled import compiled
from segmentry.common.arrays import Array


@compiled()
def count_neighbours(block: Array, radii: Array, counts: Array) -> None:
    """Counts each line's distances at the smallest of the ascending radii that takes them in."""
    widest = radii[-1]
    for line in range(block.shape[0]):
        for j in range(block.shape[1]):
            if block[line, j] <= widest:
                level = 0
                for radius in radii:
                    level += block[line, j] > radius
                counts[line, level] += 1


@compiled()
def _root(forests: Array, forest: int, row: int) -> int:
    while forests[forest, row] != row:
        forests[forest, row] = forests[forest, forests[forest, row]]
        row = forests[forest, row]
    return row


@compiled()
def _join(forests: Array, forest: int, a: int, b: int) -> None:
    a, b = _root(forests, forest, a), _root(forests, forest, b)
    forests[forest, max(a, b)] = min(a, b)


@compiled()
def link(
    block: Array, start: int, radii: Array, core_from: Array, forests: Array, reach: Array, host: Array
) -> None:
    """Takes in the distances from rows `start...` to the rows from `start` on.

    `core_from[row, count]` is the first radius at which a row is a core for that neighbour count.
    Two cores are joined only in the first cell that links them; `settle` hands that on to wider radii.
    `host` is the nearest core of a row that is none itself, and `reach` the distance to it.
    """
    levels, widest = len(radii), radii[-1]
    for line in range(block.shape[0]):
        a = start + line
        for j in range(line + 1, block.shape[1]):
            gap = block[line, j]
            if gap > widest:
                continue
            b, level = start + j, 0
            for radius in radii:
                level += gap > radius
            for count in range(core_from.shape[1]):
                first, second = core_from[a, count], core_from[b, count]
                core, border = (a, b) if first <= second else (b, a)
                linked = max(level, first, second)
                for cell in range(count * levels + max(level, min(first, second)), count * levels + linked):
                    if gap < reach[cell, border]:
                        reach[cell, border], host[cell, border] = gap, core
                cell = count * levels + linked
                if linked < levels and forests[cell, a] != forests[cell, b]:
                    _join(forests, cell, a, b)


@compiled()
def settle(forests: Array, levels: int) -> None:
    """Leaves each row's root in every cell."""
    for cell in range(len(forests)):
        if cell % levels:
            for row in range(forests.shape[1]):
                _join(forests, cell, row, int(forests[cell - 1, row]))
        for row in range(forests.shape[1]):
            forests[cell, row] = _root(forests, cell, row)
