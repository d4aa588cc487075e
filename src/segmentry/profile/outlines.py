"""The shapes of the data, made coarse enough to pass the gate: bars, dots and trees."""

from collections.abc import Iterator

import numpy as np

from segmentry.cluster.clustering import Dendrogram
from segmentry.common.arrays import Array
from segmentry.profile.disclosure import Gate

FEWEST_BARS, MOST_BARS = 8, 30
NEAR = 0.25  # of a plot's width: rows farther apart than this do not lie together
PLACES = 250  # across a plot, about one for every two pixels


def bars(gate: Gate, values: Array, low: float, high: float) -> list[float]:
    """A histogram's bars, as shares of the tallest. The rows beyond an end count at that end."""
    present = values[~np.isnan(values)]
    whole = high - low < MOST_BARS and bool((present == np.rint(present)).all())
    count = int(np.clip(len(present) // gate.min_rows, FEWEST_BARS, MOST_BARS))
    if whole or low == high:
        count = round(high - low) + 1
    slots = (present - low) * count / (high - low or 1)
    heights = _levelled(gate, np.bincount(slots.clip(0, count - 1).astype(int), minlength=count))
    return [float(f"{height:.2g}") for height in heights / heights.max()]


def _levelled(gate: Gate, counts: Array) -> Array:
    """A bar of too few rows is spread over its neighbours, empty ones included, until they hold enough."""
    edges, held = [0], 0
    for place, count in enumerate(counts):
        if not held and count >= gate.min_rows and place > edges[-1]:
            edges.append(place)  # an empty stretch between full bars stays empty
        held += count
        if held >= gate.min_rows:
            edges, held = [*edges, place + 1], 0
    if held:
        edges = edges[:-1]
        while len(edges) > 1 and not counts[edges[-1] :].sum() >= gate.min_rows:
            edges.pop()
    widths = np.diff(np.unique([*edges, len(counts)]))
    heights: Array = np.repeat(np.add.reduceat(counts, np.cumsum(widths) - widths) / widths, widths)
    return heights


def dots(gate: Gate, points: Array, segment: Array) -> tuple[list[list[float]], dict[int, list[float]]]:
    """Per dot: x, y, its segment and its rows. Also each segment's centre.

    A dot is the mean of `min_rows` or more neighbours in one segment. Rows with no such neighbours have none.
    """
    from scipy.spatial import KDTree

    known = ~np.isnan(points).any(axis=1)
    points, segment = points[known], segment[known]
    low, high = np.transpose([gate.quantiles(axis, [0, 1]) for axis in points.T])
    if np.isnan(low).any():
        return [], {}
    span = np.where(high > low, high - low, 1)
    places = PLACES * (10 if gate.is_open else 1)
    decimals = 1 - np.floor(np.log10(span / places)).astype(int)

    def positions(groups: list[Array]) -> list[list[float]]:
        sizes = np.array([len(group) for group in groups])
        sums = np.add.reduceat(np.concatenate(groups).clip(0, 1), sizes.cumsum() - sizes)
        snapped = low + span * np.rint(sums / sizes[:, None] * places) / places
        return [list(map(round, position, decimals.tolist())) for position in snapped.tolist()]

    found, centres = [], {}
    for number in np.unique(segment).tolist():
        own = (points[segment == number] - low) / span
        if gate.too_few(len(own)):
            continue
        [centres[number]] = positions([own])
        if gate.is_open:
            exact = low + span * np.rint(own * places) / places
            found += [[x, y, number, 1] for x, y in exact.round(decimals.max()).tolist()]
            continue
        crowded = own[KDTree(own).query(own, [gate.min_rows])[0][:, 0] <= NEAR]
        groups = [g for g in _neighbourhoods(crowded, gate.min_rows) if max(_sides(g)) <= 2 * NEAR]
        if groups:
            found += [[*at, number, len(group)] for at, group in zip(positions(groups), groups, strict=True)]
    return found, centres


def _sides(points: Array) -> list[float]:
    """In plain Python, which is the faster for the thousands of small groups."""
    return [max(axis) - min(axis) for axis in points.T.tolist()]


def _neighbourhoods(points: Array, size: int) -> Iterator[Array]:
    """Halves the points along their longer side until the pieces hold fewer than twice `size`."""
    if len(points) >= 2 * size:
        width, height = _sides(points)
        ordered = points[points[:, int(height > width)].argsort(kind="stable")]
        half = len(points) // size // 2 * size
        yield from _neighbourhoods(ordered[:half], size)
        yield from _neighbourhoods(ordered[half:], size)
    elif len(points) >= size:
        yield points


def pruned(gate: Gate, tree: Dendrogram) -> tuple[list[list[float]], list[int]]:
    """The tree's merges, in SciPy's format, and its leaves' sizes, without the branches of too few rows."""
    sizes = dict(enumerate(tree.leaf_sizes))
    stands_for, merges = {node: node for node in sizes}, {}
    for node, (first, second, height, _) in enumerate(tree.linkage.tolist(), len(tree.leaf_sizes)):
        sides = [stands_for[int(first)], stands_for[int(second)]]
        enough = [side for side in sides if not gate.too_few(sizes[side])]
        stands_for[node], sizes[node] = enough[0] if len(enough) == 1 else node, sum(sizes[s] for s in sides)
        if len(enough) == 2:
            merges[node] = sides, height
    leaves = [side for sides, _ in merges.values() for side in sides if side not in merges]
    place = {node: number for number, node in enumerate([*leaves, *merges])}
    under = dict.fromkeys(leaves, 1)
    for node, (sides, _) in merges.items():
        under[node] = sum(under[side] for side in sides)
    linkage = [
        [*map(place.__getitem__, sides), height if gate.is_open else float(f"{height:.3g}"), under[node]]
        for node, (sides, height) in merges.items()
    ]
    return linkage, [sizes[leaf] for leaf in leaves]
