"""A ledger: what its segments went on to do, and what became of its lines."""

import math

import pandas as pd

from segmentry.common.wording import counted, percent, percent_range
from segmentry.export.report_data import ReportData
from segmentry.profile.portraits import Later
from segmentry.report.markup import macro
from segmentry.report.tables.look import Cell, Line, Look, count, fixed, share, table

_FATES = {
    "filtered": "Filtered out by transactions.where",
    "no_customer": "No customer",
    "unreadable": "No date or no amount",
    "outside": "Outside the window",
    "returns_only": "Returns only: customers with no purchase",
    "excluded": "Customers filtered out by prepare.where",
    "segmented": "Segmented",
}
_LATER = {"customers": "Customers", "bought_again": "Bought again", "spend": "Mean spend"}


def _later(found: Later) -> list[Cell]:
    least, most = found.bought_again
    again = Cell(least if least == most else math.nan, percent_range(least, most))
    return [count(found.customers), again, count(found.spend)]


def backtest(report: ReportData) -> pd.DataFrame | None:
    """What each segment did in the last three months, as fitted before them."""
    if not (found := report.profile.backtest):
        return None
    ranked = sorted(
        found.segments.items(), key=lambda pair: -pair[1].spend if pair[1].spend == pair[1].spend else math.inf
    )
    lines = {
        n: Line(macro("chip", report.segments[n]) + " " + report.segments[n].name, _later(later))
        for n, later in ranked
    }
    title = f"Back-test: the segments explain {percent(found.explained)} of the differences in later spend"
    note = (
        f"Fitted again on the lines up to {found.as_of}, and followed for the next {found.days} days. "
        f"Each group has "
        "the name of today's segment that is most like it."
    )
    return table(lines, _LATER, Look(title, note, corner="Segment", half=True))


def rfm_bands(report: ReportData) -> pd.DataFrame | None:
    """The same for as many equal bands of the classic RFM score."""
    if not (found := report.profile.backtest):
        return None
    ends = {1: " (highest scores)", len(found.bands): " (lowest scores)"}
    lines = {n: Line(f"Band {n}{ends.get(n, '')}", _later(later)) for n, later in enumerate(found.bands, 1)}
    title = f"The classic RFM score explains {percent(found.explained_rfm)}"
    note = (
        "The score adds the quintiles of recency, orders and spend. "
        "“Explains” is the share of the variance of log(1 + spend)."
    )
    return table(lines, _LATER, Look(title, note, corner="RFM", half=True))


def waterfall(report: ReportData) -> pd.DataFrame | None:
    """Every line and every unit of money."""
    if not (account := report.transactions):
        return None

    def line(heading: str, lines: int, money: float | None, style: str = "") -> Line:
        part = money / account.money if money is not None and account.money else None
        return Line(
            heading,
            [
                count(lines),
                share(lines / account.lines),
                fixed(money),
                share(part)._replace(text="−" * (part < 0) + percent(abs(part))) if part else share(part),
            ],
            style,
        )

    lines = {"all": line("All lines", account.lines, account.money, "total")}
    lines |= {
        step.fate: line(_FATES[step.fate], step.lines, step.money) for step in account.waterfall if step.lines
    }
    title = (
        f"{percent(account.waterfall[-1].lines / account.lines)} of the lines belong to the customers who "
        f"are segmented"
    )
    notes = [
        f"{counted(account.repeats, 'further line')} repeated those of another export, and counted once."
        * bool(account.repeats),
        f"A dash withholds money that would tell about fewer than {report.min_rows} customers."
        * (account.money is None),
    ]
    columns = {"lines": "Lines", "line_share": "Share", "money": "Money", "money_share": "Share"}
    return table(lines, columns, Look(title, " ".join(filter(None, notes))))
