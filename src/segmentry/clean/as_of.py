"""The day that a drop describes, read from its dates since there is no clock."""

from collections.abc import Mapping
from datetime import date

import numpy as np
import pandas as pd

from segmentry.common import vocabulary as names
from segmentry.common.vocabulary import named

WEEK, MONTH = 7, 31
SLIPS = 0.02  # the share of dates, at either end, that may be mistyped
LAST_REAL_DAY = np.datetime64("2200-01-01")


def latest_dates(dates: pd.DataFrame) -> dict[str, date]:
    """Each column's latest date, passing over typing slips."""
    latest = {}
    for name, column in dates.items():
        days = column.dropna().to_numpy("datetime64[D]")
        if len(days := days[days < LAST_REAL_DAY].astype(np.int64)):
            early, late = np.quantile(days, [0.05, 1 - SLIPS], method="lower")
            last = days[days <= late + max(MONTH, (late - early) / 4)].max()
            latest[str(name)] = np.datetime64(int(last), "D").item()
    return latest


def future_columns(dates: pd.DataFrame, latest: Mapping[str, date]) -> set[str]:
    """Those named for something to come, and those that run well past the day of the export.

    That day shows in a column named for recent activity, in two columns that end together, or in one that ends
    where another begins.
    """
    future = {name for name in latest if named(name, names.FUTURE) and not named(name, names.LAST)}
    others = {name: day for name, day in latest.items() if name not in future and not named(name, names.BIRTH)}
    first = {name: dates[name].quantile(SLIPS, interpolation="lower").date() for name in latest}
    witnesses = [
        day
        for name, day in others.items()
        if named(name, names.LAST, names.ACTIVITY)
        or sum(abs((day - other).days) <= WEEK for other in others.values()) > 1
        or any(-WEEK <= (first[other] - day).days <= MONTH for other in latest if other != name)
    ]
    if not witnesses:
        return future
    return future | {name for name, day in others.items() if (day - max(witnesses)).days > MONTH}
