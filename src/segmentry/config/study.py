"""The settings of one study. Its descriptions, and those of its sections, are the configuration reference."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from segmentry.config.clustering import (
    EUCLIDEAN_KINDS,
    MATCHING_DISTANCES,
    EditSettings,
    FitSettings,
    SweepSettings,
)
from segmentry.config.methods import METHODS, Method
from segmentry.config.preparing import Data, DatabaseSource, PrepareSettings
from segmentry.config.publishing import ProfileSettings, ReportSettings, TrackSettings
from segmentry.config.section import Section
from segmentry.config.table import (
    LONE_CATEGORY_WEIGHT,
    CleanSettings,
    ColumnSettings,
    ReadSettings,
    ScaleSettings,
)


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
        return self.with_fit(method="kmeans") if stays else self

    def with_fit(self, **changes: object) -> Self:
        return self.model_copy(update={"fit": self.fit.model_copy(update=changes)})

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
