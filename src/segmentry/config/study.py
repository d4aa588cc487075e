"""The settings of one study. The descriptions here are the configuration reference."""

import codecs
from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    PositiveFloat,
    PositiveInt,
    field_validator,
    model_validator,
)

from segmentry.config.methods import METHODS, Method
from segmentry.config.preparing import Data, DatabaseSource, PrepareSettings
from segmentry.config.section import Names, Section

MAX_K = 50
LONE_CATEGORY_WEIGHT = 0.5  # an evenly split yes/no column then has an eighth of a number's variance

ColumnType = Literal["number", "category", "date", "text"]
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


class ReadSettings(Section):
    sheet: str | None = None
    """The worksheet that holds the data."""
    encoding: str | None = None
    """The text encoding, such as `cp1251`."""
    delimiter: str | None = Field(None, min_length=1, max_length=1)
    """The character between cells."""
    header_row: int | None = Field(None, ge=0)
    """The line that holds the column names, counted from 1; 0 if there is none."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark, for files in which `1,234` could be either."""
    day_first: bool | None = None
    """Whether `01/02/2024` is in February, for files that do not show it."""

    @field_validator("encoding")
    @classmethod
    def _check_encoding(cls, name: str | None) -> str | None:
        try:
            return name and codecs.lookup(name).name
        except LookupError:
            raise ValueError(f"'{name}' is no known encoding") from None


class ValidRange(Section):
    min: float | None = None
    max: float | None = None


class ColumnSettings(Section):
    id: str | None = None
    """The identifier, copied to the assignments as written."""
    features: Names | None = None
    """The columns to cluster on. When set, the other usable columns are only described."""
    describe: Names = []
    """Columns to profile but not cluster on."""
    outcomes: Names = []
    """Results to compare the segments on, kept out of the fit. `Status=Lost` names the level that counts."""
    ignore: Names = []
    """Columns to leave out altogether."""
    types: dict[str, ColumnType] = {}
    """A column's type, where the inferred one is wrong: `{Region: category}`."""
    valid: dict[str, ValidRange] = {}
    """Values outside these ranges become blanks: `{Age: {min: 16, max: 110}}`."""
    merge: dict[str, dict[str, str]] = {}
    """Levels to read as another: `{City: {Lodnon: London}}`."""
    order: dict[str, Annotated[list[str], Field(min_length=2)]] = {}
    """The answers of an ordered scale, lowest first: `{Visits: [Never, Yearly, Monthly]}`."""
    weights: dict[str, PositiveFloat] = {}
    """A factor on a feature after scaling: `{Income: 2}`."""
    case_weight: str | None = None
    """The column that says how many cases each row stands for, such as a survey's weight."""

    def shaping(self) -> dict[str, Any]:
        """Without the newer settings unless they are set, as in the models that are older than those."""
        unset = {name for name in ("case_weight", "outcomes") if not getattr(self, name)}
        return self.model_dump(mode="json", exclude=unset)


class OutlierSettings(Section):
    method: Literal["auto", "percentile", "iqr", "zscore", "none"] = "auto"
    """How bounds are set. `auto` bounds only values far beyond the outer 1% of rows."""
    threshold: PositiveFloat | None = None
    """The upper percentile (99), interquartile ranges (1.5) or standard deviations (3)."""
    side: Literal["both", "upper", "lower"] = "both"
    """Which tails are bounded."""
    action: Literal["clip", "drop"] = "clip"
    """Move a value to its bound, or leave its row out of the fit."""
    columns: Names | None = None
    """The columns to bound. By default, every number and date feature."""

    @model_validator(mode="after")
    def _check_percentile(self) -> Self:
        if self.method == "percentile" and self.threshold and not 50 < self.threshold <= 100:
            raise ValueError("a percentile threshold lies above 50 and at most 100, such as 98")
        return self


class CleanSettings(Section):
    duplicates: Literal["drop", "keep"] = "drop"
    """Whether repeats of a whole row, identifier included, are left out of the fit."""
    blanks: Literal["fill", "drop"] = "fill"
    """Fill blanks, or leave their rows out of the fit."""
    fill: Literal["median", "mean", "zero"] = "median"
    """What a blank number becomes."""
    outliers: OutlierSettings = Field(default_factory=OutlierSettings)
    as_of: date | None = None
    """Dates count as days before this one. By default, the drop's own latest date."""


