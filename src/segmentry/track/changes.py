"""What tracking finds. Segments go by their published numbers."""

from collections.abc import Mapping
from typing import Literal

from pydantic import Field

from segmentry.common.records import Record

EventKind = Literal["survived", "split", "merged", "appeared", "vanished"]
NAME_WITHHELD = "name withheld"


class Event(Record):
    kind: EventKind
    sources: list[int] = Field(serialization_alias="from")
    targets: list[int] = Field(serialization_alias="to")


class Shift(Record):
    """A change in how rows are shared among bins."""

    psi: float
    p_value: float
    significant: bool

    @property
    def drifted(self) -> bool:
        return self.significant and self.psi >= 0.1


class Drift(Record):
    features: dict[str, Shift]
    units: dict[str, float]  # the factor by which a column's values have plainly been multiplied
    segments: Shift
    far: tuple[float, float]
    far_rose: bool

    @property
    def drifted(self) -> list[str]:
        names = [name for name, shift in self.features.items() if shift.drifted or name in self.units]
        return sorted(names, key=lambda name: -self.features[name].psi)


class Refit(Record):
    """What the candidate would bring."""

    k: int
    gain: float  # the fall in squared distances
    moved: float  # the share of rows to which the two models give different segments
    events: list[Event]
    real: bool  # groups have split, merged, come or gone; other events are new cuts of the same cloud
    carried: bool  # it was started from the segments in force


class Tracking(Record):
    previous: str  # the version whose segments are inherited
    previous_drop: str
    previous_names: dict[int, str]
    previous_colours: dict[int, int]
    decision: Literal["keep", "refit"]
    reason: str  # until it is `worded`, with {0} for the first feature in `drift`, and {rows}
    added_columns: list[str]
    removed_columns: list[str]
    drift: Drift
    refit: Refit
    edited: list[Event] | None = None  # where a kept model has other edits than it had

    @property
    def events(self) -> list[Event]:
        return self.refit.events if self.decision == "refit" else self.edited or []

    @property
    def moves_rows(self) -> bool:
        """Whether the model in force would give some rows another segment than the published one does."""
        return self.decision == "refit" or self.edited is not None

    def worded(self, labels: Mapping[str, str], rows: str) -> "Tracking":
        features = [labels.get(name, name) for name in self.drift.features]
        return self.replace(reason=self.reason.format(*features, rows=rows))
