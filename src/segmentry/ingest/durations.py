"""Durations as clocks, spreadsheets and programs write them."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from segmentry.common.arrays import Array
from segmentry.ingest.text_bytes import matches

_AMOUNT = r"\d{1,9}(?:\.\d+)?"
_SHORT_CLOCK = r"^(?P<sign>-?)(?P<h>\d{1,4}):(?P<m>[0-5]\d(?:\.\d+)?)$"
_FORMS = [
    _SHORT_CLOCK,
    r"^(?P<sign>-?)(?P<h>\d{1,6}):(?P<m>[0-5]\d):(?P<s>[0-5]\d(?:\.\d+)?)$",
    # Python and pandas put the sign on the days alone: -1 days +23:00:00 is minus one hour.
    rf"^(?P<d>-?\d{{1,9}}) days?(?:,? \+?(?P<h>\d\d?):(?P<m>\d\d):(?P<s>{_AMOUNT}))?$",
    rf"^(?P<sign>-?)P(?:(?P<d>\d{{1,9}})D)?T(?:(?P<h>{_AMOUNT})H)?(?:(?P<m>{_AMOUNT})M)?(?:(?P<s>{_AMOUNT})S)?$",
    rf"^(?:(?P<d>\d{{1,9}}) ?d ?)?(?:(?P<h>{_AMOUNT}) ?h(?:rs?)? ?)?(?:(?P<m>{_AMOUNT}) ?m(?:ins?)? ?)?"
    rf"(?:(?P<s>{_AMOUNT}) ?s(?:ecs?)?)?$",
]
_PART_SECONDS = {"d": 86_400, "h": 3_600, "m": 60, "s": 1}
# "12m" or "3 days" alone is a number with a unit. These forms can only be durations.
CLOCK = r"\d:\d\d|^-?P\w*T\d|\d ?[dhm][a-z]* ?\d+ ?[hms]"


class Durations(NamedTuple):
    seconds: Array  # NaN where a cell is no duration; 1:05 as hours and minutes
    short: Array  # whether it has two parts, which could also be minutes and seconds


def read_durations(cells: pa.Array) -> Durations:
    seconds = np.full(len(cells), np.nan)
    for form in _FORMS:
        fitting = matches(cells, form)
        parts = pc.extract_regex(cells.filter(fitting), form)
        texts = {field.name: parts.field(field.name) for field in parts.type}
        total = sum(
            pc.if_else(pc.equal(texts[part], ""), "0", texts[part]).cast(pa.float64()).to_numpy() * size
            for part, size in _PART_SECONDS.items()
            if part in texts
        )
        seconds[fitting] = np.where(matches(texts["sign"], "-"), -total, total) if "sign" in texts else total
    return Durations(seconds, matches(cells, _SHORT_CLOCK))
