"""Dates as people write them."""

from collections import Counter
from functools import partial, reduce
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from segmentry.common.arrays import Array
from segmentry.common.vocabulary import month_names, plain
from segmentry.ingest.text_bytes import matches

LAST_YEAR = 2040  # unless a column shows otherwise, 40 is 2040 and 41 is 1941
CLEAR_YEARS = 10  # a stretch this long with no date is where a column's century turns
SERIAL_ZERO = np.datetime64("1899-12-30", "us")  # the day from which spreadsheets count
UNIX_ZERO = np.datetime64("1970-01-01", "us")
# Day numbers from 1908, which leaves out years and small codes, to 9999-12-31.
SERIALS = (3_000, 2_958_466)
MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_LETTER = "[a-zß-ž]"  # a class of all alphabets would take longer to compile than to match
_MONTH = rf"(?P<m>{_LETTER}{{3,}})\.?"
_WEEKDAY = rf"(?:(?:{_LETTER}|-)+\.?, )?"
_TIME = (
    r"(?:[ t,]+(?P<h>\d\d?):(?P<n>\d\d)(?::(?P<s>\d\d)(?:\.\d+)?)? ?(?P<half>[ap]m)?"
    r" ?(?:z|utc|gmt|[ecmp][sd]t|ces?t|[bij]st)? ?(?:[-+][\d:]+)?)?$"
)
_DAY, _YEAR = r"(?P<d>\d\d?)(?:st|nd|rd|th)?", r"(?P<y>\d{4}|\d\d)"
_PLAIN = [
    r"^(?P<y>\d{4})[-/.年](?P<m>\d\d?)[-/.月](?P<d>\d\d?)日?",
    r"^(?P<y>(?:18|19|20)\d\d|[29]999|1753)(?P<m>\d\d)(?P<d>\d\d)",
    r"^(?P<y>(?:19|20)\d\d)[-/](?P<m>\d\d)(?P<d>)",
    rf"^{_WEEKDAY}{_DAY}[-. /]*(?:de )?{_MONTH}[-, /]*(?:de )?{_YEAR}",
    rf"^{_WEEKDAY}{_MONTH}[- ]+{_DAY}[-, ]+{_YEAR}",
    rf"^{_MONTH}[-, ]+(?P<y>\d{{4}})(?P<d>)",
    rf"^{_DAY}\. ?(?P<m>\d\d?)\. ?{_YEAR}",
]
_DAY_FIRST = rf"^{_DAY}[-/](?P<m>\d\d?)[-/]{_YEAR}"
_MONTH_FIRST = rf"^(?P<m>\d\d?)[-/]{_DAY}[-/]{_YEAR}"


class Dates(NamedTuple):
    """Each cell in either order; NaT where it cannot be read that way."""

    day_first: Array
    month_first: Array
    short: Array  # whether its year has two digits


def read_dates(cells: pa.Array, last_year: int = LAST_YEAR, any_language: bool = True) -> Dates:
    """A model of format 1 knew only English months."""
    cells, short = pc.utf8_lower(cells), np.zeros(len(cells), bool)
    # Every form has a digit after a separator, or eight digits. Leaving out the other cells saves time.
    cells = pc.if_else(matches(cells, r"\W\d|年|^\d{8}|^\d+[a-z]{3,}\d"), cells, None)
    read = partial(_read, cells, last_year, any_language, short)
    clear = reduce(read, _PLAIN, np.full(len(cells), np.datetime64("NaT", "us")))
    return Dates(read(clear, _DAY_FIRST), read(clear, _MONTH_FIRST), short)


def from_serials(numbers: Array) -> Array:
    """To the second; NaT where a number is no day number."""
    fitting = (numbers >= SERIALS[0]) & (numbers < SERIALS[1])
    seconds = np.rint(np.where(fitting, numbers, 0) * 86_400).astype("timedelta64[s]")
    return np.where(fitting, SERIAL_ZERO + seconds, np.datetime64("NaT", "us"))


def from_unix(numbers: Array, per_second: int) -> Array:
    """NaT for the first day of 1970, which stands for no date, and beyond the year 5000."""
    seconds = np.abs(numbers / per_second)
    fitting = (seconds >= 86_400) & (seconds < 1e11)
    ticks = np.rint(np.where(fitting, numbers, 0) * (1e6 / per_second)).astype("timedelta64[us]")
    return np.where(fitting, UNIX_ZERO + ticks, np.datetime64("NaT", "us"))


def last_year_of(short_years: Counter[int]) -> int:
    """The latest year for two digits, such that the column's dates stay together."""
    years = np.array(sorted({(year - LAST_YEAR - 1) % 100 for year in short_years}))  # 0 is 1941, 99 is 2040
    spaces = np.diff(years, append=years[:1] + 100)
    if not len(years) or spaces[-1] > CLEAR_YEARS or spaces[-1] == spaces.max():
        return LAST_YEAR
    # The dates run across the usual turn, so it moves to their widest pause, forwards or backwards.
    turn = int(years[spaces.argmax()] + (spaces.max() - 1) // 2) + 1
    return LAST_YEAR + turn - (0 if _mostly_late(short_years, turn) else 100)


def _mostly_late(short_years: Counter[int], turn: int) -> bool:
    """Whether more dates lie before the usual turn, in this century, than after it."""
    return sum(n if (year - LAST_YEAR - 1) % 100 >= turn else -n for year, n in short_years.items()) > 0


def _month(written: str, any_language: bool) -> int:
    """0 for a word that is no month."""
    if written.isdigit():
        return int(written)
    if written[:3] in MONTHS:
        return MONTHS.index(written[:3]) + 1
    return month_names().get(plain(written), 0) if any_language else 0


def _read(
    cells: pa.Array, last_year: int, any_language: bool, short: Array, known: Array, pattern: str
) -> Array:
    """The known dates, and those of the other cells that fit the pattern. Marks two-digit years in `short`."""
    if not (fitting := np.isnat(known)).any():
        return known
    fitting[fitting] = matches(cells.filter(fitting), pattern + _TIME)
    if not fitting.any():
        return known
    parts = pc.extract_regex(cells.filter(fitting), pattern + _TIME)

    def number(part: str, default: str = "0") -> Array:
        text = parts.field(part)
        values: Array = pc.if_else(pc.equal(text, ""), default, text).cast(pa.int64()).to_numpy()
        return values

    year, hour = number("y"), number("h")
    short[fitting] = pc.binary_length(parts.field("y")).to_numpy() == 2
    year = np.where(short[fitting], last_year - (last_year - year) % 100, year)
    half = parts.field("half").to_numpy(False)
    hour = np.where(half == "", hour, hour % 12 + 12 * (half == "pm"))
    written, day = parts.field("m").dictionary_encode(), number("d", "1")
    month = np.array([_month(one, any_language) for one in written.dictionary.to_pylist()])[written.indices]
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    days = months + (day - 1).astype("timedelta64[D]")
    days[(year < 1) | (month < 1) | (month > 12) | (days.astype("datetime64[M]") != months)] = "NaT"
    found = known.copy()
    found[fitting] = days + (hour * 3600 + number("n") * 60 + number("s")).astype("timedelta64[s]")
    return found
