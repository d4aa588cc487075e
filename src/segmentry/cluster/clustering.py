"""What a clustering method returns."""

from segmentry.cluster.assigner import Assigner
from segmentry.common.arrays import Array
from segmentry.common.records import Record
from segmentry.config.methods import Method


class Clustering(Record):
    method: Method
    k: int
    labels: Array  # 0..k-1 or NOISE, for the leading rows that the method ran on
    params: dict[str, float] = {}  # a density method's eps and min_samples
    assigner: Assigner | None = None  # where the method yields one itself


class Dendrogram(Record):
    linkage: Array  # SciPy's format, for the last merges only: its leaves are groups of rows
    leaf_sizes: list[int]
    widest_cut_k: int  # the clusters left by a cut where the merge heights lie farthest apart


class Candidates(Record):
    method: Method
    clusterings: list[Clustering]
    note: str = ""  # says so where the method ran on a sample or on canopies
    dendrogram: Dendrogram | None = None
    neighbour_distances: list[float] = []  # evenly spaced quantiles of the nearest-neighbour distance
