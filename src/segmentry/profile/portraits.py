"""What the profile step finds. Lists run over `Profile.segments`."""

import math

from segmentry.common.records import Record
from segmentry.common.vocabulary import is_year
from segmentry.common.wording import number
from segmentry.config.study import ColumnType


class NumberProfile(Record):
    means: list[float]
    overall: float
    spread: float  # the standard deviation over all rows
    shares: list[float]  # of the column's total
    quantiles: list[list[float]]  # 5, 25, 50, 75 and 95%
    overall_quantiles: list[float]
    fitted_means: list[float]


class CategoryProfile(Record):
    levels: list[str]
    shares: list[list[float]]  # per segment, of each level
    overall: list[float]
    fitted_shares: list[list[float]]


class ColumnProfile(Record):
    name: str
    label: str
    type: ColumnType
    is_feature: bool
    separation: float  # the share of the column's variation that lies between segments
    standing: list[float]  # per segment: the standardised mean of a number, on the scale that is clustered
    number: NumberProfile | None = None
    category: CategoryProfile | None = None

    def text(self, value: float) -> str:
        """A value in the column's units, with the decimals that its spread calls for."""
        spread = self.number.spread if self.number else 0
        if not (math.isfinite(value) and 1e-5 < spread < 1e8):
            return number(value)
        if is_year(self.name, value):
            return f"{value:.0f}"
        decimals = max(0, 1 - math.floor(math.log10(spread)))
        return f"{round(value, decimals) + 0.0:,.{decimals}f}".replace("-", "−")


class SegmentProfile(Record):
    id: int
    name: str
    colour: int | None  # noise has none
    size: int
    share: float
    fitted: int
    stability: float | None
    traits: list[str]
    amounts: dict[str, float]  # per label, the segment's share of the total
    action: str = ""
    note: str = ""


class Migration(Record):
    """Between the previous version and this one, over the identifiers that each holds once."""

    sources: list[int]
    targets: list[int]
    counts: list[list[int]]
    joiners: list[int]  # per target
    leavers: list[int]  # per source
    stayed: int
    customer_changed: int  # the previous model would also have moved them
    model_changed: int  # the previous model would have left them where they were


class Profile(Record):
    segments: list[SegmentProfile]  # by number, noise last
    columns: list[ColumnProfile]  # the most separating first
    assigned: int
    fitted: int
    flags: dict[str, int]
    amount_columns: list[str]
    unmatched_personas: list[str]
    warnings: list[str] = []
    migration: Migration | None = None

    def column(self, name: str) -> ColumnProfile:
        return next(column for column in self.columns if column.name == name)

    @property
    def features(self) -> list[ColumnProfile]:
        return [column for column in self.columns if column.is_feature]
