"""Numbers as people write them."""

import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from segmentry.common.arrays import Array
from segmentry.ingest.text_bytes import matches
from segmentry.ingest.units import CURRENCY, MAGNITUDES, SHORTENED, unit_key, without_magnitudes

LARGEST = 1e100  # beyond any real amount, yet its square is finite
# Accounting formats write zero as a currency and a dash.
ACCOUNTING_ZERO = rf"^(({CURRENCY}) *[-–—]+|[-–—]+ *({CURRENCY}))$"
_SIGNS = [(r"[.,][-–]$", ""), (r"[−–]", "-"), (r"^\((.*)\)$", r"-\1"), (r"^([^-]+)-$", r"-\1"), (r"^\+", "")]


def _written_with(decimal: str, group: str) -> str:
    # The middle groups may hold two digits, as in India.
    whole = rf"\d+|[1-9]\d{{0,2}}([{group}'’ ]\d{{2,3}})*[{group}'’ ]\d{{3}}"
    return rf"^-?(({whole})([{decimal}]\d*)?|[{decimal}]\d+)([eE][-+]?\d{{1,3}})?$"


class Numbers(NamedTuple):
    """Each cell under either decimal mark; NaN where it cannot be read that way."""

    point: Array
    comma: Array


def read_numbers(cells: pa.Array, unit: str = "", dash_is_zero: bool = True) -> Numbers:
    """Passing over currencies, percent signs and the column's own unit."""
    sign = rf"(?i:{re.escape(unit_key(unit))}s?\.?)|" if unit else ""
    # Words and keys are set aside by one quick test, which spares them the many steps below.
    possible = ~matches(cells, r"^\pL{1,3}[-_]?\d*$|\pL{4}") | matches(cells, rf"{sign}{CURRENCY}")
    bare = pc.utf8_normalize(cells.filter(possible), "NFKC")
    if dash_is_zero:
        bare = pc.replace_substring_regex(bare, ACCOUNTING_ZERO, "0")
    if unit:
        bare = pc.replace_substring_regex(
            bare, rf"^([-+(]?) ?(?:{sign[:-1]}) *| *(?:{sign[:-1]})(\)?)$", r"\1\2"
        )
    bare = pc.replace_substring_regex(bare, rf" *({CURRENCY}|%) *|^'|^=\"|\"$", "")
    for pattern, replacement in _SIGNS:
        bare = pc.replace_substring_regex(bare, pattern, replacement)

    def read(decimal: str, group: str) -> Array:
        fitting = pc.if_else(matches(bare, _written_with(decimal, group)), bare, None)
        digits = pc.replace_substring_regex(fitting, rf"[{group}'’ ]", "")
        values = np.full(len(cells), np.nan)
        values[possible] = pc.replace_substring(digits, decimal, ".").cast(pa.float64()).to_numpy(False)
        return finite(values)

    return Numbers(read(".", ","), read(",", "."))


def read_shortened(cells: pa.Array) -> Numbers:
    """With 1.2k as 1200."""
    parts = pc.extract_regex(cells, SHORTENED)
    sizes = pc.index_in(pc.utf8_lower(pc.struct_field(parts, "size")), pa.array(list(MAGNITUDES)))
    factors = 10.0 ** pa.array(MAGNITUDES.values()).take(sizes).fill_null(0).to_numpy()
    figures = read_numbers(without_magnitudes(cells))
    # Rounded, since 1.1 times 1000 is not quite 1100.
    return Numbers(*(np.where(factors > 1, (one * factors).round(3), one) for one in figures))


def finite(values: Array) -> Array:
    """With blanks for infinity, and for the stand-ins so large that their squares would be."""
    if np.fmin.reduce(values, initial=0) >= -LARGEST and np.fmax.reduce(values, initial=0) <= LARGEST:
        return values
    return np.where(np.abs(values) <= LARGEST, values, np.nan)
