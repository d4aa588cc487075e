"""One piece of work by one library, in a process of its own. Prints its seconds and its answer as JSON."""

import json
import sys
import time
from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np

from benchmarks import tables
from segmentry.common.arrays import Array
from segmentry.common.threads import available_threads

KS = range(2, 11)
EPS, MIN_SAMPLES = [0.4, 0.6, 0.8, 1.0, 1.2, 1.4, 1.6, 1.8], range(17, 34, 2)
THREADS = available_threads()


def timed(work: Callable[[Array], Any], points: Array, rounds: int = 1) -> tuple[float, Any]:
    """After a small run that pays for imports and loading. The best of the rounds, for everyone alike."""
    work(points[:600])
    times = []
    for _ in range(rounds):
        started = time.perf_counter()
        answer = work(points)
        times.append(time.perf_counter() - started)
    return min(times), answer


def library(peer: str) -> Any:
    if peer == "scikit-learn-intelex":
        import sklearnex.cluster

        return sklearnex.cluster
    import sklearn.cluster

    return sklearn.cluster


def kmeans(peer: str, shape: str) -> tuple[float, Any]:
    """Everyone delivers centres and a label for every row."""

    def work(points: Array) -> list[Array]:
        if peer == "Segmentry":
            from segmentry.cluster.kmeans import kmeans_sweep

            return [found.centres for found in kmeans_sweep(points, KS, threads=THREADS)]
        if not peer.startswith("faiss"):
            return [library(peer).KMeans(k, n_init=10, random_state=0).fit(points).cluster_centers_ for k in KS]
        import faiss

        single, centres = points.astype(np.float32), []
        settings = (
            {} if peer == "faiss, defaults" else {"nredo": 10, "niter": 100, "max_points_per_centroid": 10_000}
        )
        for k in KS:
            model = faiss.Kmeans(points.shape[1], k, min_points_per_centroid=1, **settings)
            model.train(single)
            model.assign(single)
            centres.append(model.centroids)
        return centres

    from sklearn.metrics import pairwise_distances_argmin_min

    points = tables.points(shape)
    seconds, found = timed(work, points)
    return seconds, [
        float(np.sum(pairwise_distances_argmin_min(points, c.astype(float))[1] ** 2)) for c in found
    ]


def silhouettes(peer: str) -> tuple[float, Any]:
    from sklearn.cluster import KMeans
    from sklearn.metrics import silhouette_score

    from segmentry.cluster.distances import Distance
    from segmentry.cluster.hierarchy import hierarchy_candidates
    from segmentry.cluster.silhouette import silhouettes

    cards = tables.card_points()
    labellings = [KMeans(k, random_state=0).fit_predict(cards) for k in KS]
    labellings += [found.labels for found in hierarchy_candidates(cards, "ward", Distance(), KS, 1).clusterings]

    def work(points: Array) -> list[float]:
        if peer == "Segmentry":
            return [rows.mean() for rows in silhouettes(points, labellings, Distance(), THREADS)]
        return [silhouette_score(points, labels[: len(points)]) for labels in labellings]

    return timed(work, cards, rounds=2)


def dbscan(peer: str) -> tuple[float, Any]:
    def work(points: Array) -> list[int]:
        if peer == "Segmentry":
            from segmentry.cluster.dbscan import dbscan_grid
            from segmentry.cluster.distances import Distance

            found = [cell.labels for cell in dbscan_grid(points, Distance(), EPS, MIN_SAMPLES, THREADS)]
        else:
            grid = product(EPS, MIN_SAMPLES)
            found = [
                library(peer).DBSCAN(eps, min_samples=count, n_jobs=-1).fit_predict(points)
                for eps, count in grid
            ]
        return [int(np.sum(labels < 0)) for labels in found]

    return timed(work, tables.card_points(), rounds=2)


def plain_study() -> tuple[float, Any]:
    """The credit-card study's sweeps as an analyst would script them, with no figures."""
    from sklearn.cluster import DBSCAN, AgglomerativeClustering, KMeans
    from sklearn.metrics import silhouette_score

    points = tables.card_points()
    models = [KMeans(k, n_init=10, random_state=0) for k in range(1, 11)] + [
        AgglomerativeClustering(k) for k in KS
    ]
    models += [DBSCAN(eps, min_samples=count) for eps, count in product(EPS, MIN_SAMPLES)]
    labellings = [model.fit_predict(points) for model in models]
    return 0, [silhouette_score(points, labels) for labels in labellings if len(set(labels)) > 1]


if __name__ == "__main__":
    work: Any = {"kmeans": kmeans, "silhouettes": silhouettes, "dbscan": dbscan, "plain_study": plain_study}[
        sys.argv[1]
    ]
    print(json.dumps(work(*sys.argv[2:])))
