"""What the cells of one column could be, counted over the whole table."""

import re
from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from segmentry.common.arrays import Array
from segmentry.common.vocabulary import BIRTH, DATE, named, words
from segmentry.config.table import ColumnType
from segmentry.ingest.cells import Cells
from segmentry.ingest.day_order import is_lopsided
from segmentry.ingest.durations import CLOCK
from segmentry.ingest.glance import evenly, forms_of
from segmentry.ingest.notation import Notation
from segmentry.ingest.numbers import Numbers
from segmentry.ingest.options import OPTION_LIST
from segmentry.ingest.text_bytes import bytes_of, is_zero_padded, matches
from segmentry.ingest.units import (
    PROBE,
    affixes,
    currencies,
    find_unit,
    is_known,
    is_shortened,
    without_magnitudes,
)

# Blank in any column but an identifier's.
_ERROR_WORDS = [
    *("#n/a", "#nv", "#value!", "#div/0!", "#ref!", "#name?", "#num!", "#null!"),
    *("null", "nan", "nat", "<na>", "\\n", "__hive_default_partition__"),
]
_ERROR_RUNS = "#?"  # any number of one of these
ERRORS = "|".join([*map(re.escape, _ERROR_WORDS), *(f"[{sign}]+" for sign in _ERROR_RUNS)])
ERROR_STARTS = "".join(word[0] + word[0].upper() for word in [*_ERROR_WORDS, *_ERROR_RUNS])
# Blank among numbers and dates, but real values among categories.
MARKERS = rf"{ERRORS}|n\.?/?a\.?|none|nil|missing|unknown|[$€£¥]? ?[-–—.*]+|[-+]?inf(inity)?|0000-00-00.*"
# A digit comes after a word at most, such as a currency or a month, or after a weekday too.
_MAYBE_VALUE = r"^([^ ]+, )?[^\pL]*\pL{0,9}[^\pL]*\pN|\p{Sc}"
TEXT_SLIPS = 0.01  # a column with no greater share of values is plainly text
GLANCE = 20  # cells
FEW_VALUES = 12  # a column with no more could be a category
INEXACT = 1e15  # from here on, a float cannot hold every whole number
NO_DAY = [0, 1, 2, 2_958_465, 17_530_101, 99_991_231, 99_999_999]  # the first and last days of systems
# The day numbers of 1919 for births and 1970 for other dates, and of 2069.
FIRST_BIRTH_SERIAL, FIRST_SERIAL, LAST_SERIAL = 7_000, 25_569, 62_000
# The seconds from 1970 to 2000 and to 2033. Later ones could be hours, written as 2024013109.
FIRST_UNIX, LAST_UNIX = 946e6, 2e9


