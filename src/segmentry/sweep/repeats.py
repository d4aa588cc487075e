"""One clustering's method run again: on redrawn rows, and on a table whose columns are unrelated."""

import numpy as np

from segmentry.cluster.assigner import EditedAssigner
from segmentry.cluster.clustering import Clustering
from segmentry.cluster.distances import Distance
from segmentry.cluster.methods import repeat_quickly
from segmentry.cluster.reshape import edited_alike
from segmentry.common.arrays import Array
from segmentry.common.threads import map_threads
from segmentry.config.methods import METHODS
from segmentry.config.study import Study
from segmentry.scale.distance import learn_distance
from segmentry.scale.recipe import principal_components
from segmentry.scale.space import Space
from segmentry.sweep.agreement import best_jaccards
from segmentry.sweep.evidence import DISSOLVES, STABLE
from segmentry.sweep.indices import measure_scatter

BOOTSTRAP_ROWS = 3_000  # bounds the time; more rows would only make the cuts steadier
BATCH, MOST_REPEATS = 8, 160  # a quick method repeats in batches, until the side of a threshold is beyond doubt
MORE_STRUCTURE = 1.05  # the least by which real columns must beat shuffled ones, however many rows there are


def is_stable(jaccards: Array) -> bool:
    return bool(jaccards.mean() >= STABLE and jaccards.min() >= DISSOLVES)


def pooled_jaccards(space: Space, like: Clustering, study: Study, threads: int) -> Array:
    """Per cluster, the mean Jaccard index with its best match in bootstrap samples, edited alike."""
    points, distance = space.points, learn_distance(space, study.fit)
    edited = like.assigner if isinstance(like.assigner, EditedAssigner) else None
    fitted = like.replace(k=edited.fitted.assigner.k) if edited else like

    def repeat(number: int) -> Array:
        rows = np.random.default_rng([study.seed, number]).integers(len(like.labels), size=_rows(points, like))
        again = _again(points[rows], space, distance, fitted, study)
        if again is not None and edited:
            again = edited_alike(edited, points[rows], again, study)
        return np.full(like.k, np.nan) if again is None else best_jaccards(like.labels[rows], like.k, again)

    found: list[Array] = []
    quick = METHODS[like.method].quick and distance.is_euclidean
    while True:
        found += map_threads(repeat, range(len(found), len(found) + BATCH), threads)
        means: Array = np.nansum(found, axis=0) / np.maximum(np.isfinite(found).sum(axis=0), 1)
        # Three standard errors. A few samples can agree by luck, so no spread is taken as under 0.1.
        reach = 3 * np.maximum(np.nan_to_num(found).std(axis=0), 0.1) / np.sqrt(len(found))
        settled = is_stable(means - reach) or not is_stable(means + reach)
        if not quick or len(found) >= MOST_REPEATS or (settled and len(found) > BATCH):
            return means


def explained_when_shuffled(space: Space, like: Clustering, study: Study, threads: int) -> tuple[float, float]:
    """The share of the variance explained in shuffled copies: the mean, and the most that chance allows."""
    sources, size = np.array(space.sources), _rows(space.axes, like)

    def repeat(number: int) -> float:
        random, axes = np.random.default_rng([study.seed, number]), np.empty((size, len(sources)))
        for name in dict.fromkeys(space.sources):  # a category's axes move together
            own = np.flatnonzero(sources == name)
            axes[:, own] = space.axes[np.ix_(random.choice(len(space.axes), size, replace=False), own)]
        components = None
        if space.components is not None:
            components = principal_components(axes, space.components.shape[1]).apply(axes)
        copy = space.replace(axes=axes, components=components)
        distance = learn_distance(copy, study.fit)
        labels = _again(copy.points, space, distance, like, study)
        return 0.0 if labels is None else measure_scatter(distance.prepare(copy.points), labels).explained

    shares = np.array(map_threads(repeat, range(BATCH), threads))
    return float(shares.mean()), float(shares.mean() * MORE_STRUCTURE + 3 * shares.std())


def _rows(points: Array, like: Clustering) -> int:
    """A density method's settings hold for one number of rows only."""
    return min(len(points), METHODS[like.method].most_rows or BOOTSTRAP_ROWS)


def _again(points: Array, space: Space, distance: Distance, like: Clustering, study: Study) -> Array | None:
    starts = 12 if METHODS[like.method].quick and distance.is_euclidean else 3
    found = repeat_quickly(points, distance, like, study, [like.k], starts, space.questions)
    return found[0].labels if found else None
