"""The inner loops of k-means.

The search works in float32 on tiles of shape (tiles, axes, TILE), so that its loops vectorise across
rows. Tiles are padded with zeros, in the last tile's rows and up to a multiple of four axes.
"""

import numpy as np

from segmentry.cluster.compiled import compiled
from segmentry.common.arrays import Array

TILE = 256


@compiled(fastmath={"contract"})
def _measure(tiles: Array, tile: int, centres: Array, centre: int, out: Array) -> None:
    """Squared distances from one centre to one tile's rows."""
    for j in range(TILE):
        out[j] = 0
    for axis in range(0, tiles.shape[1], 4):
        w, x = np.float32(centres[centre, axis]), np.float32(centres[centre, axis + 1])
        y, z = np.float32(centres[centre, axis + 2]), np.float32(centres[centre, axis + 3])
        a, b, c, d = tiles[tile, axis], tiles[tile, axis + 1], tiles[tile, axis + 2], tiles[tile, axis + 3]
        for j in range(TILE):
            e, f, g, h = a[j] - w, b[j] - x, c[j] - y, d[j] - z
            out[j] += e * e + f * f + g * g + h * h


@compiled(fastmath={"reassoc"})
def add_centres(tiles: Array, count: int, centres: Array, given: int, draws: Array, scratch: Array) -> None:
    """Greedy k-means++: fills `centres[given:]`, each with the best of a line of `draws` in [0, 1).

    `scratch` is float32, of shape (draws per centre + 1, tiles, TILE).
    """
    nearest = scratch[-1]
    for tile in range(len(tiles)):
        for j in range(TILE):
            nearest[tile, j] = 1e30 if tile * TILE + j < count else 0.0
    for centre in range(len(centres)):
        trials = draws.shape[1] if centre >= given else 1
        total = 0.0
        for tile in range(len(tiles)):
            for j in range(TILE):
                total += nearest[tile, j]
        best, best_trial, best_row = np.inf, 0, 0
        for trial in range(trials):
            row = 0
            if centre >= given:
                left = draws[centre, trial] * total - nearest[0, 0]
                while left >= 0 and row < count - 1:
                    row += 1
                    left -= nearest[row // TILE, row % TILE]
                for axis in range(tiles.shape[1]):
                    centres[centre, axis] = tiles[row // TILE, axis, row % TILE]
            cost = 0.0
            for tile in range(len(tiles)):
                out = scratch[trial, tile]
                _measure(tiles, tile, centres, centre, out)
                for j in range(TILE):
                    out[j] = out[j] if out[j] < nearest[tile, j] else nearest[tile, j]
                    cost += out[j]
            if cost < best:
                best, best_trial, best_row = cost, trial, row
        if centre >= given:
            for axis in range(tiles.shape[1]):
                centres[centre, axis] = tiles[best_row // TILE, axis, best_row % TILE]
        for tile in range(len(tiles)):
            for j in range(TILE):
                nearest[tile, j] = scratch[best_trial, tile, j]


@compiled(fastmath={"reassoc"})
def lloyd(
    tiles: Array, centres: Array, labels: Array, sums: Array, scratch: Array, max_iter: int, tolerance: float
) -> float:
    """Moves `centres` until a step lowers the SSE by at most `tolerance` of itself. Returns the SSE.

    `labels` starts as -1. `sums` starts as zeros, with a last column that counts rows.
    `scratch` is float32, of shape (3, TILE).
    """
    width = tiles.shape[1]
    squared, best, winner = scratch[0], scratch[1], scratch[2]
    sse = np.inf
    for _ in range(max_iter):
        previous, sse, moved = sse, 0.0, 0
        for tile in range(len(tiles)):
            for j in range(TILE):
                best[j] = np.inf
            for centre in range(len(centres)):
                _measure(tiles, tile, centres, centre, squared)
                index = np.float32(centre)
                for j in range(TILE):
                    # Arithmetic, because a conditional store is slow or unvectorised on many processors.
                    closer = np.float32(squared[j] < best[j])
                    winner[j] += closer * (index - winner[j])
                    best[j] = min(squared[j], best[j])
            own = labels[tile * TILE : (tile + 1) * TILE]
            for j in range(len(own)):
                sse += best[j]
            for j in range(len(own)):
                new, old = np.int32(winner[j]), own[j]
                if new != old:
                    moved += 1
                    own[j] = new
                    sums[new, width] += 1
                    for axis in range(width):
                        sums[new, axis] += tiles[tile, axis, j]
                    if old >= 0:
                        sums[old, width] -= 1
                        for axis in range(width):
                            sums[old, axis] -= tiles[tile, axis, j]
        for centre in range(len(centres)):
            if sums[centre, width] > 0:
                for axis in range(width):
                    centres[centre, axis] = sums[centre, axis] / sums[centre, width]
        if moved == 0 or previous - sse <= tolerance * sse:
            break
    return sse


@compiled(fastmath={"reassoc", "contract"}, error_model="numpy")
def converge(
    points: Array,
    centres: Array,
    labels: Array,
    sums: Array,
    expiry: Array,
    drift: Array,
    max_iter: int,
) -> float:
    """Lloyd's steps in float64, until no row moves. Returns the SSE of the nearest centres.

    A row is measured again only once the centres have drifted far enough to use up its lead over the
    runner-up (Hamerly's bound). `labels` and `sums` start as in `lloyd`; `expiry` and `drift` as zeros.
    """
    count, width = points.shape
    for step in range(max_iter + 1):
        moved = 0
        for row in range(count):
            old = labels[row]
            if old >= 0 and expiry[row] > drift[old]:
                continue
            best, second, new = np.inf, np.inf, 0
            for centre in range(len(centres)):
                squared = 0.0
                for axis in range(width):
                    gap = points[row, axis] - centres[centre, axis]
                    squared += gap * gap
                second = min(second, max(best, squared))
                new = centre if squared < best else new
                best = min(best, squared)
            expiry[row] = drift[new] + np.sqrt(second) - np.sqrt(best)
            if new != old:
                moved += 1
                labels[row] = new
                sums[new, width] += 1
                for axis in range(width):
                    sums[new, axis] += points[row, axis]
                if old >= 0:
                    sums[old, width] -= 1
                    for axis in range(width):
                        sums[old, axis] -= points[row, axis]
        if moved == 0 or step == max_iter:
            break
        farthest = 0.0
        for centre in range(len(centres)):
            squared = 0.0
            if sums[centre, width] > 0:
                for axis in range(width):
                    mean = sums[centre, axis] / sums[centre, width]
                    squared += (mean - centres[centre, axis]) * (mean - centres[centre, axis])
                    centres[centre, axis] = mean
            drift[centre] += np.sqrt(squared)
            farthest = max(farthest, np.sqrt(squared))
        for centre in range(len(centres)):
            drift[centre] += farthest
    sse = 0.0
    for row in range(count):
        for axis in range(width):
            gap = points[row, axis] - centres[labels[row], axis]
            sse += gap * gap
    return sse
