"""Windows and periods, as spans of days."""

from collections.abc import Iterator
from datetime import date, timedelta

import pandas as pd

from segmentry.common.errors import SegmentryError
from segmentry.prepare.records import Span

DAY = timedelta(1)
BACKTEST = "3m"
DEFAULT_WINDOWS = {"week": (52, "w"), "month": (12, "m"), "quarter": (12, "m")}
# A shop may be shut on a period's first or last days, as at New Year or on a weekend.
MOST_SHUT = 3
_FREQUENCIES = {"week": "W", "month": "M", "quarter": "Q"}


def trailing(window: str, last: date) -> Span:
    count, unit = int(window[:-1]), window[-1]
    length = {"d": {"days": count}, "w": {"weeks": count}, "m": {"months": count}, "y": {"years": count}}[unit]
    try:
        return Span(first=(pd.Timestamp(last + DAY) - pd.DateOffset(**length)).date(), last=last)
    except (ValueError, OverflowError, NotImplementedError):
        return Span(first=date.min, last=last)


def within(ledger: Span, window: str | None, last: date) -> Span:
    """The window that ends on that day, as far back as the ledger goes."""
    return Span(first=max(trailing(window, last).first, ledger.first) if window else ledger.first, last=last)


def before_backtest(ledger: Span, window: str | None, last: date) -> Span | None:
    """None where less is known of the time before than of the time to be foretold."""
    later = trailing(BACKTEST, last)
    known = Span(first=ledger.first, last=later.first - DAY)
    return within(ledger, window, known.last) if known.days >= later.days - MOST_SHUT else None


def rolled_up(ledger: Span, window: str | None, as_of: date | None) -> tuple[Span, Span | None]:
    """The span of a version's customers, and that of its back-test's."""
    last = as_of or ledger.last
    return within(ledger, window, last), before_backtest(ledger, window, last) if last <= ledger.last else None


def default_window(every: str, ledger: Span) -> str:
    """A year, or half of a shorter ledger."""
    most, unit = DEFAULT_WINDOWS[every]
    return f"{max(min(most, int((ledger.days + 2 * MOST_SHUT) / 365.25 * most / 2)), 1)}{unit}"


def periods(every: str, window: str, ledger: Span, shut: set[int]) -> Iterator[tuple[str, date]]:
    """The name and last day of each complete period that has a full window.

    `shut` are weekdays with no trade.
    """
    last, found = ledger.last, False
    while (last + DAY).weekday() in shut and (last - ledger.last).days < MOST_SHUT:
        last += DAY
    for period in pd.period_range(ledger.first, last, freq=_FREQUENCIES[every]):
        end = period.end_time.date()
        if end <= last and (ledger.first - trailing(window, end).first).days <= MOST_SHUT:
            year, week, _ = end.isocalendar()
            found = True
            yield (
                {
                    "week": f"{year}-W{week:02}",
                    "month": f"{end:%Y-%m}",
                    "quarter": f"{end.year}-Q{period.quarter}",
                }[every],
                end,
            )
    if not found:
        raise SegmentryError(
            f"The lines run from {ledger.first} to {ledger.last}, so no complete {every} has a full window of "
            f"{window} before its end. Shorten prepare.transactions.window, "
            f"or remove prepare.transactions.every."
        )
