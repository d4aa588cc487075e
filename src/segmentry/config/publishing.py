"""The settings that say which model a drop gets, and how its segments are presented."""

from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, PositiveInt, model_validator

from segmentry.config.section import Names, Section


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
