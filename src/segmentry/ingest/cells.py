"""One batch of one column, and the ways to read it."""

from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from segmentry.common.arrays import Array
from segmentry.ingest.bulk import read_iso, read_plain, without_clock
from segmentry.ingest.dates import LAST_YEAR, Dates, read_dates
from segmentry.ingest.durations import Durations, read_durations
from segmentry.ingest.numbers import Numbers, read_numbers, read_shortened
from segmentry.ingest.text_bytes import bytes_of, matches, with_byte_replaced

_HEAD = 200  # cells, which show whether the rest are worth a try
# What R, databases and spreadsheets write for a blank. All are among the survey's MARKERS.
BLANKS = pa.array(["NA", "N/A", "n/a", "#N/A", "NULL", "null", "None", "NaT", "\\N", "?", "-", "."])
# Unlike 1,234, which may be thousands, and 2,6, which may be a list of options.
_SURE_DECIMAL_COMMA = r"^-?(0,\d+|\d+,(0\d?|\d{4,})|\d{3,},\d\d?)$"


class Cells:
    """Each distinct cell is read each way at most once."""

    def __init__(self, column: pa.Array) -> None:
        self.column = column
        self.is_text: bool = pa.types.is_string(column.type)
        self._numbers: dict[tuple[str, bool, bool], Numbers] = {}
        self._dates: dict[tuple[int, bool], Dates] = {}

    @cached_property
    def plain(self) -> Array | None:
        """The numbers, where every cell is one as a program would write it."""
        return None if pa.types.is_temporal(self.column.type) else read_plain(self.column)

    @cached_property
    def times(self) -> pa.Array | None:
        """The dates, where every cell is one as a program would write it."""
        if pa.types.is_timestamp(self.column.type):
            return self.column
        return read_iso(self.column) if self.is_text else None

    @cached_property
    def day_and_clock(self) -> "tuple[Cells, Array] | None":
        """The two apart, where every cell has both. Few cells are then distinct."""
        if not (self.is_text and (parts := without_clock(self.column))):
            return None
        days = Cells(parts[0])
        if days.plain is not None or matches(days.distinct, ":").any():  # a second time
            return None
        if days.times is None and np.isnat(np.fmax(*days.dates(any_language=True)[:2])).any():
            return None
        return days, parts[1]

    @cached_property
    def with_points(self) -> "Cells | None":
        """With points for commas, where every cell is a plain number but for its decimal comma."""
        if not (self.is_text and matches(self.column[:_HEAD], _SURE_DECIMAL_COMMA).any()):
            return None
        if ord(".") in bytes_of(self.column):
            return None
        cells = Cells(with_byte_replaced(self.column, ",", "."))
        return None if cells.plain is None else cells

    @cached_property
    def unmarked(self) -> "Cells | None":
        """With blanks for the likes of NA, where they alone keep the cells from being read in bulk."""
        if not self.is_text or self.in_bulk:
            return None
        if not Cells(_without_blanks(self.column[:_HEAD])).in_bulk:  # words need not be searched to the end
            return None
        cells = Cells(_without_blanks(self.column))
        partly = self.column.null_count < cells.column.null_count < len(self.column)
        return cells if partly and cells.in_bulk else None

    @property
    def in_bulk(self) -> bool:
        return self.plain is not None or self.times is not None or bool(self.day_and_clock or self.with_points)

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
    def durations(self) -> Durations:
        return read_durations(self.distinct)

    def numbers(self, unit: str, dash_is_zero: bool, shortened: bool = False) -> Numbers:
        if (way := (unit, dash_is_zero, shortened)) not in self._numbers:
            self._numbers[way] = (
                read_shortened(self.distinct) if shortened else read_numbers(self.distinct, unit, dash_is_zero)
            )
        return self._numbers[way]

    def dates(self, any_language: bool, last_year: int = LAST_YEAR) -> Dates:
        if (way := (last_year, any_language)) not in self._dates:
            self._dates[way] = read_dates(self.distinct, last_year, any_language)
        return self._dates[way]

    def spread(self, per_distinct: Array) -> pa.Array:
        return pa.array(per_distinct, from_pandas=True).take(self.encoded.indices)


def _without_blanks(column: pa.Array) -> pa.Array:
    """Their bytes go too, which `if_else` would leave."""
    return column.filter(pc.if_else(pc.is_in(column, BLANKS), None, True), null_selection_behavior="emit_null")
