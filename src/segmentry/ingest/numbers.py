"""Numbers as people write them."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from segmentry.common.arrays import Array

LARGEST = 1e100
CURRENCY_CODES = (
    "USD|EUR|GBP|JPY|CNY|RMB|INR|CHF|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|BRL|MXN|ZAR|SGD|HKD|AED|TRY|RUB"
)
CURRENCY = rf"[A-Z]{{0,2}}\p{{Sc}}|{CURRENCY_CODES}|kr\.?|zł|Kč|Rs\.?|円|元"
_SIGNS = [(r"[.,][-–]$", ""), (r"[−–]", "-"), (r"^\((.*)\)$", r"-\1"), (r"^([^-]+)-$", r"-\1"), (r"^\+", "")]


def _written_with(decimal: str, group: str) -> str:
    # The middle groups may hold two digits, as in India.
    whole = rf"\d+|[1-9]\d{{0,2}}([{group}'’ ]\d{{2,3}})*[{group}'’ ]\d{{3}}"
    return rf"^-?(({whole})([{decimal}]\d*)?|[{decimal}]\d+)([eE][-+]?\d{{1,3}})?$"


class Numbers(NamedTuple):
    """Each cell under either decimal mark; NaN where it cannot be read that way."""

    point: Array
    comma: Array


def read_numbers(cells: pa.Array) -> Numbers:
    cells = pc.utf8_normalize(cells, "NFKC")
    bare = pc.replace_substring_regex(cells, rf" *({CURRENCY}|%) *|^'|^=\"|\"$", "")
    for pattern, replacement in _SIGNS:
        bare = pc.replace_substring_regex(bare, pattern, replacement)

    def read(decimal: str, group: str) -> Array:
        fitting = pc.if_else(matches(bare, _written_with(decimal, group)), bare, None)
        digits = pc.replace_substring_regex(fitting, rf"[{group}'’ ]", "")
        values: Array = pc.replace_substring(digits, decimal, ".").cast(pa.float64()).to_numpy(False)
        return finite(values)

    return Numbers(read(".", ","), read(",", "."))


def finite(values: Array) -> Array:
    """With blanks for infinity, and for the stand-ins so large that their squares would be."""
    return np.where(np.abs(values) <= LARGEST, values, np.nan)


def currencies(cells: pa.Array) -> set[str]:
    signs = pc.extract_regex(cells, r"(?P<sign>\p{Sc})").drop_null().field("sign")
    return set(signs.unique().to_pylist())


def matches(cells: pa.Array, pattern: str) -> Array:
    found: Array = pc.match_substring_regex(cells, pattern).fill_null(False).to_numpy(False)
    return found