class ScaleSettings(Section):
    method: Literal["zscore", "minmax", "robust", "none"] = "zscore"
    """How numbers are put on one scale."""
    transform: Literal["auto", "none"] = "auto"
    """`auto` compresses the tail of a strongly skewed column."""
    category_weight: Literal["auto"] | PositiveFloat = "auto"
    """A category's one-hot step, in standard deviations of a number. `auto` is 0.5, or more for a battery."""
    rare_share: float = Field(0.01, ge=0, lt=0.5)
    """Levels with a smaller share of the rows are pooled."""
    pca: PositiveInt | Annotated[float, Field(gt=0, lt=1)] | None = None
    """Cluster on principal components: their number, or the share of variance to keep."""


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


def _as_texts(value: object) -> list[str]:
    """YAML takes a drop's name such as 2025-04-30 for a date."""
    return [str(item) for item in (value if isinstance(value, list) else [value])]


class TrackSettings(Section):
    refit: Literal["auto", "always", "never"] = "auto"
    """When a new drop replaces the model in force."""
    pin: str | None = None
    """A published version whose model stays in force."""
    accept: Annotated[list[str], BeforeValidator(_as_texts)] = []
    """Held drops to publish all the same: by name, or an overwritten file by the hash that the run gives."""


class Persona(Section):
    name: str = Field(min_length=1)
    high: Names = []
    low: Names = []
    segment: PositiveInt | None = None
    action: str = ""
    note: str = ""

    @model_validator(mode="after")
    def _check_matchable(self) -> Self:
        if not (self.high or self.low or self.segment):
            raise ValueError(f"persona '{self.name}' needs high, low or segment")
        return self


class ProfileSettings(Section):
    personas: list[Persona] = []
    """Each has a `name`, an `action` and a `note`, and is matched by `high` and `low` or by `segment`."""
    labels: dict[str, str] = {}
    """Readable names for columns in the report: `{CASH_ADVANCE: cash advances}`."""
    amounts: Names | None = None
    """Columns whose total is shared out on the segment cards. By default, those named like money."""
    longitude: str | None = None
    """With `latitude`, draws the segments on a map."""
    latitude: str | None = None
    """See `longitude`."""


class ReportSettings(Section):
    min_rows: PositiveInt = 5
    """Nothing that is made to be passed around describes fewer rows than this."""
    noun: str | None = Field(None, pattern=r"^[^/]*[^/\s][^/]*(/[^/]*[^/\s][^/]*)?$")
    """What the rows are, such as `customers` or `goose/geese`. By default, what the key's name says."""
    notebook: str | None = None
    """Your own copy of the report's notebook."""


class Download(Section):
    file: str
    url: str
    sha256: str


