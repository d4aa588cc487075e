"""How well a model's clusters describe some rows."""

from itertools import combinations

import numpy as np

from segmentry.arrays import Array
from segmentry.cluster.assigner import Assigner
from segmentry.cluster.methods import recluster
from segmentry.cluster.results import Clustering
from segmentry.config.study import Study
from segmentry.fit.results import Assessment, Pair, Verdict
from segmentry.fit.smooth import smooth_numbers
from segmentry.fit.valley import find_valley
from segmentry.scale.space import Space
from segmentry.sweep.agreement import best_jaccards
from segmentry.sweep.indices import measure_scatter
from segmentry.sweep.silhouettes import measure_silhouettes, silhouette_notes
from segmentry.threads import map_threads


def assess(space: Space, assigner: Assigner, study: Study, threads: int) -> Assessment:
    points, k = space.points, assigner.k
    labels = assigner.assign(points).label
    [silhouette] = measure_silhouettes(points, [labels], assigner.distance, threads)
    scored = [silhouette.rows[labels[: len(silhouette.rows)] == cluster] for cluster in range(k)]
    clustering = Clustering(method=study.fit.method, k=k, labels=labels)

    def repeat(number: int) -> Array:
        rows = np.random.default_rng([study.seed, number]).integers(len(points), size=min(len(points), 3000))
        again = recluster(points[rows], clustering, assigner.distance, study, number)
        return best_jaccards(labels[rows], k, again.assign(points[rows]).label)

    stability = np.nan_to_num(map_threads(repeat, range(20), threads)).mean(axis=0)
    smooth = smooth_numbers(space, study.seed)
    lead, spread, pairs = labels[: len(smooth)], np.maximum(space.axes.std(axis=0), 1e-12), []
    for a, b in combinations(np.unique(labels[labels >= 0]).tolist(), 2):
        apart = abs(space.axes[labels == a].mean(axis=0) - space.axes[labels == b].mean(axis=0)) / spread
        gap = smooth.shape[1] > 0 and find_valley(smooth, lead == a, lead == b).strength > 2
        pairs.append(
            Pair(first=a, second=b, column=space.sources[apart.argmax()], distance=apart.max(), gap=gap)
        )
    verdict: Verdict = "arbitrary"
    reason = "There are no gaps between the segments, and resampling moves the cuts."
    if pairs and all(pair.gap for pair in pairs):
        verdict, reason = "natural", "Real gaps separate the segments."
    elif stability.mean() >= 0.75:
        verdict, reason = "reproducible", "There are no gaps, but resampling gives the same cuts."
    return Assessment(
        sse=measure_scatter(assigner.distance.prepare(points), labels).within,
        silhouette=silhouette.mean,
        silhouette_interval=silhouette.interval,
        silhouette_curves=[
            np.quantile(rows, np.linspace(0, 1, 51)).tolist() if len(rows) and silhouette.mean else []
            for rows in scored
        ],
        stability=stability.tolist(),
        pairs=pairs,
        verdict=verdict,
        verdict_reason=reason,
        notes=silhouette_notes([silhouette], len(points)),
    )
