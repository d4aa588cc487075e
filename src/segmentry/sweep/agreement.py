"""How far two labellings agree, on the leading rows that both cover."""

import numpy as np

from segmentry.common.arrays import Array


def cross_table(first: Array, second: Array) -> Array:
    """Row counts for each pair of labels. Line 0 and column 0 count noise."""
    first, second = first[: len(second)], second[: len(first)]
    lines, columns = int(first.max()) + 2, int(second.max()) + 2
    cells = (first.astype(np.int64) + 1) * columns + second + 1
    return np.bincount(cells, minlength=lines * columns).reshape(lines, columns)


def adjusted_rand(first: Array, second: Array) -> float:
    """1 for the same partition, and about 0 for unrelated ones. scikit-learn's takes far longer."""
    table = cross_table(first, second)
    # Ordered pairs of rows, as Python's integers, whose products cannot overflow.
    both, in_first, in_second, every = (
        int((counts * (counts - 1)).sum()) for counts in (table, table.sum(1), table.sum(0), table.sum())
    )
    if both == in_first == in_second:
        return 1.0
    chance = in_first * in_second
    return 2.0 * (both * every - chance) / ((in_first + in_second) * every - 2 * chance)


def purity(groups: Array, labels: Array) -> float:
    """The share of the labels that can be told from the groups alone."""
    table = cross_table(groups, labels)
    return float(table.max(axis=1).sum() / table.sum())


def best_jaccards(labels: Array, k: int, others: Array) -> Array:
    """For each of the k clusters, its overlap with the most similar of `others`; NaN if it has no rows."""
    table = cross_table(labels, others)
    sizes = table.sum(axis=1)
    overlaps = table / np.maximum(sizes[:, None] + table.sum(axis=0) - table, 1)
    best = np.full(k, np.nan)
    best[: len(table) - 1] = np.where(sizes > 0, overlaps[:, 1:].max(axis=1, initial=0), np.nan)[1:]
    return best