class Study(Section):
    data: Data | None = None
    """A file or a folder of drops, here or at `s3://`; or a database: `{url, table}` or `{url, query}`."""
    title: str | None = None
    """The report's heading."""
    source: str = ""
    """Credit for the data, shown in the report."""
    download: Download | None = None
    """The `file`, `url` and `sha256` to fetch while the data folder is empty."""
    simulate: Literal["card_holders", "blobs", "orders"] | None = None
    """A generator that fills an empty data folder. The study is labelled as simulated."""
    published: str | None = None
    """A file of published figures to compare with."""
    seed: int = Field(0, ge=0, lt=2**31)
    """The seed of every sample and start."""
    read: ReadSettings = Field(default_factory=ReadSettings)
    prepare: PrepareSettings = Field(default_factory=PrepareSettings)
    columns: ColumnSettings = Field(default_factory=ColumnSettings)
    clean: CleanSettings = Field(default_factory=CleanSettings)
    scale: ScaleSettings = Field(default_factory=ScaleSettings)
    sweep: SweepSettings = Field(default_factory=SweepSettings)
    fit: FitSettings = Field(default_factory=FitSettings)
    edit: EditSettings = Field(default_factory=EditSettings)
    track: TrackSettings = Field(default_factory=TrackSettings)
    profile: ProfileSettings = Field(default_factory=ProfileSettings)
    report: ReportSettings = Field(default_factory=ReportSettings)

    @property
    def path(self) -> Path:
        """Where its files are. A database has none until its rows are fetched."""
        assert not isinstance(self.data, DatabaseSource)
        return Path(self.data or "")

    @property
    def methods(self) -> list[Method]:
        """Every method to sweep, the fitted one first."""
        others = self.sweep.methods
        if others is None:
            others = ["kmeans", "ward"] if self.fit.distance in EUCLIDEAN_KINDS else []
        return list(dict.fromkeys([self.fit.first_method, *others]))

    @property
    def contenders(self) -> list[Method]:
        """The methods that may be published. A setting that only k-means would obey leaves only k-means."""
        fit = self.fit
        tuned = fit.model_dump(include={"distance", "init", "starts", "max_iter"}, exclude_defaults=True)
        rivals = [
            method
            for method, abilities in METHODS.items()
            if abilities.rival_axes and not (abilities.learns_distance and self.columns.weights)
        ]
        return [fit.first_method, *(rivals if fit.method == "auto" and not tuned else [])]

    def keeping_method(self, stored: Mapping[str, Any]) -> Self:
        """A study that names no method, and whose stored settings say k-means, stays with k-means."""
        stays = "method" not in self.fit.model_fields_set and stored["fit"]["method"] == "kmeans"
        return self.with_method("kmeans") if stays else self

    def with_method(self, method: Method) -> Self:
        return self.model_copy(update={"fit": self.fit.model_copy(update={"method": method})})

    def recorded(self) -> dict[str, Any]:
        """The settings that a version depends on: no path, and nothing that only steers the run."""
        steering = {"track": {"accept"}, "report": {"notebook"}}
        # Their defaults depend on the data, so it matters whether they were set.
        unset = {"sweep": {"k_min", "k_max"} - self.sweep.model_fields_set}
        recorded = self.model_dump(
            mode="json", exclude={"data": True, "download": True, "published": True, **steering, **unset}
        )
        return recorded | {"prepare": self.prepare.stated()}

    def shaping(self) -> dict[str, Any]:
        """The settings that a model depends on. A change in them forces a refit."""
        searched = {"k_min", "k_max"} if self.fit.k == "auto" else set()
        grid = {"eps", "min_samples"} if METHODS[self.fit.first_method].finds_k else set()
        whole = dict.fromkeys(["seed", "columns", "clean", "scale", "fit"], True)
        shaping = self.model_dump(
            mode="json", include={**whole, "sweep": searched | grid}, exclude={"clean": {"as_of"}}
        )
        shaping["columns"] = self.columns.shaping()
        if not self.fit.min_share:  # as in the models that are older than that setting
            del shaping["fit"]["min_share"]
        return shaping | ({"prepare": prepare} if (prepare := self.prepare.shaping()) else {})

    def changed_since(self, stored: dict[str, Any]) -> list[str]:
        """The sections that differ from a model's. A setting that is newer than it had its default."""
        former, now = Study.model_validate(stored).shaping(), self.shaping()
        # The default before `auto`, so that an upgrade alone refits nothing.
        if (former["scale"]["category_weight"], self.scale.category_weight) == (LONE_CATEGORY_WEIGHT, "auto"):
            former["scale"]["category_weight"] = "auto"
        return [name for name in now | former if former.get(name) != now.get(name)]

    @model_validator(mode="after")
    def _check_combinations(self) -> Self:
        fit = self.fit
        for method in self.methods:
            if (why := METHODS[method].needs_euclidean) and fit.distance not in EUCLIDEAN_KINDS:
                raise ValueError(
                    f"{method} cannot use the {fit.distance} distance: {why}, which "
                    "needs a Euclidean one. Use average or complete linkage, or kmeans"
                )
            if METHODS[method].reads_answers and self.scale.pca:
                raise ValueError(f"{method} reads each column's answers, and principal components mix them")
        if METHODS[fit.first_method].finds_k and fit.k != "auto":
            raise ValueError(f"{fit.method} finds its own number of segments, so fit.k must be auto")
        if fit.distance in MATCHING_DISTANCES and self.scale.pca:
            raise ValueError(f"{fit.distance} counts matching values, and principal components never match")
        return self

    @model_validator(mode="after")
    def _check_min_share(self) -> Self:
        fit = self.fit
        if not fit.min_share:
            return self
        if not METHODS[fit.first_method].nearest_centre:
            able = ", ".join(method for method, abilities in METHODS.items() if abilities.nearest_centre)
            raise ValueError(
                f"fit.min_share moves the borders between centres, and {fit.method} does not place rows by "
                f"their nearest centre. Use one of {able}, or join small segments with edit.merge"
            )
        if fit.distance not in EUCLIDEAN_KINDS:
            raise ValueError(
                f"fit.min_share offsets squared distances, so it needs a Euclidean distance and not "
                f"{fit.distance}"
            )
        if fit.k != "auto" and fit.k * fit.min_share > 1 + 1e-9:
            raise ValueError(
                f"{fit.k} segments (fit.k) cannot each hold {fit.min_share * 100:g}% of the rows "
                "(fit.min_share). Lower one of the two"
            )
        return self
