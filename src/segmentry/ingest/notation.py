"""How a column's numbers or dates are written. A model keeps this, so that later files are read alike."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Literal

from segmentry.common.records import Record

DurationUnit = Literal["seconds", "days"]
SECONDS: dict[DurationUnit, int] = {"seconds": 1, "days": 86_400}


class Notation(Record):
    # False in a model of format 1. To it, `$-`, `12 kg` and `1:05` are blanks, as they were in its fit.
    learned: bool = False
    # The table's other columns had another decimal mark or day order, so they say nothing about this one.
    unlike_others: bool = False

    decimal: Literal[".", ","] | None = None  # None where no cell had a mark
    decimal_assumed: bool = False  # the cells could be read either way, and nothing settled it
    unit: str = ""  # the one prefix or suffix of its numbers, such as "€", "%" or "kg"
    shortened: bool = False  # 1.2k is 1200
    percent_format: bool = False  # a workbook held 0.12 and showed 12%, which was read as 12
    duration: DurationUnit | None = None  # what the numbers count, where the cells are durations
    minutes_first: bool = False  # 1:05 is 65 seconds, not 65 minutes

    day_first: bool | None = None
    short_years: bool = False  # most years had two digits
    last_year: int | None = None  # the latest year that two digits can stand for
    serial: bool = False  # dates may be a spreadsheet's day numbers, such as 45552
    unix: int = 0  # where dates are Unix times, the ticks in a second


Notations = Mapping[str, Notation]
NO_NOTATIONS: Notations = MappingProxyType({})
