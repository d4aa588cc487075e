"""Every column's guess, with what only the other columns can show."""

from collections.abc import Collection

import pandas as pd

from segmentry.clean.cells import is_text, level_counts
from segmentry.clean.column import Form
from segmentry.clean.guess import Guess, guess_column, personal_column
from segmentry.clean.identifiers import Identifiers
from segmentry.clean.restated import find_restated
from segmentry.clean.surveys import tool_columns, weight_columns
from segmentry.clean.ticks import find_tick_boxes
from segmentry.common import vocabulary as names
from segmentry.common.names import name_key
from segmentry.common.vocabulary import named

SURVEY_WEIGHT = "A survey weight, which is no trait of the person. See columns.case_weight."
SURVEY_SCALES = 3  # so many ordered scales make a table a survey


def guess_columns(
    frame: pd.DataFrame,
    ordered: Collection[str],
    chosen: Collection[str],
    identifier: str | None,
    sampled: float,
) -> dict[str, Guess]:
    """`ordered` columns are known to be scales, and the user has `chosen` the roles of some."""
    counts = {name: level_counts(frame[name]) for name in frame if is_text(frame[name])}
    numbers = [name for name in frame if frame[name].dtype.kind in "fiu"]
    constants = {name: level_counts(frame[name]) for name in numbers if frame[name].min() == frame[name].max()}
    forms: dict[str, Form] = dict.fromkeys(find_tick_boxes(counts | constants, len(frame)), "tick")
    forms |= dict.fromkeys(ordered, "scale")
    guesses = {
        name: guess_column(name, frame[name], counts.get(name), forms.get(name, "plain")) for name in frame
    }

    def change(name: str, **changes: object) -> None:
        guesses[name] = guesses[name]._replace(column=guesses[name].column.replace(**changes))

    keys = [name for name in sorted(frame, key=name_key) if guesses[name].column.role == "id"]
    if identifier := identifier or max(keys, key=lambda name: guesses[name].key_rank, default=None):
        identifiers = Identifiers(frame[identifier], sampled)
        for name in (name for name in [*counts, *numbers] if name != identifier):
            if identifiers.are_in(name, frame[name], counts.get(name)):
                guesses[name] = Guess(personal_column("values of the identifier"))

    records = tool_columns(frame)
    for name in (name for name in records if guesses[name].column.used):
        change(name, role="ignored", why="A survey tool's own record.")
    is_survey = (
        bool(records) or sum(guess.column.form == "scale" for guess in guesses.values()) >= SURVEY_SCALES
    )
    for name in weight_columns(frame, is_survey or named(identifier or "", names.RESPONDENT)):
        if guesses[name].column.role == "feature":
            change(name, role="describe", type="number", why=SURVEY_WEIGHT)
    measures = [
        name
        for name, (column, _) in guesses.items()
        if column.role == "feature" and column.type != "category" and name not in counts and name not in chosen
    ]
    for name, first in find_restated(frame[measures]).items():
        change(name, role="describe", why=f"It restates '{first}'.")
    return guesses
