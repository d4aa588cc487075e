"""Evidence from running a method again: on resampled rows, and on evenly spread points."""

from collections.abc import Sequence

import numpy as np

from segmentry.cluster.clustering import Clustering
from segmentry.cluster.distances import Distance
from segmentry.cluster.methods import repeat_quickly
from segmentry.common.arrays import Array
from segmentry.common.threads import map_threads
from segmentry.config.study import Study
from segmentry.scale.space import Space
from segmentry.sweep.agreement import adjusted_rand
from segmentry.sweep.indices import measure_scatter

RESAMPLES = 8
RESAMPLE_ROWS = 1_500
RESAMPLE_SHARE = 0.7
REFERENCES = 4
REFERENCE_ROWS = 500


def stabilities(
    space: Space, distance: Distance, clusterings: Sequence[Clustering], study: Study, threads: int
) -> dict[int, float]:
    """Per k, the mean adjusted Rand index between the clustering and its repeats on part of the rows."""
    labelled = len(clusterings[0].labels)
    count = min(RESAMPLE_ROWS, int(RESAMPLE_SHARE * labelled))
    whole = {clustering.k: clustering.labels for clustering in clusterings if 1 < clustering.k < count}

    def repeat(number: int) -> dict[int, float]:
        rows = np.random.default_rng([study.seed, number]).choice(labelled, count, replace=False)
        return {
            again.k: adjusted_rand(whole[again.k][rows[: len(again.labels)]], again.labels)
            for again in repeat_quickly(
                space.points[rows], distance, clusterings[0], study, list(whole), questions=space.questions
            )
            if again.k in whole
        }

    repeats = map_threads(repeat, range(RESAMPLES), threads) if whole else []
    return {k: float(np.mean([found.get(k, 0.0) for found in repeats])) for k in whole}


def gap_statistics(
    prepared: Array, clusterings: Sequence[Clustering], study: Study, threads: int
) -> dict[int, tuple[float, float]]:
    """Per k, Tibshirani's gap and its error, against a uniform box along the principal axes."""
    sample = prepared[:REFERENCE_ROWS] - prepared[:REFERENCE_ROWS].mean(axis=0)
    sides = np.ptp(sample @ np.linalg.svd(sample, full_matrices=False)[2].T, axis=0)
    observed = {found.k: measure_scatter(sample, found.labels[: len(sample)]).within for found in clusterings}
    ks = [k for k, within in observed.items() if within > 1e-12 * np.sum(sample**2)]

    def reference(number: int) -> dict[int, float]:
        box = np.random.default_rng([study.seed, number]).random((len(sample), len(sides))) * sides
        return {
            found.k: measure_scatter(box, found.labels).within
            for found in repeat_quickly(box, Distance(), clusterings[0], study, ks)
        }

    references = map_threads(reference, range(REFERENCES), threads) if ks else []
    statistics = {}
    for k in ks:
        if all(found.get(k) for found in references):
            logs = np.log([found[k] / observed[k] for found in references])
            statistics[k] = float(logs.mean()), float(logs.std() * np.sqrt(1 + 1 / REFERENCES))
    return statistics
