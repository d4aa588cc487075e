"""How well a model's clusters describe some rows, and the verdict on them."""

from itertools import combinations

import numpy as np

from segmentry.cluster.assigner import Assigner
from segmentry.cluster.clustering import Clustering
from segmentry.cluster.methods import repeat_quickly
from segmentry.common.arrays import Array
from segmentry.common.threads import map_threads
from segmentry.config.methods import METHODS
from segmentry.config.study import Study
from segmentry.fit.gaps import CERTAIN, LIKELY, Gaps
from segmentry.fit.judgement import Assessment, Pair, Verdict
from segmentry.scale.space import Space
from segmentry.sweep.agreement import adjusted_rand, best_jaccards, purity
from segmentry.sweep.indices import measure_scatter
from segmentry.sweep.silhouettes import measure_silhouettes, silhouette_notes

BOOTSTRAPS, SLOW_BOOTSTRAPS = 20, 8
BOOTSTRAP_ROWS = 3_000
# Mean Jaccard indices. The cuts through one round Gaussian cloud can reach the customary 0.75.
STABLE, DOUBTFUL = 0.8, 0.6
DEEP = 0.6  # a valley's density, as a share of that on both sides
PURE = 0.85
SAME_GROUPS = 0.7  # adjusted Rand index


def assess(
    space: Space, assigner: Assigner, params: dict[str, float], gaps: Gaps, study: Study, threads: int
) -> Assessment:
    points, k = space.points, assigner.k
    labels = assigner.assign(points).label
    [silhouette] = measure_silhouettes(points, [labels], assigner.distance, threads)
    scored = [silhouette.rows[labels[: len(silhouette.rows)] == cluster] for cluster in range(k)]
    like = Clustering(method=study.fit.method, k=k, labels=labels, params=params)
    stability = _bootstrap(points, assigner, like, study, threads)
    pairs = _pairs(space, labels, gaps)
    verdict, reason = _verdict(labels, pairs, stability, gaps)
    notes = silhouette_notes([silhouette], len(points))
    if len(points) > BOOTSTRAP_ROWS and not params:
        notes.append(f"Each segment's stability comes from bootstrap samples of {BOOTSTRAP_ROWS:,} rows.")
    if len(points) > len(gaps.points):
        notes.append(f"Gaps are sought in a sample of {len(gaps.points):,} rows.")
    return Assessment(
        sse=measure_scatter(np.asfortranarray(assigner.distance.prepare(points)), labels).within,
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
        notes=notes,
    )


def _bootstrap(points: Array, assigner: Assigner, like: Clustering, study: Study, threads: int) -> Array:
    """Per cluster, the mean Jaccard index with its best match when the method runs on redrawn rows."""
    # A density method's settings hold for one number of rows only.
    method = METHODS[like.method]
    size = min(len(points), method.most_rows or BOOTSTRAP_ROWS)
    starts = 12 if method.quick and assigner.distance.is_euclidean else 3

    def repeat(number: int) -> Array:
        rows = np.random.default_rng([study.seed, number]).integers(len(points), size=size)
        again = repeat_quickly(points[rows], assigner.distance, like, study, [like.k], starts)
        return best_jaccards(like.labels[rows], like.k, again[0].labels) if again else np.full(like.k, np.nan)

    jaccards = np.array(map_threads(repeat, range(BOOTSTRAPS if method.quick else SLOW_BOOTSTRAPS), threads))
    means: Array = np.nansum(jaccards, axis=0) / np.maximum(np.isfinite(jaccards).sum(axis=0), 1)
    return means


def _pairs(space: Space, labels: Array, gaps: Gaps) -> list[Pair]:
    spread = np.maximum(space.axes.std(axis=0), 1e-12)
    means = {int(c): space.axes[labels == c].mean(axis=0) / spread for c in np.unique(labels[labels >= 0])}
    pairs = []
    for a, b in combinations(means, 2):
        apart = np.abs(means[a] - means[b])
        gap = gaps.count(LIKELY) > 1 and gaps.between(labels, a, b) >= LIKELY
        pairs.append(
            Pair(first=a, second=b, column=space.sources[apart.argmax()], distance=apart.max(), gap=gap)
        )
    return pairs


def _verdict(labels: Array, pairs: list[Pair], stability: Array, gaps: Gaps) -> tuple[Verdict, str]:
    k, groups = len(stability), gaps.count(CERTAIN)
    if not pairs:
        return "arbitrary", "The method finds one group only, so there is nothing to tell apart."

    def matches(found: Array | None) -> bool:
        return found is not None and found.max() + 1 == k and adjusted_rand(labels, found) >= SAME_GROUPS

    # A straight cut through a ring shows a valley too, but mixes the islands.
    mixed = gaps.islands is not None and purity(labels, gaps.islands) < PURE
    parted = 0 if mixed else sum(pair.gap for pair in pairs)
    if parted == len(pairs) and (groups > 1 or gaps.weakest(labels) >= CERTAIN):
        if all(gaps.between(labels, pair.first, pair.second, DEEP) >= 1 for pair in pairs):
            return "natural", "Real gaps in the data separate every segment from the others."
        return "natural", "The rows thin out between every two segments, though some of these gaps are shallow."
    if matches(gaps.labels) or matches(gaps.islands):
        return "natural", "The segments follow groups that real gaps in the data separate."
    if (
        groups > 1
        and groups <= k <= gaps.count(LIKELY) + 1
        and k > 3
        and parted >= len(pairs) - k // 4
        and gaps.support(k)
    ):
        return "natural", f"Real gaps separate {parted} of the {len(pairs)} pairs of segments."
    start = (
        "Gaps separate only some of the segments" if parted and groups > 1 else "No gaps separate the segments"
    )
    if stability.mean() >= STABLE and stability.min() >= DOUBTFUL:
        return "reproducible", f"{start}, but resampling the rows gives much the same cuts."
    return "arbitrary", f"{start}, and resampling the rows moves the cuts."
