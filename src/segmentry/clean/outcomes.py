"""Which columns are outcomes."""

from collections.abc import Collection, Mapping

import pandas as pd

from segmentry.clean.cells import cell_key
from segmentry.clean.column import Column
from segmentry.clean.parse import Parser
from segmentry.common import vocabulary as names
from segmentry.common.names import match_column, require_column

SETTING = "columns.outcomes"


def listed_outcomes(entries: list[str], columns: Collection[str]) -> dict[str, str]:
    """Those that the table has, each with the level that `column=level` names as yes, if any."""
    found = {}
    for entry in entries:
        name, _, level = (entry, "", "") if match_column(entry, columns) else entry.partition("=")
        if column := match_column(name, columns):
            found[column] = level.strip()
    return found


def absent_outcomes(entries: list[str], columns: Collection[str]) -> list[str]:
    return [entry.partition("=")[0] for entry in entries if not listed_outcomes([entry], columns)]


def require_outcomes(entries: list[str], columns: Collection[str]) -> None:
    for name in absent_outcomes(entries, columns):
        require_column(name, columns, SETTING)


def says_yes(level: str) -> bool:
    return level == "1" or names.is_term(level, names.YES) or names.is_term(level, names.TICKED)


def as_outcome(column: Column, cells: pd.Series) -> Column | None:
    """With the type that it needs as an outcome. None where it has too little to tell that from."""
    values = cells.dropna().unique()
    if column.used or len(values) > 1:
        return column
    if (
        len(values)
        and cells.hasnans
        and (says_yes(key := cell_key(values[0])) or names.named(key, names.OUTCOME))
    ):
        return column.replace(type="category", form="tick")
    return None


def outcome_columns(
    entries: list[str], columns: Mapping[str, Column], parser: Parser, labels: Mapping[str, Mapping[str, str]]
) -> tuple[dict[str, str], list[str]]:
    """The listed ones and then the recognised ones, each with its chosen level; and why any is left out."""
    found, listed = {}, listed_outcomes(entries, columns)
    reasons = dict.fromkeys(absent_outcomes(entries, columns), "This drop has no such column.")
    for name, level in listed.items():
        if not columns[name].used:
            reasons[name] = columns[name].why
        elif columns[name].personal:
            reasons[name] = "It is personal."
        elif level and parser.level_key(name, level) not in labels.get(name, {}):
            reasons[name] = f"It has no level '{level}'."
        else:
            found[name] = level and labels[name][parser.level_key(name, level)]
    for name, column in sorted(columns.items()):
        if column.outcome and column.role == "describe" and name not in listed:
            found[name] = ""
    return found, [f"The outcome '{name}' ({SETTING}) is not shown. {why}" for name, why in reasons.items()]


def changes_features(columns: Mapping[str, Column], before: list[str], now: list[str]) -> bool:
    """Whether a model with these columns would have other features under the new list of outcomes."""
    were, are = (listed_outcomes(entries, columns).keys() for entries in (before, now))
    return any(columns[name].role == "feature" for name in are - were) or any(
        columns[name].set_aside for name in were - are
    )
