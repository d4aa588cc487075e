"""Dates like 01/02/2025, in a file that leaves it to its fellows whether the day or the month comes first."""

import numpy as np

from segmentry.common.arrays import Array


def unclear_order(column: str) -> str:
    return (
        f"In column '{column}', dates like 01/02/2024 could have the day or the month first. "
        "Set read.day_first to true or false."
    )


def swapped(times: Array) -> Array:
    """With day and month exchanged. It means something only up to the twelfth of a month."""
    years, months, days = (times.astype(f"datetime64[{unit}]") for unit in "YMD")
    month, day = (months - years).astype(np.int64), (days - months).astype(np.int64)
    exchanged: Array = years + day.astype("timedelta64[M]") + month.astype("timedelta64[D]") + (times - days)
    return exchanged


def is_lopsided(times: Array) -> Array:
    """Whether each one's day and month differ."""
    differ: Array = swapped(times) != times
    return differ
