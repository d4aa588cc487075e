"""One way in to every clustering method."""

from collections.abc import Sequence

from segmentry.arrays import Array
from segmentry.cluster.assigner import Assigner, CentreAssigner
from segmentry.cluster.distances import Distance, learn_distance
from segmentry.cluster.kmeans import kmeans_sweep
from segmentry.cluster.results import Candidates, Clustering
from segmentry.config.study import Method, Study
from segmentry.scale.space import Space


def find_candidates(
    space: Space, method: Method, study: Study, ks: Sequence[int], threads: int
) -> Candidates:
    prepared = learn_distance(space, study.fit).prepare(space.points)
    found = kmeans_sweep(prepared, ks, seed=study.seed, threads=threads, starts=study.fit.starts)
    clusterings = [
        Clustering(method=method, k=len(s.centres), labels=s.labels, centres=s.centres) for s in found
    ]
    return Candidates(method=method, clusterings=clusterings)


def make_assigner(space: Space, clustering: Clustering, study: Study) -> Assigner:
    assert clustering.centres is not None
    return CentreAssigner(distance=learn_distance(space, study.fit), centres=clustering.centres)


def recluster(points: Array, clustering: Clustering, distance: Distance, study: Study, seed: int) -> Assigner:
    found = kmeans_sweep(distance.prepare(points), [clustering.k], seed=seed, starts=4)
    return CentreAssigner(distance=distance, centres=found[0].centres)
