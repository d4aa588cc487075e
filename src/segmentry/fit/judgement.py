"""What the fit returns. Clusters are indexed as the assigner indexes them."""

from typing import Literal

from segmentry.cluster.assigner import Assigner
from segmentry.common.records import Record

Verdict = Literal["natural", "reproducible", "arbitrary"]


class Choice(Record):
    recommended_k: int
    runner_up_k: int | None
    reason: str
    at_edge: bool  # a wider range might change the recommendation


class Pair(Record):
    first: int
    second: int
    column: str  # the feature on which their means differ most
    distance: float  # that difference, in standard deviations
    gap: bool  # whether a real gap lies between them


class Assessment(Record):
    """How well an assigner's clusters describe some rows."""

    sse: float
    silhouette: float | None
    silhouette_interval: tuple[float, float] | None  # where it comes from a sample
    silhouette_curves: list[list[float]]  # per cluster, evenly spaced quantiles of its rows' silhouettes
    stability: list[float]  # per cluster, the mean bootstrap Jaccard
    pairs: list[Pair]
    verdict: Verdict
    verdict_reason: str
    notes: list[str] = []  # say which figures come from samples


class Fit(Record):
    assigner: Assigner
    params: dict[str, float]  # of a density method
    agreement: float | None  # share of the method's own labels that the assigner repeats; None for a kept model
    choice: Choice
    assessment: Assessment
    better_method: str | None  # a sentence, where another method clearly describes the data better
