"""What the fit returns. Clusters are indexed as the assigner indexes them."""

from typing import Literal

from segmentry.cluster.assigner import Assigner
from segmentry.common.records import Record
from segmentry.config.methods import Method
from segmentry.sweep.evidence import Sweep

Verdict = Literal["natural", "reproducible", "arbitrary"]


class Choice(Record):
    recommended_k: int
    runner_up_k: int | None
    plausible_k: list[int]  # what the data support about equally, in ascending order
    reason: str
    at_edge: bool = False  # a higher limit than the default one might change the recommendation
    method_reason: str = ""  # where `auto` chose the method


class Pair(Record):
    first: int
    second: int
    column: str  # the feature on which their means differ most
    distance: float  # that difference, in standard deviations
    gap: bool  # whether a real gap lies between them, the other segments aside


def parted(pairs: list[Pair]) -> list[bool]:
    """Whether gaps part each pair for good: the ends of one smooth cloud are joined by the segments between."""
    joined = {number: {number} for pair in pairs for number in (pair.first, pair.second)}
    for pair in pairs:
        if not pair.gap:
            both = joined[pair.first] | joined[pair.second]
            joined |= dict.fromkeys(both, both)
    return [pair.second not in joined[pair.first] for pair in pairs]


class Assessment(Record):
    """How well an assigner's clusters describe some rows."""

    sse: float
    silhouette: float | None
    silhouette_interval: tuple[float, float] | None  # where it comes from a sample
    silhouette_curves: list[list[float]]  # per cluster, evenly spaced quantiles of its rows' silhouettes
    stability: list[float]  # per cluster, the mean bootstrap Jaccard
    explained: float  # the share of the variance that lies between the clusters
    explained_shuffled: float  # what the method reaches once each column is shuffled on its own
    pairs: list[Pair]
    verdict: Verdict
    verdict_reason: str
    notes: list[str] = []  # say which figures come from samples


class Fit(Record):
    method: Method
    assigner: Assigner
    params: dict[str, float]  # of a density method
    agreement: float | None  # share of the method's own labels that the assigner repeats; None for a kept model
    choice: Choice
    assessment: Assessment
    better_method: str | None  # a sentence, where another method clearly describes the data better
    own_sweep: Sweep | None = None  # of a method that `auto` chose and that no sweep step ran
    unmet: str = ""  # why it was made without `fit.k` and `fit.min_share`

    def with_sweeps(self, swept: list[Sweep]) -> list[Sweep]:
        """Every sweep, the fitted method's first."""
        own = [self.own_sweep] if self.own_sweep else []
        every = own + [sweep for sweep in swept if not (own and sweep.candidates.method == self.method)]
        return sorted(every, key=lambda sweep: sweep.candidates.method != self.method)
