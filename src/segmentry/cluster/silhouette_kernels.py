"""Sums of distances by cluster, for many labellings at once."""

from segmentry.cluster.compiled import compiled
from segmentry.common.arrays import Array


@compiled()
def add_by_cluster(block: Array, slots: Array, ends_run: Array, run: Array, sums: Array) -> None:
    """Adds each line of `block` to the lines of `sums` that `slots` names for it.

    Consecutive lines with the same slots are first added up in `run`, which starts as zeros.
    """
    for line in range(block.shape[0]):
        for j in range(len(run)):
            run[j] += block[line, j]
        if ends_run[line]:
            for labelling in range(slots.shape[1]):
                total = sums[slots[line, labelling]]
                for j in range(len(run)):
                    total[j] += run[j]
            for j in range(len(run)):
                run[j] = 0.0
