"""One way in to every clustering method."""

from collections.abc import Sequence

import numpy as np

from segmentry.cluster.assigner import Assigner, CentreAssigner, NeighbourAssigner
from segmentry.cluster.centres import CENTRE_ROWS, centre_sweep
from segmentry.cluster.clustering import Candidates, Clustering
from segmentry.cluster.density import density_assigner, density_candidates, run_density
from segmentry.cluster.distances import Distance
from segmentry.cluster.hierarchy import cluster_means, hierarchy_candidates
from segmentry.cluster.kmeans import kmeans_sweep
from segmentry.cluster.latent_classes import CLASS_ROWS, class_sweep
from segmentry.cluster.mixture import MIXTURE_ROWS, mixture_sweep
from segmentry.cluster.questions import Question
from segmentry.cluster.size_limits import most_clusters, with_moved_centres, with_offsets
from segmentry.cluster.tied import TIED_ROWS, tied_sweep
from segmentry.common.arrays import Array
from segmentry.common.threads import map_threads
from segmentry.config.methods import METHODS, Method
from segmentry.config.study import Study

EXEMPLARS = 3_000


def find_candidates(
    points: Array,
    distance: Distance,
    method: Method,
    study: Study,
    ks: Sequence[int],
    threads: int = 1,
    questions: Sequence[Question] = (),
) -> Candidates:
    """A clustering for each k that the rows allow, or for each cell of a density method's grid.

    Without `questions`, every axis is a number. A k that cannot meet `fit.min_share` is left out.
    """
    if not (share := study.fit.min_share) or not METHODS[method].nearest_centre:
        return _unlimited(points, distance, method, study, ks, threads, questions)
    if not (ks := [k for k in ks if k <= most_clusters(share)]):
        return Candidates(method=method, clusterings=[])

    def limit(free: Clustering) -> Clustering | None:
        own = make_assigner(points, distance, free)
        assigner = within_limit(method, own, points, share)
        if assigner is own and np.bincount(free.labels).min() >= share * len(free.labels):
            return free
        return free.replace(labels=assigner.assign(points).label, assigner=assigner) if assigner else None

    found = _unlimited(points, distance, method, study, ks, threads, questions)
    return found.replace(clusterings=list(filter(None, map_threads(limit, found.clusterings, threads))))


def within_limit(method: Method, assigner: Assigner, points: Array, share: float | None) -> Assigner | None:
    """Only the centres of k-means follow their new rows. Those of a mixture or a tree say what it found."""
    if not share or not isinstance(assigner, CentreAssigner):
        return assigner
    limit = with_moved_centres if METHODS[method].family == "centres" else with_offsets
    return limit(assigner, points, share)


def _unlimited(
    points: Array,
    distance: Distance,
    method: Method,
    study: Study,
    ks: Sequence[int],
    threads: int,
    questions: Sequence[Question],
) -> Candidates:
    prepared, fit, family = distance.prepare(points), study.fit, METHODS[method].family
    if family == "density":
        return density_candidates(prepared, method, distance, study, threads)
    if family == "linkage":
        return hierarchy_candidates(prepared, method, distance, ks, threads)
    if family == "centres" and distance.is_euclidean:
        solutions = kmeans_sweep(
            prepared,
            ks,
            seed=study.seed,
            threads=threads,
            starts=fit.starts,
            init=fit.init,
            max_iter=fit.max_iter,
        )
        clusterings = [
            Clustering(
                method=method,
                k=len(at),
                labels=labels,
                assigner=CentreAssigner(distance=distance, centres=at),
            )
            for at, labels, _ in solutions
        ]
        return Candidates(method=method, clusterings=clusterings)
    assigners: Sequence[Assigner]
    if family == "mixture":
        what, used = "The mixtures", MIXTURE_ROWS
        assigners = mixture_sweep(prepared, ks, distance, study.seed, fit.starts)
    elif family == "classes":
        what, used = "The classes", CLASS_ROWS
        assigners = [
            found.assigner for found in class_sweep(points, questions, ks, study.seed, fit.starts, threads)
        ]
    elif family == "tied":
        what, used = "The mixtures", TIED_ROWS
        assigners = tied_sweep(points, ks, study.seed)
    else:
        what, used = "The centres", CENTRE_ROWS
        found = centre_sweep(prepared, ks, distance, fit, study.seed, threads)
        assigners = [CentreAssigner(distance=distance, centres=centres) for centres in found]

    def clustering(place: int) -> Clustering:
        assigner = assigners[place]
        return Clustering(method=method, k=assigner.k, labels=assigner.assign(points).label, assigner=assigner)

    clusterings = map_threads(clustering, range(len(assigners)), threads)
    return Candidates(
        method=method,
        clusterings=[found for found in clusterings if len(np.unique(found.labels)) == found.k],
        note=f"{what} were fitted to a sample of {used:,} of the {len(points):,} rows."
        if used < len(points)
        else "",
    )


def make_assigner(points: Array, distance: Distance, clustering: Clustering) -> Assigner:
    if clustering.assigner:
        return clustering.assigner
    labels = clustering.labels
    prepared = distance.prepare(points[: len(labels)])
    if METHODS[clustering.method].finds_k:
        return density_assigner(prepared, clustering, distance)
    if METHODS[clustering.method].nearest_centre:
        return CentreAssigner(distance=distance, centres=cluster_means(prepared, labels))
    # The other linkages follow shapes that no centre describes.
    kept = np.union1d(np.arange(min(EXEMPLARS, len(labels))), np.unique(labels, return_index=True)[1])
    return NeighbourAssigner.of(prepared[kept], labels[kept], distance)


def repeat_quickly(
    points: Array,
    distance: Distance,
    like: Clustering,
    study: Study,
    ks: Sequence[int],
    starts: int = 3,
    questions: Sequence[Question] = (),
) -> list[Clustering]:
    """The same method on other rows, with few starts."""
    if METHODS[like.method].finds_k:
        return run_density(distance.prepare(points), like.method, distance, [like.params])
    quick = study.with_fit(starts=starts)
    return find_candidates(points, distance, like.method, quick, ks, questions=questions).clusterings
