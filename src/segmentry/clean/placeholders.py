"""Values that stand for "unknown": a spike at a customary code, far outside the rest of its column."""

from collections.abc import Callable, Mapping
from datetime import date
from typing import cast

import numpy as np
import pandas as pd

from segmentry.common import vocabulary as names
from segmentry.common.arrays import Array
from segmentry.common.names import match_column
from segmentry.config.table import ValidRange

Placeholders = list[float] | list[date]

# Surveys count down from all nines (99, 98, 97) or repeat a digit (88, 77). Programs use a type's limit.
_LARGE = [
    *(10**digits - less for digits in range(2, 13) for less in (1, 2, 3, 4)),
    *(int(digit * digits) for digit in "78" for digits in range(2, 6)),
    *(round(10**digits - less, 2) for digits in range(2, 8) for less in (0.1, 0.01)),
    *(2**bits - 1 for bits in (15, 16, 31, 32)),
]
NUMBER_CODES = np.array([8, 9, *_LARGE, *(-code for code in _LARGE), *range(-9, 0), -(2**15), -(2**31)], float)
YEAR_CODES = [0, 1900]
# The first and last days of common databases and spreadsheets, and the ones that people type.
DATE_CODES = np.array(
    [
        *("0001-01-01", "1000-01-01", "1111-11-11", "1601-01-01", "1753-01-01", "1800-01-01", "1899-12-30"),
        *("1899-12-31", "1900-01-01", "1901-01-01", "1904-01-01", "1969-12-31", "1970-01-01", "2038-01-19"),
        *("2049-12-31", "2050-01-01", "2050-12-31", "2079-06-06", "2099-01-01", "2099-12-31", "2100-01-01"),
        *("2199-12-31", "2999-01-01", "2999-12-31", "3000-01-01", "4000-01-01", "4712-12-31", "9999-01-01"),
        *("9999-09-09", "9999-12-30", "9999-12-31"),
    ],
    "datetime64[D]",
).astype(np.int64)

SPIKE = 3  # rows. Fewer count only at BLATANT times the distance
BLATANT = 5
PRICE_LIST = 12  # values


def learn_placeholders(
    frame: pd.DataFrame, known: Mapping[str, Placeholders], valid: Mapping[str, ValidRange]
) -> dict[str, Placeholders]:
    """Those that earlier drops had, and any that this one shows. A stated end of the valid range is real."""
    found: dict[str, Placeholders] = {}
    real = {match_column(name, list(frame)): {ends.min, ends.max} for name, ends in valid.items()}
    for name in frame:
        earlier = known.get(name, [])
        shown = [code for code in _find(name, frame[name]) if all(type(old) is type(code) for old in earlier)]
        if codes := sorted({*earlier, *shown} - real.get(name, set())):
            found[name] = cast(Placeholders, codes)
    return found


def without_placeholders(frame: pd.DataFrame, placeholders: Mapping[str, Placeholders]) -> pd.DataFrame:
    return frame.assign(
        **{name: frame[name].mask(is_placeholder(frame[name], codes)) for name, codes in placeholders.items()}
    )


def _find(name: str, cells: pd.Series) -> Placeholders:
    if cells.dtype.kind == "M":
        days = cells.dropna().to_numpy("datetime64[D]").astype(np.int64)
        dates: list[date] = np.array(_spikes(days, DATE_CODES, _date_reach), "datetime64[D]").tolist()
        return dates
    if cells.dtype.kind not in "fiu":
        return []
    values = cells.dropna().to_numpy(np.float64)
    is_year = len(values) and names.is_year(name, float(np.median(values)))
    codes = np.append(NUMBER_CODES, YEAR_CODES) if is_year else NUMBER_CODES
    found = _spikes(values, codes, _date_reach if is_year else _number_reach)
    if found and found[-1] > 0 and (found[-1] == 8 or _is_price_list(np.setdiff1d(values, found), found[-1])):
        found = [code for code in found if code < 0]
    return [float(code) for code in found]


def is_placeholder(cells: pd.Series, placeholders: Placeholders) -> Array:
    if cells.dtype.kind == "M":
        days = [code for code in placeholders if isinstance(code, date)]
        return np.isin(cells.to_numpy("datetime64[D]"), np.array(days, "datetime64[D]"))
    return np.asarray(cells.isin(placeholders), bool)


def _spikes(values: Array, codes: Array, reach: Callable[[float, Array], float]) -> list[int]:
    """On each side, the innermost code that lies beyond the reach of the other values, and those past it."""
    ordered = np.sort(values)
    present = np.unique(codes[ordered.searchsorted(codes) < ordered.searchsorted(codes, "right")])
    found: list[int] = []
    for side in (1, -1):
        for code in present[::side]:
            # A quick way past the many codes that lie within the bulk.
            outer = (
                ordered[ordered.searchsorted(code) :] if side == 1 else ordered[: ordered.searchsorted(code)]
            )
            if np.count_nonzero(~np.isin(outer[:: len(outer) // 50 + 1], present)) > 10:
                continue
            beyond = present[side * present >= side * code]
            rest = ordered[~np.isin(ordered, beyond)]
            rows = len(ordered) - len(rest)
            # A typing slip or two beyond the bulk does not hide a spike.
            slips = min(rows // 10, len(rest) // 100 + 1)
            rest = rest[: len(rest) - slips] if side == 1 else rest[slips:]
            if len(rest) < SPIKE or rest[0] == rest[-1]:
                continue
            distance = code - rest[-1] if side == 1 else rest[0] - code
            needed = reach(code, rest) if rows >= SPIKE else BLATANT * (rest[-1] - rest[0])
            if distance > 0 and distance >= needed:
                found += beyond.tolist()
                ordered = ordered[~np.isin(ordered, beyond)]
                break
    return sorted(set(found))


def _number_reach(code: float, rest: Array) -> float:
    """How far from the sorted rest a code must lie."""
    if code in (8, 9):  # after a scale of up to five or six points
        return 3 if rest[0] in (0, 1) and (rest % 1 == 0).all() else np.inf
    if code > 0 or rest[0] < 0:
        return max(float(rest[-1] - rest[0]), 2)
    # A negative code among values that are never negative needs less, but -1 may continue 2, 1, 0.
    if code <= -7:
        return 0
    return max(float(rest[len(rest) // 4] - rest[0]), 2) if len(np.unique(rest)) > 2 else np.inf


def _date_reach(code: float, rest: Array) -> float:
    """Further than the outer quarter of the dates on that side stretch."""
    quarter = len(rest) // 4
    return max(float(rest[-1] - rest[-1 - quarter] if code > rest[-1] else rest[quarter] - rest[0]), 2)


def _is_price_list(others: Array, code: float) -> bool:
    """In 9, 19, 49, 99, in 4.99, 14.99, 99.99 or in 10, 25, 99, the last is the dearest price."""
    ends_in_nine = np.mean((np.floor(others) % 10 == 9) | (np.rint(others * 100) % 100 == 99)) > 0.5
    spaced = len(others) <= PRICE_LIST and np.median(np.diff(others)) > 1 and code <= BLATANT * others[-1]
    return bool(ends_in_nine or spaced)
