"""One column's type and role, from its name and values but never from their order."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from segmentry.clean.column import Column, Role
from segmentry.common import vocabulary as names
from segmentry.common.arrays import Array
from segmentry.common.names import name_key
from segmentry.common.vocabulary import named
from segmentry.config.study import ColumnType

FEATURE_LEVELS = 30
DESCRIBED_LEVELS = 200
FREE_TEXT_LENGTH = 40


class Guess(NamedTuple):
    column: Column
    key_rank: float = 0  # among columns that could identify rows, the highest does


def _guess(role: Role, kind: ColumnType, why: str, key_rank: float = 0) -> Guess:
    return Guess(Column(role=role, type=kind, why=why), key_rank)


def guess_column(name: str, cells: pd.Series) -> Guess:
    present = cells.dropna()
    if cells.dtype.kind == "M":
        levels = present.unique()
    elif cells.dtype.kind in "fiu":
        levels = np.unique(present.to_numpy(np.float64))
    else:
        levels = present.unique().tolist()
        if len(levels) <= 10 * DESCRIBED_LEVELS:
            levels = sorted(set(map(name_key, levels)))
    kind: ColumnType = {"M": "date", "O": "category"}.get(cells.dtype.kind, "number")  # type: ignore[assignment]
    if len(levels) < 2:
        return _guess("ignored", kind, "It has one value only." if len(levels) else "It is empty.")
    if kind == "date":
        guess = _guess("feature", kind, "A date, counted in days before the as-of date.")
    elif kind == "number":
        guess = _guess_number(name, levels, len(present))
    else:
        guess = _guess_text(name, levels, len(present))
    column = guess.column
    if column.role == "feature" and (
        why := _only_describes(name, column.type, levels, len(present) / len(cells))
    ):
        return _guess("describe", column.type, why)
    return guess


def _guess_number(name: str, levels: Array, rows: int) -> Guess:
    whole = bool((levels == np.rint(levels)).all() and np.abs(levels).max() < 2**63)
    distinct = len(levels) / rows
    if whole:
        if named(name, names.POSTCODE):
            return _guess("ignored", "text", "A postcode.")
        if named(name, names.PHONE) and np.median(levels) >= 1e6 and not named(name, names.MONEY):
            return _guess("ignored", "text", "A phone number.")
        if names.is_key_name(name):
            return _named_key(name, len(levels), distinct, "number")
        if distinct >= 0.9 and not named(name, names.MONEY) and (why := _key_pattern(name, levels, rows)):
            return _guess("id", "number", why, distinct)
    if len(levels) == 2:
        return _guess("feature", "category", "It has two values, so it is read as yes or no.")
    if whole and len(levels) <= FEATURE_LEVELS and named(name, names.CODE) and not named(name, names.COUNT):
        return _guess("feature", "category", "Its name and its few whole numbers mark it as a code.")
    return _guess("feature", "number", "A number that varies.")


def _key_pattern(name: str, levels: Array, rows: int) -> str | None:
    span = (levels[-1] - levels[0]) / np.gcd.reduce(np.diff(levels).astype(np.uint64)) + 1
    if named(name, names.ENTITY):
        return "It is named for what the rows are, and its values differ from row to row."
    if levels[0] in (0, 1) and levels[-1] - levels[0] + 1 == len(levels) >= 10:
        return "It numbers the rows."
    # Measurements that crowd into a range meet by chance; keys do not.
    chance_repeats = rows + span * np.expm1(-rows / span)
    if chance_repeats >= 12 and rows - len(levels) <= chance_repeats / 5:
        return "Its values repeat far less than a measurement's would in so narrow a range."
    even = np.abs((levels - levels[0]) / (levels[-1] - levels[0]) - np.linspace(0, 1, len(levels))).max()
    if levels[0] >= 1e6 and rows >= 20 and (levels[-1] < 1.2 * levels[0] or even < 1.5 / rows**0.5 < 0.15):
        return "Its values are long, all different and evenly spread, as account numbers are."
    return None


def _named_key(name: str, levels: int, distinct: float, kind: ColumnType) -> Guess:
    if distinct >= 0.5 or levels > DESCRIBED_LEVELS or named(name, names.PERSON_KEY):
        row_number = named(name, names.ROW_NUMBER)
        return _guess("id", kind, "It is named like a key.", distinct + (0.5 if row_number else 1))
    return _guess("describe", "category", "A key that many rows share, such as a branch's.")


def _guess_text(name: str, levels: list[str], rows: int) -> Guess:
    distinct = len(levels) / rows
    # Sorted, so that the rows' order cannot change which are looked at.
    seen = pd.Series(levels).sort_values()[:: len(levels) // 500 + 1].str
    if named(name, names.POSTCODE):
        return _guess("ignored", "text", "A postcode.")
    phone_like = seen.fullmatch(r"\+?[\d\s()./x-]{7,}").mean() > 0.8
    if phone_like and named(name, names.PHONE):
        return _guess("ignored", "text", "A phone number.")
    if names.is_key_name(name):
        return _named_key(name, len(levels), distinct, "text")
    wordy = seen.count(" ").mean() >= 4 or seen.len().mean() > FREE_TEXT_LENGTH
    personal = named(name, names.PERSON_NAME, names.ADDRESS, names.FREE_TEXT) or seen.contains("@").mean() > 0.5
    if distinct >= 0.9 and not wordy and not named(name, names.FREE_TEXT):
        return _guess("id", "text", "Its text differs from row to row.", distinct - 0.5 * personal)
    if (personal and len(levels) > 2) or (wordy and (len(levels) > FEATURE_LEVELS or distinct > 0.2)):
        return _guess("ignored", "text", "Free text, or personal details.")
    if len(levels) > DESCRIBED_LEVELS or (distinct > 0.5 and len(levels) > 5):
        return _guess("ignored", "text", f"Text with {len(levels):,} values, too many for a category.")
    if len(levels) > FEATURE_LEVELS:
        return _guess("describe", "category", f"A category with {len(levels)} levels, too many to cluster on.")
    return _guess("feature", "category", f"A category with {len(levels)} levels.")


def _only_describes(name: str, kind: ColumnType, levels: Array | list[str], filled: float) -> str | None:
    few = len(levels) <= FEATURE_LEVELS
    telling = kind == "category" and names.protected_levels(map(str, levels))
    if few and (named(name, names.PROTECTED) or (telling and len(levels) <= 10)):
        return "A protected characteristic."
    if named(name, names.OUTCOME) or (few and named(name, names.VAGUE_OUTCOME, names.SEGMENT_LABEL)):
        return "An outcome, which segments should explain and not be built from."
    if named(name, names.CALENDAR) and len(levels) <= 31 and kind != "date":
        return "A place in the calendar, not a trait."
    if filled < 0.3:
        return f"It is blank in {1 - filled:.0%} of the rows."
    return None
