"""What the cells of one column could be, counted over the whole table."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from segmentry.common.arrays import Array
from segmentry.ingest.dates import Dates, read_dates
from segmentry.ingest.numbers import Numbers, currencies, finite, matches, read_numbers

# Blank in any column but an identifier's.
ERRORS = (
    r"#(n/a|nv|value!|div/0!|ref!|name\?|num!|null!)|#+|\?+|null|nan|nat|<na>|\\n|__hive_default_partition__"
)
# Blank among numbers and dates, but real values among categories.
MARKERS = rf"{ERRORS}|n\.?/?a\.?|none|nil|missing|unknown|[$€£¥]? ?[-–—.*]+|[-+]?inf(inity)?|0000-00-00.*"
FEW_VALUES = 12
PROBE = 2_000


class Cells:
    """One batch of one column, read each way at most once."""

    def __init__(self, column: pa.Array) -> None:
        self.column = column
        self.is_text: bool = pa.types.is_string(column.type)

    @cached_property
    def plain(self) -> Array | None:
        """The numbers, where every cell is one as a program would write it."""
        if pa.types.is_timestamp(self.column.type):
            return None
        try:
            self.column[:50].cast(pa.float64())  # a cast that fails is slow
            values: Array = self.column.cast(pa.float64()).to_numpy(False)
        except pa.ArrowInvalid:
            return None
        return finite(values)

    @cached_property
    def encoded(self) -> pa.DictionaryArray:
        return self.column.dictionary_encode()

    @cached_property
    def distinct(self) -> pa.Array:
        return self.encoded.dictionary.cast(pa.string())

    @cached_property
    def counts(self) -> Array:
        return np.bincount(self.encoded.indices.drop_null().to_numpy(), minlength=len(self.distinct))

    @cached_property
    def numbers(self) -> Numbers:
        return read_numbers(self.distinct)

    @cached_property
    def dates(self) -> Dates:
        return read_dates(self.distinct)

    def spread(self, per_distinct: Array) -> pa.Array:
        return pa.array(per_distinct, from_pandas=True).take(self.encoded.indices)


@dataclass
class Survey:
    tally: Counter[str] = field(default_factory=Counter)
    signs: set[str] = field(default_factory=set)
    distinct_share: float = 0
    most_distinct: int = 0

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
        if pa.types.is_timestamp(column.type):
            tally.update(filled=filled, dates=filled)
        elif cells.plain is not None:
            self._add_plain(cells, cells.plain, filled)
        elif tally["filled"] > PROBE and tally["numbers"] + tally["dates"] < tally["filled"] / 100:
            tally["filled"] += filled
        else:
            self._add_written(cells)

    def _add_plain(self, cells: Cells, values: Array, filled: int) -> None:
        tally = self.tally
        present = values[~np.isnan(values)]
        fractions = np.count_nonzero(present != np.rint(present))
        tally.update(filled=len(present), numbers=len(present), markers=filled - len(present))
        tally["fractions"] += int(fractions) + int(np.abs(present).max(initial=0) >= 1e15)
        tally["eight digits"] += int(np.count_nonzero((present > 19e6) & (present < 21e6)))
        if not cells.is_text:
            tally["fractions"] += pa.types.is_floating(cells.column.type)
            return
        if not fractions:
            # Comparing lengths finds the rare odd spelling much faster than a pattern does.
            lengths = pc.binary_length(cells.column).to_numpy(False)
            digits = np.searchsorted(10.0 ** np.arange(1, 16), np.abs(values), "right") + 1 + (values < 0)
            odd = cells.column.filter((lengths != digits) & ~np.isnan(values) | (digits > 15))
            self._add_spellings(odd, np.ones(len(odd), int))
        if (fractions or tally["respelled"]) and not tally["point"]:
            probe = cells.column[:PROBE]
            if matches(probe, r"\.(\d\d?|\d{4,})$|^-?0\.").any():
                tally["point"] += 1
            else:
                self._add_marks(cells)
        tally["bare"] += (
            0 if fractions else int(np.count_nonzero((np.abs(present) >= 100) & (np.abs(present) < 1000)))
        )

    def _add_written(self, cells: Cells) -> None:
        tally, counts = self.tally, cells.counts
        markers = matches(cells.distinct, f"(?i)^({MARKERS})$")
        tally.update(filled=int(counts[~markers].sum()), markers=int(counts[markers].sum()))
        if matches(cells.distinct[:PROBE], r"^[^\pL]*\pL{0,9}[^\pL]*\pN").any():
            numbers = np.fmax(*cells.numbers)
            readable = ~np.isnan(numbers)
            tally["numbers"] += int(counts[readable].sum())
            tally["fractions"] += int(
                counts[readable & ((numbers != np.rint(numbers)) | (abs(numbers) >= 1e15))].sum()
            )
            tally["lettered"] += int(counts[~readable & matches(cells.distinct, r"\d")].sum())
            tally["eight digits"] += int(counts[(numbers > 19e6) & (numbers < 21e6)].sum())
            self.signs |= currencies(cells.distinct)
            self._add_spellings(cells.distinct.filter(readable), counts[readable])
            self._add_marks(cells)
            if readable.mean() < 0.5:
                self._add_either("day", "month", "dates", *cells.dates, counts)

    def _add_spellings(self, numbers: pa.Array, counts: Array) -> None:
        """The spellings that a number would lose."""
        for key, pattern in [
            ("respelled", r"[^\d-]|^-?0\d"),
            ("padded", r"^\W*0\d+\W?$"),
            ("code", r"^\W*(0\d{3,}|\d{16,})\W?$|^\+\d[\d ]{8,}$"),
        ]:
            self.tally[key] += int(counts[matches(numbers, pattern)].sum())

    def _add_marks(self, cells: Cells) -> None:
        unsure = self._add_either("point", "comma", "", *cells.numbers, cells.counts)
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
