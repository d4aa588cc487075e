"""The settings that say how a table is read, cleaned and scaled."""

import codecs
from datetime import date
from typing import Annotated, Any, Literal, Self

from pydantic import Field, PositiveFloat, PositiveInt, field_validator, model_validator

from segmentry.config.section import Names, Section

LONE_CATEGORY_WEIGHT = 0.5  # an evenly split yes/no column then has an eighth of a number's variance

ColumnType = Literal["number", "category", "date", "text"]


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
