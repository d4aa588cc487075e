"""One column's type and role, from its name and values but never from their order."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from segmentry.clean.cells import some_levels
from segmentry.clean.column import Column, Form, Role
from segmentry.clean.personal import E_MAILS, LONG_NUMBERS, NAMES, hides_levels, personal_numbers, personal_text
from segmentry.clean.scales import find_scale
from segmentry.clean.ticks import find_separator
from segmentry.common import vocabulary as names
from segmentry.common.arrays import Array
from segmentry.common.names import name_key
from segmentry.common.vocabulary import named
from segmentry.config.table import ColumnType

FEATURE_LEVELS = 30  # more would give a category more axes than the rest of most tables
DESCRIBED_LEVELS = 200  # about as many as there are countries
FREE_TEXT_LENGTH = 40
FEWEST_FILLED = 0.3  # below this share, a feature would be mostly its fill

ROW_NUMBER = "It numbers the rows."
SCALE = "Ordered answers, counted 1, 2, 3 and so on from the lowest."
PROTECTED = "A protected characteristic."
OUTCOME = "An outcome, which segments should explain and not be built from."
HIDDEN = "Its levels could be people's names. To see them, list it in columns.describe."


class Guess(NamedTuple):
    column: Column
    key_rank: float = 0  # among columns that could identify rows, the highest does


def _guess(role: Role, kind: ColumnType, why: str, key_rank: float = 0, form: Form = "plain") -> Guess:
    return Guess(Column(role=role, type=kind, why=why, form=form), key_rank)


def guess_column(name: str, cells: pd.Series, counts: pd.Series | None, form: Form = "plain") -> Guess:
    """`counts` are the levels of a text column. `form` is what the rest of the table shows about it."""
    filled = int(cells.count())
    numbers = np.unique(cells.dropna().to_numpy(np.float64)) if cells.dtype.kind in "fiu" else np.empty(0)
    texts = [] if counts is None else counts.index[: 10 * DESCRIBED_LEVELS]
    levels = len(numbers) or len(set(map(name_key, texts))) or cells.nunique()
    if counts is not None and len(counts) > len(texts):
        levels = len(counts)
    holds = personal_numbers(name, numbers) if counts is None else personal_text(name, counts)
    if form == "tick":
        guess = _guess("feature", "category", "A tick box: a blank means no.", form=form)
    elif levels < 2:
        kind: ColumnType = "date" if cells.dtype.kind == "M" else "number" if counts is None else "category"
        guess = _guess("ignored", kind, "It has one value only." if levels else "It is empty.")
    elif cells.dtype.kind == "M":
        guess = _guess("feature", "date", "A date, counted in days before the as-of date.")
    elif counts is None:
        guess = _guess_number(name, numbers, filled)
    elif form == "scale" or (not names.is_key_name(name) and find_scale(counts)):
        return _describing(name, _guess("feature", "number", SCALE, form="scale"), cells, levels, [])
    else:
        guess = _guess_text(name, counts, levels)
    column = guess.column
    if holds:
        # Assignments may name people, but should not spread a national or card number unasked.
        if column.role == "id" and names.is_key_name(name):
            return Guess(column.replace(personal=True), guess.key_rank - 0.05)
        if column.role == "id" and holds in (E_MAILS, NAMES, LONG_NUMBERS):
            return Guess(column.replace(personal=True), guess.key_rank - 0.5)
        return Guess(personal_column(holds))
    guess = _describing(name, guess, cells, levels, list(texts[:FEATURE_LEVELS]))
    if counts is not None and column.form == "plain" and hides_levels(name, counts):
        hidden = guess.column.replace(levels_hidden=True)
        return guess._replace(column=hidden.replace(role="describe", why=HIDDEN) if hidden.used else hidden)
    return guess


def personal_column(holds: str) -> Column:
    return Column(role="ignored", type="text", why=f"Personal: it holds {holds}.", personal=True)


def _guess_number(name: str, levels: Array, rows: int) -> Guess:
    whole = bool((levels == np.rint(levels)).all() and np.abs(levels).max() < 2**63)
    distinct = len(levels) / rows
    if names.is_key_name(name) and (whole or named(name, names.PERSON_KEY)) and not named(name, names.POSTCODE):
        return _named_key(name, len(levels), distinct, "number")
    if whole:
        if named(name, names.POSTCODE) and levels[-1] >= 1_000:
            return _guess("ignored", "text", "A postcode.")
        if distinct >= 0.9 and not named(name, names.MONEY) and (why := _key_pattern(name, levels, rows)):
            return _guess("id", "number", why, distinct)
    if len(levels) == 2:
        return _guess("feature", "category", "It has two values, so it is read as yes or no.")
    code = named(name, names.CODE, names.SEGMENT_LABEL) and not named(name, names.COUNT)
    if whole and len(levels) <= FEATURE_LEVELS and code:
        return _guess("feature", "category", "Its name and its few whole numbers mark it as a code.")
    return _guess("feature", "number", "A number that varies.")


def _are_whole(values: Array) -> bool:
    return bool((np.isfinite(values) & (values == np.rint(values))).all())


def _key_pattern(name: str, levels: Array, rows: int) -> str | None:
    span = (levels[-1] - levels[0]) / np.gcd.reduce(np.diff(levels).astype(np.uint64)) + 1
    if named(name, names.ENTITY):
        return "It is named for what the rows are, and its values differ from row to row."
    if levels[0] in (0, 1) and levels[-1] - levels[0] + 1 == len(levels) >= 10:
        return ROW_NUMBER
    # Measurements that crowd into a range meet by chance; keys do not.
    chance_repeats = rows + span * np.expm1(-rows / span)
    if chance_repeats >= 12 and rows - len(levels) <= chance_repeats / 5:
        return "Its values repeat far less than a measurement's would in so narrow a range."
    even = np.abs((levels - levels[0]) / (levels[-1] - levels[0]) - np.linspace(0, 1, len(levels))).max()
    long = levels[0] >= 1e6 * np.gcd.reduce(levels.astype(np.int64))  # round millions are amounts
    if long and rows >= 20 and (levels[-1] < 1.2 * levels[0] or even < 1.5 / rows**0.5 < 0.15):
        return "Its values are long, all different and evenly spread, as account numbers are."
    return None


def _named_key(name: str, levels: int, distinct: float, kind: ColumnType) -> Guess:
    row_number = named(name, names.ROW_NUMBER)
    if distinct >= 0.5 or levels > DESCRIBED_LEVELS or named(name, names.PERSON_KEY):
        rank = distinct + (0.5 if row_number else 1.1 if named(name, names.PERSON_KEY) else 1)
        return _guess("id", kind, "It is named like a key.", rank)
    return _guess("describe", "category", "A key that many rows share, such as a branch's.")


def _guess_text(name: str, counts: pd.Series, levels: int) -> Guess:
    distinct, seen = levels / counts.sum(), some_levels(counts).str
    if named(name, names.POSTCODE) and seen.contains(r"\d").mean() > 0.5:
        return _guess("ignored", "text", "A postcode.")
    if names.is_key_name(name):
        return _named_key(name, levels, distinct, "text")
    if find_separator(counts):
        return _guess("feature", "category", "Lists of ticked options; each option counts.", form="options")
    wordy = seen.count(" ").mean() >= 4 or seen.len().mean() > FREE_TEXT_LENGTH
    notes = named(name, names.FREE_TEXT)
    if distinct >= 0.9 and not wordy and not notes:
        return _guess("id", "text", "Its text differs from row to row.", distinct)
    if (notes and levels > 2) or (wordy and (levels > FEATURE_LEVELS or distinct > 0.2)):
        return _guess("ignored", "text", "Free text.")
    if levels > DESCRIBED_LEVELS or (distinct > 0.5 and levels > 5):
        return _guess("ignored", "text", f"Text with {levels:,} values, too many for a category.")
    if levels > FEATURE_LEVELS:
        return _guess("describe", "category", f"A category with {levels} levels, too many to cluster on.")
    return _guess("feature", "category", f"A category with {levels} levels.")


def _describing(name: str, guess: Guess, cells: pd.Series, levels: int, texts: list[str]) -> Guess:
    column = guess.column
    if column.role == "id" and cells.count() < len(cells) / 2:
        return _guess("ignored", "text", "Its values all differ, but most rows have none.")
    if column.role == "feature" and (why := _only_describes(name, column, cells, levels, texts)):
        outcome = why == OUTCOME and column.type != "date" and column.form != "options"
        return Guess(column.replace(role="describe", why=why, protected=why == PROTECTED, outcome=outcome))
    if column.role == "describe" and named(name, names.PROTECTED):
        return guess._replace(column=column.replace(protected=True))
    return guess


def _only_describes(name: str, column: Column, cells: pd.Series, levels: int, texts: list[str]) -> str | None:
    few = levels <= FEATURE_LEVELS
    ticked = column.form == "tick" and any(names.is_term(text, names.PROTECTED) for text in texts)
    if few and (named(name, names.PROTECTED) or ticked or (levels <= 10 and names.protected_levels(texts))):
        return PROTECTED
    whole = cells.dtype.kind in "fiu" and _are_whole(cells.dropna().to_numpy(np.float64))
    amount = column.type == "number" and (named(name, names.COUNT, names.MONEY) or not whole)
    if named(name, names.SEGMENT_LABEL) and column.type != "date" and not amount:
        return "An earlier segment label, which new segments should not be built from."
    # "Orders cancelled" counts what a customer did; "cancelled" says how the story ended.
    count = column.type == "number" and whole and cells.min() == 0 and len(names.words(name)) > 1
    if not count and (named(name, names.OUTCOME) or (few and named(name, names.VAGUE_OUTCOME))):
        return OUTCOME
    if named(name, names.CALENDAR) and levels <= 31 and column.type != "date":
        return "A place in the calendar, not a trait."
    if (filled := cells.count() / len(cells)) < FEWEST_FILLED and column.form in ("plain", "scale"):
        return f"It is blank in {1 - filled:.0%} of the rows."
    return None
