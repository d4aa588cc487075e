"""The sweep step: one method's candidate clusterings, and the evidence for each."""

import numpy as np

from segmentry.cluster.clustering import Clustering
from segmentry.cluster.methods import find_candidates
from segmentry.common.arrays import Array
from segmentry.common.threads import map_threads
from segmentry.config.methods import METHODS, Method
from segmentry.config.study import Study
from segmentry.scale.distance import learn_distance
from segmentry.scale.space import Space
from segmentry.sweep.evidence import Evidence, Sweep
from segmentry.sweep.indices import measure_scatter, separation_indices
from segmentry.sweep.resampling import REFERENCE_ROWS, RESAMPLE_ROWS, gap_statistics, stabilities
from segmentry.sweep.silhouettes import Silhouette, measure_silhouettes, silhouette_notes


def sweep_method(space: Space, method: Method, study: Study, threads: int) -> Sweep:
    rows = len(space.points)
    ks = range(1, min(study.sweep.k_max, rows - 1) + 1)
    distance = learn_distance(space, study.fit)
    candidates = find_candidates(space.points, distance, method, study, ks, threads, space.questions)
    clusterings = candidates.clusterings
    prepared = np.asfortranarray(distance.prepare(space.points))
    silhouettes = measure_silhouettes(space.points, [found.labels for found in clusterings], distance, threads)
    notes = silhouette_notes(silhouettes, rows)
    evidence = map_threads(
        lambda both: _describe(prepared, *both), zip(clusterings, silhouettes, strict=True), threads
    )
    if METHODS[method].finds_k:
        return Sweep(candidates=candidates, evidence=evidence, notes=notes)

    stability = stabilities(space, distance, clusterings, study, threads)
    by_squares = distance.is_euclidean and METHODS[method].family in ("centres", "linkage")
    statistics = gap_statistics(prepared, clusterings, study, threads) if by_squares else {}
    if rows > RESAMPLE_ROWS:
        notes.append(f"Stability for each k comes from samples of at most {RESAMPLE_ROWS:,} rows.")
    if statistics and rows > REFERENCE_ROWS:
        notes.append(f"The gap statistic comes from a sample of {REFERENCE_ROWS:,} rows.")
    sse = {row.k: row.sse for row in evidence}
    for place, row in enumerate(evidence):
        gap, gap_error = statistics.get(row.k, (None, None))
        fall = sse[row.k - 1] - row.sse if row.k - 1 in sse else None
        evidence[place] = row.replace(
            sse_fall=fall, gap=gap, gap_error=gap_error, stability=stability.get(row.k)
        )
    return Sweep(candidates=candidates, evidence=evidence, notes=notes)


def _describe(prepared: Array, clustering: Clustering, silhouette: Silhouette) -> Evidence:
    labels = clustering.labels
    scatter = measure_scatter(prepared, labels)
    calinski_harabasz, davies_bouldin = separation_indices(scatter)
    shares = np.bincount(labels[labels >= 0], minlength=1) / len(labels)
    low, high = silhouette.interval or (None, None)
    # A method that ran on a sample stays comparable with one that ran on all rows.
    to_all_rows = len(prepared) / len(labels)
    return Evidence(
        k=clustering.k,
        sse=scatter.within * to_all_rows,
        between_ss=scatter.between * to_all_rows,
        silhouette=silhouette.mean,
        silhouette_low=low,
        silhouette_high=high,
        calinski_harabasz=calinski_harabasz,
        davies_bouldin=davies_bouldin,
        smallest_share=shares.min(),
        largest_share=shares.max(),
    )
