"""The settings that say how segments are sought, fitted and edited."""

from typing import Annotated, Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, field_validator, model_validator

from segmentry.config.methods import Method
from segmentry.config.section import Section

MAX_K = 50

DistanceName = Literal[
    "euclidean",
    "sqeuclidean",
    "manhattan",
    "chebyshev",
    "minkowski",
    "wminkowski",
    "seuclidean",
    "mahalanobis",
    "cosine",
    "hamming",
    "jaccard",
]

# Each of these is plain Euclidean distance after a linear change of axes.
EUCLIDEAN_KINDS = ("euclidean", "sqeuclidean", "seuclidean", "mahalanobis")
MATCHING_DISTANCES = ("hamming", "jaccard")


class SweepSettings(Section):
    k_min: int = Field(2, ge=2, le=MAX_K)
    """The fewest segments that `k: auto` may choose; for order lines, 4. The tables start at 1 regardless."""
    k_max: int = Field(10, ge=2, le=MAX_K)
    """The most segments to try; for order lines, 8."""
    methods: list[Method] | None = None
    """Methods to compare with `fit.method`. By default Ward, where the distance suits it."""
    eps: list[PositiveFloat] | None = Field(None, min_length=1, max_length=30)
    """DBSCAN's radii. By default, derived from the distances between neighbours."""
    min_samples: list[Annotated[int, Field(ge=2)]] | None = Field(None, min_length=1, max_length=30)
    """Neighbour counts for the density methods. By default, derived from the table's shape."""

    @model_validator(mode="after")
    def _check_range(self) -> Self:
        if self.k_min > self.k_max:
            raise ValueError(f"k_min ({self.k_min}) is above k_max ({self.k_max})")
        return self


class FitSettings(Section):
    method: Literal["auto", Method] = "auto"
    """The method whose segments are published.

    `auto` is k-means, unless `tied` or `lca` clearly does better.
    """
    k: Literal["auto"] | Annotated[int, Field(ge=2, le=MAX_K)] = "auto"
    """The number of segments. Density methods find their own."""
    min_share: float | None = Field(None, gt=0, le=0.5)
    """The least share of the rows that a segment may hold, such as 0.08."""
    distance: DistanceName = "euclidean"
    """The distance for every method and for the silhouette."""
    p: float = Field(3, ge=1)
    """The power of the Minkowski distances; `wminkowski` takes its weights from `columns.weights`."""
    init: Literal["kmeans++", "forgy", "random_partition", "canopy"] = "kmeans++"
    """How k-means starts."""
    starts: int | None = Field(None, ge=1, le=10_000)
    """Restarts per k. By default, more on smaller tables."""
    max_iter: PositiveInt = 300
    """k-means stops here if its centres are still moving."""
    eps: PositiveFloat | None = None
    """DBSCAN's radius. By default, the best of the sweep."""
    min_samples: int | None = Field(None, ge=2)
    """A density method's neighbour count. By default, the best of the sweep."""

    @property
    def first_method(self) -> Method:
        """The method that is published unless a rival does better."""
        return "kmeans" if self.method == "auto" else self.method


class EditSettings(Section):
    merge: list[list[PositiveInt]] = []
    """Segments to join, by their published numbers: `[[2, 4]]`. The lowest number stays."""
    split: dict[PositiveInt, Annotated[int, Field(ge=2, le=MAX_K)]] = {}
    """Segments to divide, each into so many parts: `{3: 2}`. The largest part keeps the number."""

    @field_validator("merge", mode="before")
    @classmethod
    def _allow_one_list(cls, value: object) -> object:
        is_flat = isinstance(value, list) and value and all(isinstance(item, int) for item in value)
        return [value] if is_flat else value

    @field_validator("merge")
    @classmethod
    def _check_merges(cls, merges: list[list[int]]) -> list[list[int]]:
        if any(len(set(numbers)) < 2 for numbers in merges):
            raise ValueError("a merge names two or more different segments, such as [[2, 4]]")
        return [list(numbers) for numbers in dict.fromkeys(tuple(sorted(set(own))) for own in merges)]

    def __bool__(self) -> bool:
        return bool(self.merge or self.split)
