"""Every column's role: as the settings say, else as the previous drop had it, else as guessed."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import pandas as pd

from segmentry.clean.cells import is_text
from segmentry.clean.column import Column, Role
from segmentry.clean.outcomes import SETTING, as_outcome, listed_outcomes, require_outcomes
from segmentry.clean.parse import Parser
from segmentry.clean.table_guess import guess_columns
from segmentry.common import vocabulary as names
from segmentry.common.errors import SegmentryError
from segmentry.common.names import match_column, name_key, require_column
from segmentry.config.table import ColumnSettings, ColumnType

MAX_LEVELS = 1_000


class Inherited(NamedTuple):
    """What the model in force knows about the columns."""

    columns: Mapping[str, Column]
    parser: Parser
    pinned: bool = False


def infer_columns(
    frame: pd.DataFrame,
    settings: ColumnSettings,
    inherited: Inherited | None = None,
    ordered: Collection[str] = (),
    sampled: float = 1,
) -> dict[str, Column]:
    """The file says that the `ordered` columns are scales. The frame is a `sampled` share of the table."""
    earlier = inherited.columns if inherited else {}
    chosen = _chosen_roles(settings, list(frame), earlier)
    outcomes = listed_outcomes(settings.outcomes, list(frame))
    if not inherited:  # in a later drop, an outcome may not be known yet
        require_outcomes(settings.outcomes, list(frame))
    listed = [found for name in settings.order if (found := _find(name, list(frame), "columns.order", earlier))]
    given = [name for name, (role, _) in chosen.items() if role == "id"]
    given += [match_column(name, frame.columns) or "" for name, old in earlier.items() if old.role == "id"]
    guesses = guess_columns(frame, {*ordered, *listed}, chosen, next(iter(given), None), sampled)
    guessed = {name: guess.column for name, guess in guesses.items()}
    columns = _inherit(guessed, inherited, chosen) if inherited else dict(guessed)
    for name in columns:
        # An outcome that had no values in earlier drops counts from the first that has some.
        if (name in outcomes or guessed[name].outcome) and not columns[name].used and guessed[name].used:
            columns[name] = guessed[name].replace(role="describe", personal=columns[name].personal)
    for name, kind in settings.types.items():
        if found := _find(name, list(frame), "columns.types", earlier):
            columns[found] = _typed(columns[found], kind, frame[found])
    for name in listed:
        columns[name] = columns[name].replace(type="number", form="scale")
    for name in filter(None, (match_column(name, columns) for name in settings.weights)):
        if columns[name].levels_hidden and name not in chosen and settings.features is None:
            chosen[name] = "feature", "columns.weights"
    for name, column in columns.items():
        if name in chosen:
            columns[name] = _with_role(column, *chosen[name], frame[name])
        elif settings.features is not None and column.role == "feature":
            columns[name] = column.replace(role="describe", why="It is not in columns.features.")
    for name in outcomes:
        columns[name] = _as_listed_outcome(name, columns[name], chosen.get(name), frame[name])
    keys = [name for name in sorted(columns, key=name_key) if columns[name].role == "id"]
    best = max(keys, key=lambda name: (name in chosen, guesses[name].key_rank), default=None)
    for name in keys:
        if name != best:
            columns[name] = columns[name].replace(role="ignored", why=f"Another identifier; '{best}' is used.")
    for name, column in columns.items():
        # A number that merely looks like a key is a measurement once the user says so.
        key = guessed[name].role == "id" and names.named(name, names.PERSON_KEY)
        if name == best or key:
            columns[name] = column.replace(personal=True)
    _check(frame, columns)
    return columns


def _find(name: str, present: list[str], setting: str, earlier: Mapping[str, Column]) -> str | None:
    """A column that an earlier drop had is no typing slip, and its absence is judged elsewhere."""
    return (
        match_column(name, present) if match_column(name, earlier) else require_column(name, present, setting)
    )


def _chosen_roles(
    settings: ColumnSettings, present: list[str], earlier: Mapping[str, Column]
) -> dict[str, tuple[Role, str]]:
    lists: list[tuple[Role, str, list[str]]] = [
        ("id", "columns.id", [settings.id] if settings.id else []),
        ("feature", "columns.features", settings.features or []),
        ("describe", "columns.describe", settings.describe),
        ("ignored", "columns.ignore", settings.ignore),
        ("ignored", "columns.case_weight", [settings.case_weight] if settings.case_weight else []),
    ]
    chosen: dict[str, tuple[Role, str]] = {}
    for role, setting, listed in lists:
        for name in filter(None, (_find(name, present, setting, earlier) for name in listed)):
            if chosen.setdefault(name, (role, setting))[0] != role:
                raise SegmentryError(f"'{name}' is in both {chosen[name][1]} and {setting}. Keep one.")
    return chosen


def _typed(column: Column, kind: ColumnType, cells: pd.Series) -> Column:
    """Giving a left-out column a type brings it in, unless it is personal."""
    role = "ignored" if kind == "text" else column.role
    if kind != "text" and not column.used and not column.personal and cells.nunique() > 1:
        role = "feature"
    stays_out = kind != "text" and role == "ignored"
    why = column.why if column.personal or stays_out else "Its type is set in columns.types."
    form = "tick" if (column.form, kind) == ("tick", "category") else "plain"
    return column.replace(role=role, type=kind, form=form, why=why)


def _with_role(column: Column, role: Role, setting: str, cells: pd.Series) -> Column:
    column = column.replace(role=role, why=f"Set in {setting}.")
    if not column.used:
        return column
    kind = column.type if column.type != "text" else "category" if is_text(cells) else "number"
    return column.replace(type=kind, levels_hidden=False)


def _as_listed_outcome(name: str, column: Column, chosen: tuple[Role, str] | None, cells: pd.Series) -> Column:
    """It is kept out of the fit, unless the settings also ask for it as a feature."""
    if chosen and not column.used:
        raise SegmentryError(f"'{name}' is in both {chosen[1]} and {SETTING}. Keep one.")
    if chosen or column.role == "describe":
        return column.replace(levels_hidden=False)
    if (typed := as_outcome(column, cells)) is None:
        return column
    return _with_role(typed.replace(set_aside=column.role == "feature"), "describe", SETTING, cells)


def _inherit(guessed: dict[str, Column], inherited: Inherited, chosen: Collection[str]) -> dict[str, Column]:
    earlier = {name_key(name): column for name, column in inherited.columns.items()}
    features = [name for name, old in inherited.columns.items() if old.role == "feature"]
    if lost := [name for name in features if not match_column(name, guessed)]:
        raise SegmentryError(
            f"This drop lacks {', '.join(map(repr, lost))}, which the segments are built on. "
            "Restore the column, or name the features that remain in columns.features."
        )
    has_key = any(earlier[key].role == "id" for key in map(name_key, guessed) if key in earlier)
    newcomer: dict[Role, Role] = {"feature": "describe", "id": "ignored" if has_key else "id"}
    columns = {}
    for name, now in guessed.items():
        if (old := earlier.get(name_key(name))) is None:
            why = now.why if now.personal or now.levels_hidden else "It is new in this drop."
            columns[name] = now.replace(role=newcomer.get(now.role, now.role), why=why)
        elif (
            now.personal
            and old.used
            and name not in chosen
            and not (inherited.pinned and old.role == "feature")
        ):
            columns[name] = now.replace(role="ignored")
        else:
            hidden = old.levels_hidden or (now.levels_hidden and old.form == "plain")
            columns[name] = old.replace(
                personal=old.personal or now.personal,
                levels_hidden=hidden,
                protected=old.protected or now.protected,
                outcome=old.outcome or now.outcome,
            )
    return columns


def _check(frame: pd.DataFrame, columns: Mapping[str, Column]) -> None:
    for name, column in columns.items():
        plain_category = (column.type, column.form) == ("category", "plain")
        if column.used and plain_category and (levels := frame[name].nunique()) > MAX_LEVELS:
            raise SegmentryError(
                f"'{name}' has {levels:,} levels; the limit for a category is {MAX_LEVELS:,}. "
                "Add it to columns.ignore."
            )
    if not any(column.role == "feature" for column in columns.values()):
        reasons = "; ".join(
            f"{name}: {column.why.rstrip('.').lower()}" for name, column in list(columns.items())[:3]
        )
        raise SegmentryError(f"No usable column to segment on ({reasons}). Name some in columns.features.")
