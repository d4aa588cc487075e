"""Whether another method clearly describes the data better than the fitted one."""

from segmentry.cluster.clustering import Candidates
from segmentry.cluster.distances import Distance
from segmentry.cluster.methods import find_candidates
from segmentry.common.arrays import Array
from segmentry.config.methods import Method
from segmentry.config.study import Study
from segmentry.fit.gaps import CERTAIN, Gaps
from segmentry.sweep.agreement import adjusted_rand
from segmentry.sweep.evidence import Sweep

FINDS, MISSES = 0.85, 0.6  # adjusted Rand indices against the groups
TRIAL_ROWS, TRIAL_AXES = 2_000, 8


def better_method(points: Array, sweeps: list[Sweep], gaps: Gaps) -> str | None:
    """Where the fitted method misses the groups at every k, and another is seen to find them."""
    own, *others = (sweep.candidates for sweep in sweeps)
    shapes: list[tuple[Array | None, Method]] = [
        (gaps.labels if gaps.count(CERTAIN) > 1 else None, "gmm"),
        (gaps.islands, "dbscan"),
    ]
    for groups, remedy in shapes:
        if groups is None or _best_match(own, groups) > MISSES:
            continue
        count = int(groups.max()) + 1
        finder = next((other.method for other in others if _best_match(other, groups) >= FINDS), None)
        if not finder and remedy != own.method and points.shape[1] <= TRIAL_AXES:
            trial = find_candidates(points[:TRIAL_ROWS], Distance(), remedy, Study(), [count])
            finder = remedy if _best_match(trial, groups) >= FINDS else None
        if finder:
            return (
                f"Another method describes these data better: gaps separate {count} groups, which "
                f"{own.method} cuts across and {finder} finds. Set fit.method to {finder}."
            )
    return None


def _best_match(candidates: Candidates, groups: Array) -> float:
    return max((adjusted_rand(found.labels, groups) for found in candidates.clusterings), default=0)
