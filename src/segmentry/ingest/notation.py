"""How a column's numbers or dates are written. A model keeps this, so that later files are read alike."""

from typing import Literal

from segmentry.common.records import Record


class Notation(Record):
    decimal: Literal[".", ","] | None = None  # None where no cell showed it
    day_first: bool | None = None
    unit: str = ""  # the one prefix or suffix of its numbers, such as "€", "%" or "kg"
