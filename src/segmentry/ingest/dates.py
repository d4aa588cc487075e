"""Dates as people write them."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from segmentry.common.arrays import Array
from segmentry.ingest.numbers import matches

LAST_SHORT_YEAR = 40  # 40 is 2040, and 41 is 1941
MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = rf"(?P<m>{'|'.join(MONTHS)})[a-z]*\.?"
_TIME = (
    r"(?:[ t,]+(?P<h>\d\d?):(?P<n>\d\d)(?::(?P<s>\d\d)(?:\.\d+)?)? ?(?P<half>[ap]m)? ?(?:z|utc|[-+][\d:]+)?)?$"
)
_DAY, _YEAR = r"(?P<d>\d\d?)(?:st|nd|rd|th)?", r"(?P<y>\d{4}|\d\d)"
_PLAIN = [
    r"^(?P<y>\d{4})[-/.年](?P<m>\d\d?)[-/.月](?P<d>\d\d?)日?",
    r"^(?P<y>(?:19|20)\d\d)(?P<m>\d\d)(?P<d>\d\d)",
    r"^(?P<y>(?:19|20)\d\d)[-/](?P<m>\d\d)(?P<d>)",
    rf"^(?:[a-z]+, )?{_DAY}[-. /]*{_MONTH}[-, /]*{_YEAR}",
    rf"^(?:[a-z]+, )?{_MONTH}[- ]+{_DAY}[-, ]+{_YEAR}",
    rf"^{_MONTH}[-, ]+(?P<y>\d{{4}})(?P<d>)",
    rf"^{_DAY}\. ?(?P<m>\d\d?)\. ?{_YEAR}",
]
_DAY_FIRST = rf"^{_DAY}[-/](?P<m>\d\d?)[-/]{_YEAR}"
_MONTH_FIRST = rf"^(?P<m>\d\d?)[-/]{_DAY}[-/]{_YEAR}"


class Dates(NamedTuple):
    """Each cell in either order; NaT where it cannot be read that way."""

    day_first: Array
    month_first: Array


def read_dates(cells: pa.Array) -> Dates:
    cells = pc.utf8_lower(cells)
    plain = np.full(len(cells), np.datetime64("NaT", "us"))
    for pattern in _PLAIN:
        plain = _read(cells, pattern, plain)
    return Dates(_read(cells, _DAY_FIRST, plain), _read(cells, _MONTH_FIRST, plain))


def _read(cells: pa.Array, pattern: str, known: Array) -> Array:
    """The known dates, and those of the other cells that fit the pattern."""
    fitting = np.isnat(known)
    fitting[fitting] = matches(cells.filter(fitting), pattern + _TIME)
    if not fitting.any():
        return known
    parts = pc.extract_regex(cells.filter(fitting), pattern + _TIME)

    def number(part: str, default: str = "0") -> Array:
        text = parts.field(part)
        named = pc.add(pc.index_in(text, pa.array(MONTHS)), 1).cast(pa.string())
        values: Array = (
            pc.coalesce(named, pc.if_else(pc.equal(text, ""), default, text)).cast(pa.int64()).to_numpy()
        )
        return values

    year, hour = number("y"), number("h")
    year = year + np.select([year <= LAST_SHORT_YEAR, year < 100], [2000, 1900])
    half = parts.field("half").to_numpy(False)
    hour = np.where(half == "", hour, hour % 12 + 12 * (half == "pm"))
    stamps = (year * 10_000 + number("m") * 100 + number("d", "1")).astype(str)
    days = pd.to_datetime(stamps, format="%Y%m%d", errors="coerce").to_numpy("datetime64[us]")
    found = known.copy()
    found[fitting] = days + (hour * 3600 + number("n") * 60 + number("s")).astype("timedelta64[s]")
    return found
