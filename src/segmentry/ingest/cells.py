"""One batch of one column, and the ways to read it."""

from functools import cached_property

import numpy as np
import pyarrow as pa

from segmentry.common.arrays import Array
from segmentry.ingest.bulk_dates import cast_whole, read_iso, without_clock
from segmentry.ingest.dates import LAST_YEAR, Dates, read_dates
from segmentry.ingest.durations import Durations, read_durations
from segmentry.ingest.numbers import Numbers, finite, matches, read_numbers, read_shortened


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
        if pa.types.is_temporal(self.column.type) or (values := cast_whole(self.column, pa.float64())) is None:
            return None
        return finite(values.to_numpy(False))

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