class Survey:
    def __init__(self, name: str, given: Notation | None, wanted: ColumnType | None) -> None:
        self.name, self.given = name, given
        self.told_date = wanted == "date"
        self.dates_expected = self.told_date or named(name, DATE) or says_when(name)
        self.newer_forms = given is None or given.learned
        self.tally = Counter[str]()
        self.distinct_share, self.most_distinct = 0.0, 0
        self.unit: str | None = None  # a word or symbol that the bulk showed; None until a batch could tell
        self.shortened = bool(given and given.shortened)  # it has amounts such as 1.2k
        self.units: set[str] = set()  # every currency and unit met
        self.widths: set[int] = set()  # the least and greatest lengths of whole numbers
        self.options: set[str] | None = set()  # the distinct cells, while all could be lists of options
        self.years, self.short_years = Counter[int](), Counter[int]()
        self.text_forms: set[str] = set()  # of cells that were found to be no values
        self.seconds = 0.0  # the sum of the durations

    def add(self, cells: Cells) -> None:
        tally, column = self.tally, cells.column
        filled = len(column) - column.null_count
        tally["blank"] += column.null_count
        if not filled:
            return
        if self.most_distinct <= FEW_VALUES:
            probe = column.drop_null()[:PROBE]
            self.most_distinct = max(self.most_distinct, len(probe.unique()))
            self.distinct_share = self.most_distinct / len(probe)
        self._add_filled(cells, filled)

    def _add_filled(self, cells: Cells, filled: int) -> None:
        """In bulk where a program wrote them, and otherwise with care."""
        tally, column = self.tally, cells.column
        if pa.types.is_duration(column.type):
            tally.update(filled=filled, durations=filled, clocks=filled, timedeltas=filled)
            self.seconds += float(np.nansum(np.abs(column.to_numpy(False) / np.timedelta64(1, "s"))))
        elif cells.plain is not None:
            self._add_plain(cells, cells.plain, filled)
            self._add_point(cells)
        elif cells.times is not None:
            self._add_times(cells, cells.times, filled)
        elif cells.day_and_clock:
            self._add_filled(cells.day_and_clock[0], filled)
        elif (pointed := cells.with_points) and pointed.plain is not None:
            self._add_plain(pointed, pointed.plain, filled)
            tally["comma"] += filled
            self.options = None
        elif cells.unmarked:
            markers = cells.unmarked.column.null_count - column.null_count
            tally["markers"] += markers
            self._add_filled(cells.unmarked, filled - markers)
        elif self._is_more_text(column.drop_null()):
            tally["filled"] += filled
            self.options = None
        else:
            self._add_written(cells)

    def _is_more_text(self, column: pa.Array) -> bool:
        """Whether a large batch, of a column with hardly any values so far, has hardly any in a sample."""
        if len(column) < 4 * PROBE or self.readable > TEXT_SLIPS * self.tally["filled"]:
            return False
        forms = forms_of(evenly(column, GLANCE).to_pylist())
        if self.text_forms and sum("9" in form and form not in self.text_forms for form in forms) <= GLANCE / 2:
            return True
        trial = Survey(self.name, self.given, "date" if self.told_date else None)
        trial.add(Cells(evenly(column, PROBE)))
        if trial.readable >= TEXT_SLIPS * trial.tally["filled"] or trial.options:
            return False
        if trial.tally["markers"] and self.tally["filled"] <= PROBE:
            return False  # they would count as words, and outweigh the values further down
        self.text_forms.update(forms)
        return True

    @property
    def readable(self) -> int:
        return self.tally["numbers"] + self.tally["dates"] + self.tally["durations"]

    def numbers(self, cells: Cells) -> Numbers:
        return cells.numbers(self.unit or "", self.newer_forms, self.shortened)

    def _add_times(self, cells: Cells, times: pa.Array, filled: int) -> None:
        self.tally.update(filled=filled, dates=filled)
        days, counts = (
            part.to_numpy(False) for part in times.drop_null().cast(pa.date32()).value_counts().flatten()
        )
        _count_years(self.years, days, counts)
        if cells.is_text:
            self.options = None
            self.tally["fixed order"] |= int(is_lopsided(days).any())

    def _add_plain(self, cells: Cells, values: Array, filled: int) -> None:
        tally = self.tally
        present = values.compress(~missing) if (missing := np.isnan(values)).any() else values
        fractions = any((part != np.rint(part)).any() for part in (present[:GLANCE], present))
        largest = max(present.max(initial=0), -present.min(initial=0))
        tally.update(filled=len(present), numbers=len(present), markers=filled - len(present))
        tally.update(fractions=int(fractions), inexact=int(largest >= INEXACT))
        self._add_day_numbers(present, np.ones(len(present), np.int8))
        if not cells.is_text:
            tally["floats"] += pa.types.is_floating(cells.column.type)
            return
        if fractions or largest > 99:
            self.options = None
        if not fractions and len(present):
            self._add_whole(cells.column, present, largest)
        elif _often_whole(present[:PROBE]) and (largest >= INEXACT or is_zero_padded(cells.column)):
            # Codes, perhaps, with a stray fraction.
            self._add_spellings(cells.distinct, cells.counts)

    def _add_point(self, cells: Cells) -> None:
        """One number that shows its point to be a decimal mark is enough."""
        if self.tally["point"] or not cells.is_text or ord(".") not in bytes_of(cells.column):
            return
        if matches(cells.column[:PROBE], r"\.(\d\d?|\d{4,})$|^-?0\.").any():
            self.tally["point"] += 1
        else:
            self._add_marks(cells)

    def _add_whole(self, column: pa.Array, present: Array, largest: float) -> None:
        sizes, text = np.abs(present), bytes_of(column)
        if self.options is not None:
            self.options |= set(np.flatnonzero(np.bincount(sizes.astype(int))).astype(str))
        self._add_widths(column)
        if largest >= 100 and not self.tally["bare"]:
            self.tally["bare"] += int(np.count_nonzero((sizes >= 100) & (sizes < 1000)))
        # Counting the bytes finds the rare odd spelling much faster than a pattern does.
        powers = 10.0 ** np.arange(1, len(f"{min(largest, INEXACT):.0f}"))
        needed = (
            len(present) + np.count_nonzero(present < 0) + sum(np.count_nonzero(sizes >= p) for p in powers)
        )
        if len(text) != needed or text.max() > ord("9") or largest >= INEXACT:
            written = column.filter(matches(column, r"\d"))
            self._add_spellings(written, np.ones(len(written), int))

    def _add_written(self, cells: Cells) -> None:
        tally, counts, distinct = self.tally, cells.counts, cells.distinct
        markers = matches(distinct, f"(?i)^({MARKERS})$")
        self._add_options(distinct.filter(~markers))
        if not matches(distinct, _MAYBE_VALUE).any():
            tally.update(filled=int(counts[~markers].sum()), markers=int(counts[markers].sum()))
            return
        if self.unit is None:
            given, many = self.given.unit if self.given else None, self.most_distinct > FEW_VALUES
            # To a model with a unit such as metres, "5m" is still 5.
            open_to_it = self.newer_forms and not (given or "").isalpha()
            self.shortened = self.shortened or (open_to_it and is_shortened(distinct, many))
            self.unit = (
                find_unit(self.name, distinct, given, many) if self.newer_forms and not self.shortened else ""
            )
        numbers = np.fmax(*self.numbers(cells))
        readable = ~np.isnan(numbers)
        markers &= ~readable
        for key, chosen in [
            ("filled", ~markers),
            ("markers", markers),
            ("numbers", readable),
            ("fractions", readable & (numbers != np.rint(numbers))),
            ("inexact", abs(numbers) >= INEXACT),
            ("lettered", ~readable & matches(distinct, r"\d")),
        ]:
            tally[key] += int(counts[chosen].sum())
        if readable.any():
            self._add_day_numbers(numbers, counts)
            self._add_units(distinct, readable)
            self._add_spellings(distinct.filter(readable), counts[readable])
            self._add_marks(cells)
        if readable.mean() < 0.5 or self.dates_expected:
            self._add_dates(cells, np.where(readable, 0, counts))
        clocks = matches(distinct, CLOCK)
        if self.newer_forms and (clocks.any() or (self.given and self.given.duration)):
            self._add_durations(cells, clocks)

    def _add_options(self, distinct: pa.Array) -> None:
        if self.options is not None and len(self.options) < PROBE:
            fitting = matches(distinct, OPTION_LIST).all()
            self.options = self.options | set(distinct[:PROBE].to_pylist()) if fitting else None

    def _add_day_numbers(self, numbers: Array, counts: Array) -> None:
        """Numbers that could be dates: 20240131, a spreadsheet's 45322, or the Unix time 1706693400."""
        if not self.dates_expected:
            return
        first = FIRST_BIRTH_SERIAL if self.told_date or named(self.name, BIRTH) else FIRST_SERIAL
        for key, chosen in [
            ("eight digits", (numbers > 19e6) & (numbers < 21e6)),
            ("serials", (numbers >= first) & (numbers <= LAST_SERIAL)),
            ("unix seconds", (numbers >= FIRST_UNIX) & (numbers < LAST_UNIX)),
            ("unix milliseconds", (numbers >= 1000 * FIRST_UNIX) & (numbers < 1000 * LAST_UNIX)),
            ("no day", np.isin(numbers, NO_DAY)),
        ]:
            self.tally[key] += int(counts[chosen].sum())

    def _add_units(self, distinct: pa.Array, readable: Array) -> None:
        amounts = distinct.filter(readable)
        self.units |= currencies(without_magnitudes(amounts) if self.shortened else amounts)
        if self.unit:
            self.units.add(self.unit)
        if self.units and self.newer_forms:
            others = affixes(distinct.filter(~readable))
            words = {
                word.strip()
                for side in ("prefix", "suffix")
                for word in others.field(side).unique().to_pylist()
            }
            self.units |= set(filter(is_known, words))

    def _add_dates(self, cells: Cells, counts: Array) -> None:
        dates = cells.dates(self.newer_forms)
        self._add_either("day", "month", "dates", dates.day_first, dates.month_first, counts)
        if not self.tally["fixed order"]:  # one such date is enough
            self.tally["fixed order"] += int(
                is_lopsided(dates.day_first[dates.day_first == dates.month_first]).any()
            )
        days = np.fmax(dates.day_first, dates.month_first)
        for years, chosen in [(self.years, ~np.isnat(days)), (self.short_years, ~np.isnat(days) & dates.short)]:
            _count_years(years, days[chosen], counts[chosen])

    def _add_durations(self, cells: Cells, clocks: Array) -> None:
        seconds, short = cells.durations
        readable = ~np.isnan(seconds)
        self.seconds += float(np.abs(seconds[readable]) @ cells.counts[readable])
        for key, chosen in [
            ("durations", readable),
            ("clocks", readable & clocks),
            ("short clocks", short),
            ("past 24:00", short & (seconds >= 86_400)),
        ]:
            self.tally[key] += int(cells.counts[chosen].sum())

    def _add_widths(self, numbers: pa.Array) -> None:
        self.widths |= set(pc.min_max(pc.binary_length(numbers)).as_py().values())

    def _add_spellings(self, numbers: pa.Array, counts: Array) -> None:
        """The spellings that a number would lose."""
        self._add_widths(numbers)
        for key, pattern in [
            ("respelled", r"[^\d-]|^-?0\d"),
            ("padded", r"^(\W*|\pL+ ?)0\d+\W?$"),
            ("code", r"^(\W*|\pL+ ?)(0\d{3,}|\d{16,})\W?$|^\+\d[\d ]{8,}$"),
        ]:
            self.tally[key] += int(counts[matches(numbers, pattern)].sum())

    def _add_marks(self, cells: Cells) -> None:
        unsure = self._add_either("point", "comma", "", *self.numbers(cells), cells.counts)
        for key, chosen in [
            ("unsure comma", unsure & matches(cells.distinct, ",")),
            ("unsure zero", unsure & matches(cells.distinct, r"0\D*$")),
            ("bare", matches(cells.distinct, r"^\D*[1-9]\d\d\D*$")),
        ]:
            self.tally[key] += int(cells.counts[chosen].sum())

    def _add_either(self, first: str, second: str, total: str, a: Array, b: Array, counts: Array) -> Array:
        """Counts the cells that only one convention reads. Returns those that the two read differently."""
        by_first, by_second = a == a, b == b
        unsure: Array = by_first & by_second & (a != b)
        for key, chosen in [
            (first, by_first & ~by_second),
            (second, by_second & ~by_first),
            (f"{first} or {second}", unsure),
            (total, by_first | by_second),
        ]:
            self.tally[key] += int(counts[chosen].sum())
        return unsure


def says_when(name: str) -> bool:
    """Like `ordered_at` and `paid_on`, but unlike `sales_AT`."""
    return re.search(r"(ed|paid|sold) (at|on)$", " ".join(words(name))) is not None


def _often_whole(numbers: Array) -> bool:
    """More often than prices are by chance."""
    return bool(10 * np.count_nonzero(numbers == np.rint(numbers)) > len(numbers))


def _count_years(years: Counter[int], days: Array, counts: Array) -> None:
    distinct, places = np.unique(days.astype("datetime64[Y]").astype(int) + 1970, return_inverse=True)
    years.update({int(y): int(n) for y, n in zip(distinct, np.bincount(places, counts), strict=True) if n})
