"""The conditions of a rule of thumb, in the file's own columns and values."""

import math
import re
from datetime import timedelta
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from segmentry.clean.cleaning import Cleaning
from segmentry.clean.parse import Parser
from segmentry.common.arrays import Array
from segmentry.common.records import Record
from segmentry.common.vocabulary import is_year, plain
from segmentry.common.wording import listed
from segmentry.model.model import Model
from segmentry.profile.disclosure import Gate, shows_values

LEVELS = 12  # of a column, the commonest


class Condition(Record):
    column: str
    test: Literal[
        "≤",
        ">",
        "is",
        "is not",
        "is before",
        "is on or after",
        "includes",
        "lacks",
        "is ticked",
        "is not ticked",
    ]
    value: float | str | list[str] = ""  # a list has answers, of which any will do

    def text(self, labels: dict[str, str]) -> str:
        """The column as the file names it, and its label too where that says more."""
        value, label = self.value, labels[self.column]
        if isinstance(value, list):
            value = listed(value, len(value), "or")
        elif not isinstance(value, str):
            value = f"{value:{'' if is_year(self.column, value) else ','}.15g}".replace("-", "−")
        says_more = plain(label) != plain(self.column) and self.test not in ("is before", "is on or after")
        label = re.sub(r" \([^()]*\)$", "", label)  # the column's name has the unit
        return f"{self.column}{f' ({label})' * says_more} {self.test} {value}".rstrip()


class Quotable(NamedTuple):
    """A number, or a level as 0 and 1, that a condition may speak of."""

    column: str
    level: str | None
    values: Array


def as_written(parser: Parser) -> Parser:
    """Reads cells as a person with the file does, knowing of no placeholder, valid range or merged level."""
    return parser.replace(valid={}, placeholders={}, merge={})


def quotables(
    values: pd.DataFrame, segment: Array, cleaning: Cleaning, model: Model, gate: Gate
) -> list[Quotable]:
    recipe = model.recipe
    shown = {name for name in values if shows_values(cleaning.columns.get(name, model.columns[name]))}
    described = ~gate.too_few(np.bincount(segment))[segment]
    found = []
    for name in (name for name in recipe.numbers if name in shown):
        numbers = values[name].to_numpy()
        if name in recipe.parser.scales:  # a condition lists its answers, so it must do without the rare ones
            steps, rows = np.unique(numbers[described], return_counts=True)
            numbers = np.where(np.isin(numbers, steps[rows >= gate.min_rows]), numbers, np.nan)
        if np.sum(~np.isnan(numbers)) > 2 * gate.depth:
            found.append(Quotable(name, None, numbers))
    for name in (name for name in recipe.categories if name in shown):
        keys, levels = values[name].cat, list(cleaning.labels.get(name, {}).items())
        options = [[key] for key in keys.categories]
        if separator := recipe.parser.separators.get(name):
            options = [key.split(separator) for key in keys.categories]
            levels = [(key, dict(levels).get(key, key)) for key in recipe.categories[name].levels]
        for key, label in levels[:LEVELS]:
            holds = np.array([*(key in own for own in options), False])[keys.codes.to_numpy()]
            if holds[described].sum() >= gate.min_rows:
                found.append(Quotable(name, label, holds))
    return found


def condition(on: Quotable, above: bool, cut: float, parser: Parser) -> Condition:
    column = on.column
    if on.level is not None:
        if column in parser.ticks and on.level.casefold() in ("yes", "no"):
            ticked = above == (on.level.casefold() == "yes")
            return Condition(column=column, test="is ticked" if ticked else "is not ticked")
        if column in parser.separators:
            return Condition(column=column, test="includes" if above else "lacks", value=on.level)
        return Condition(column=column, test="is" if above else "is not", value=on.level)
    if answers := parser.scales.get(column):
        steps = np.unique(on.values[on.values > cut if above else on.values <= cut])
        return Condition(column=column, test="is", value=[answers[int(step) - 1] for step in steps])
    if parser.types[column] == "date" and parser.as_of:
        day = parser.as_of - timedelta(days=math.floor(cut))
        return Condition(column=column, test="is before" if above else "is on or after", value=day.isoformat())
    return Condition(column=column, test=">" if above else "≤", value=cut)
