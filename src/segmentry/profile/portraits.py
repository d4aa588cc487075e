"""What the profile step finds, having passed the gate. Lists run over `Profile.segments`."""

import math
import re
from datetime import date
from typing import Annotated

from pydantic import BeforeValidator

from segmentry.common.records import Record
from segmentry.common.vocabulary import is_year
from segmentry.common.wording import number
from segmentry.config.table import ColumnType
from segmentry.profile.outcomes import Outcome

# NaN where it is withheld or there are no rows. Plain JSON has null for that.
Amount = Annotated[float, BeforeValidator(lambda value: math.nan if value is None else value)]
Share = tuple[Amount, Amount]  # the least and the most that it may be; equal where it is exact


class NumberProfile(Record):
    """Values that are withheld take no part in the overall figures, so subtraction does not find them."""

    means: list[Amount]
    nearly_zero: list[bool]  # the mean is withheld because all but a few values are zero
    overall: Amount
    spread: Amount  # the standard deviation over all rows but lone extremes
    dwarfed: bool  # a few values dwarf the rest of their segment, and count in none of these figures
    blanks: int
    total: float
    shares: list[Amount]  # of the column's total
    quantiles: list[list[Amount]]  # 5, 25, 50, 75 and 95%
    overall_quantiles: list[Amount]
    ends: tuple[Amount, Amount]
    fitted_means: list[Amount]

    def centre(self, place: int) -> float:
        """A segment's mean, for comparing it with others."""
        return 0.0 if self.nearly_zero[place] else self.means[place]


class CategoryProfile(Record):
    levels: list[str]
    shares: list[list[Share]]  # per segment, of each level
    overall: list[Share]
    fitted_shares: list[list[Amount]]
    yes: int | None  # the place of "yes", in a yes/no column


class ColumnProfile(Record):
    """It has neither `number` nor `category` where its values are not shown."""

    name: str
    label: str
    type: ColumnType
    is_feature: bool
    separation: float  # the share of the column's variation that lies between segments
    standing: list[float]  # per segment: the standardised mean of a number, on the scale that is clustered
    number: NumberProfile | None = None
    category: CategoryProfile | None = None
    steps: int = 0  # of ordered answers, which are counted from 1

    def text(self, value: float) -> str:
        """A value in the column's units, with the decimals that its spread and its smallest mean call for."""
        spread = self.number.spread if self.number else 0
        if not (math.isfinite(value) and 1e-5 < spread < 1e8):
            return number(value)
        if is_year(self.name, value):
            return f"{value:.0f}"
        decimals = max(0, _decimals(spread, 2))
        if self.number and value % 1:
            # A long tail widens the spread, but a rate of 0.015 must still differ from one of 0.021.
            least = min((abs(mean) for mean in self.number.means if abs(mean) > 1e-5 * spread), default=spread)
            decimals = max(decimals, min(_decimals(least, 2), _decimals(abs(value), 3)))
        return f"{round(value, decimals) + 0.0:,.{decimals}f}".replace("-", "−")


def _decimals(size: float, digits: int) -> int:
    return digits - 1 - math.floor(math.log10(size))


class SegmentProfile(Record):
    id: int
    name: str
    colour: int | None  # noise has none
    size: int  # rows
    weight: float  # of those rows; without case weights, their number
    share: float  # of the weight
    fitted: int  # the rows behind the fitted means: all of them, where too few were left out of the fit
    withheld: bool  # it has too few rows to describe
    stability: float | None
    traits: list[str]
    amounts: dict[str, Amount]  # per label, the segment's share of the total
    action: str = ""
    note: str = ""
    edit: str = ""  # such as "Merged from 2 and 4"


class Migration(Record):
    """Between the previous version and this one, over the identifiers that each holds once.

    A count is None where it is withheld.
    """

    sources: list[int]
    targets: list[int]
    counts: list[list[int | None]]
    joiners: list[int | None]  # per target
    leavers: list[int | None]  # per source
    joined: int | None
    left: int | None
    stayed: int | None
    customer_changed: int | None  # the previous model would also have moved them
    model_changed: int | None  # the previous model would have left them where they were
    rounded: bool = False  # to multiples of report.min_rows
    skips_rows: bool = False  # some have a blank or a repeated identifier


class Rename(Record):
    segment: int
    was: str
    now: str
    no_longer_true: bool  # and not renamed for a split, a merge or a new setting


class Later(Record):
    """What a group of customers did after the back-test's date."""

    customers: int
    bought_again: Share = (math.nan, math.nan)
    spend: Amount = math.nan  # the mean


class Backtest(Record):
    as_of: date
    days: int  # that followed
    explained: float  # the share of the variance of log(1 + later spend) that lies between the segments
    explained_rfm: float  # and between the bands
    segments: dict[int, Later]
    bands: list[Later]  # of the RFM score, the highest first
    bought_again: float  # of all, rounded


class Noun(Record):
    """What a row stands for."""

    one: str = "row"
    many: str = "rows"

    def counted(self, count: int) -> str:
        return f"{count:,} {self.one if count == 1 else self.many}"

    def for_rows(self, text: str) -> str:
        """For the sentences of steps that do not know the noun. They must quote no text of the user's."""
        return re.sub(r"\brows\b", lambda _: self.many, text)


class Profile(Record):
    segments: list[SegmentProfile]  # by number, noise last
    columns: list[ColumnProfile]  # the most separating first
    noun: Noun = Noun()
    assigned: int
    fitted: int
    case_weight: str | None = None  # the column that weighs the shares and the columns' figures
    flags: dict[str, int]
    amount_columns: list[str]
    outcomes: list[Outcome] = []
    unmatched_personas: list[str]
    warnings: list[str] = []
    renamed: list[Rename] = []
    previous_sizes: dict[int, int] | None = None  # as the previous version published them
    by_previous_model: dict[int, int] | None = None  # the sizes that it would give this drop, if it is replaced
    moved_by_refit: int = 0  # rows to which it would give another segment
    backtest: Backtest | None = None  # of a ledger
    migration: Migration | None = None  # exact, until the export passes it through the gate

    def weighted_size(self, segment: SegmentProfile) -> int:
        """Its share of the weight, as a number of rows."""
        return round(segment.share * self.assigned)

    def column(self, name: str) -> ColumnProfile:
        return next(column for column in self.columns if column.name == name)

    @property
    def labels(self) -> dict[str, str]:
        return {column.name: column.label for column in self.columns}

    @property
    def dwarfed(self) -> list[ColumnProfile]:
        return [column for column in self.columns if column.number and column.number.dwarfed]

    @property
    def features(self) -> list[ColumnProfile]:
        return [column for column in self.columns if column.is_feature]
