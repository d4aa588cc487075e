"""Outcomes by segment, having passed the gate. The report's kernel imports this, so it holds records only."""

from typing import Literal

from segmentry.common.records import Record
from segmentry.common.wording import number, percent, percent_range

CONFIDENCE = 0.95


class Estimate(Record):
    """One segment's outcome. A figure is None where it is withheld, or no row has a value."""

    segment: int
    value: float | None = None  # the share of yes, or the mean
    low: float | None = None  # the interval at CONFIDENCE
    high: float | None = None
    within: tuple[float, float] | None = None  # the range that may be shown of a rate that is withheld
    lift: float | None = None  # the value over that of all rows
    stands: Literal["higher", "lower"] | None = None  # than the other rows, by more than chance
    differs_from: list[int] = []  # the segments from which it differs by more than chance
    at_stake: float | None = None  # the sum of the outcome's amount over the rows with a yes


class Outcome(Record):
    name: str  # the column; `column=level` for one of several levels
    column: str
    label: str  # for a reader: "churn", or "status: lost"
    is_rate: bool
    level: str | None = None  # the one that counts as yes
    overall: float | None
    estimates: list[Estimate]  # one for each of `Profile.segments`
    amount: str | None = None  # the label of the one that is summed: "wine spend alone" where it has peers
    is_loss: bool = False  # a yes loses that money, as churn does
    differs: bool = False  # some segments do, by more than chance
    leads: bool = True  # it is among the few that go on cards and slides
    headline: str = ""  # a title, with no full stop: "Churn runs from 4.1% to 61% across the segments"
    finding: str = ""  # the sentences that follow it

    def text(self, value: float | None) -> str:
        """A rate near either end keeps a decimal, since 97.6% and 98.4% are as far apart as 2.4% and 1.6%."""
        return percent(value, beside=[1 - value]) if self.is_rate and value is not None else number(value)

    def value_text(self, estimate: Estimate) -> str:
        """The value, or else the range that may be shown of it."""
        return percent_range(*estimate.within) if estimate.within else self.text(estimate.value)

    def end_texts(self, estimate: Estimate) -> list[str]:
        """Of the interval. Ends that would read alike get more digits."""
        ends = [estimate.low, estimate.high]
        texts = [self.text(end) for end in ends]
        if texts[0] != texts[1] or ends[0] == ends[1]:
            return texts
        return [f"{end:.2%}" if self.is_rate else number(end, 5) for end in ends]

    def interval_text(self, estimate: Estimate) -> str:
        return "" if estimate.low is None else " to ".join(self.end_texts(estimate))

    @property
    def stake_heading(self) -> str:
        is_lost = self.is_loss and all((estimate.at_stake or 0) >= 0 for estimate in self.estimates)
        return "At stake" if is_lost else "Amount"

    def stake_text(self, estimate: Estimate) -> str:
        """Money is at stake only where a yes is known to lose it, and there is some to lose."""
        if not estimate.at_stake:
            return ""
        money = f"{number(estimate.at_stake)} of {self.amount}"
        is_lost = self.is_loss and estimate.at_stake > 0
        return f"{money} is at stake" if is_lost else f"those with this outcome hold {money}"

    def lift_text(self, estimate: Estimate) -> str:
        return "" if (lift := estimate.lift) is None else f"{lift:.{1 if lift >= 0.95 else 2}f}×"
