"""How a column's numbers or dates are written. A model keeps this, so that later files are read alike."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Literal

from segmentry.common.records import Record


class Notation(Record):
    decimal: Literal[".", ","] | None = None  # None where no cell had a mark
    decimal_assumed: bool = False  # the cells could be read either way, and nothing settled it
    unit: str = ""  # the one prefix or suffix of its numbers, such as "€", "%" or "kg"
    duration: Literal["seconds", "days"] | None = None  # what the numbers count, where cells are durations
    minutes_first: bool = False  # 1:05 is 65 seconds, not 65 minutes
    day_first: bool | None = None
    last_year: int | None = None  # the latest year that two digits can stand for
    serial: bool = False  # dates are a spreadsheet's day numbers, such as 45552


Notations = Mapping[str, Notation]
NO_NOTATIONS: Notations = MappingProxyType({})
