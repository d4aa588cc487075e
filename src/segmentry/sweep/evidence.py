"""What a sweep returns."""

from segmentry.cluster.clustering import Candidates
from segmentry.common.records import Record

# Jaccard indices, the mean and the lowest. The cuts through one round cloud can reach the customary 0.75.
STABLE, DISSOLVES = 0.8, 0.6


class Evidence(Record):
    """A row of sweep.csv. A figure that does not apply is None."""

    k: int
    sse: float  # within-cluster sum of squares
    between_ss: float
    sse_fall: float | None = None  # from k - 1
    silhouette: float | None = None  # noise counts as one more cluster
    silhouette_low: float | None = None  # 95% interval, where it comes from a sample
    silhouette_high: float | None = None
    calinski_harabasz: float | None = None
    davies_bouldin: float | None = None
    gap: float | None = None
    gap_error: float | None = None
    stability: float | None = None
    smallest_share: float
    largest_share: float


class Sweep(Record):
    candidates: Candidates
    evidence: list[Evidence]  # one per clustering
    notes: list[str] = []  # say which figures come from samples
