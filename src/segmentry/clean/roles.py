"""Every column's role: as the settings say, else as the previous drop had it, else as guessed."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from segmentry.clean.column import Column, Role
from segmentry.clean.guess import guess_column
from segmentry.common.errors import SegmentryError
from segmentry.common.names import match_column, name_key, require_column
from segmentry.config.study import ColumnSettings

MAX_LEVELS = 1_000
RESTATED = 0.9999  # the correlation of a column with itself in other units


def infer_columns(
    frame: pd.DataFrame, settings: ColumnSettings, inherited: Mapping[str, Column] | None = None
) -> dict[str, Column]:
    guesses = {name: guess_column(name, frame[name]) for name in frame}
    columns = {name: guess.column for name, guess in guesses.items()}
    chosen = _chosen_roles(settings, list(frame), inherited or {})
    if inherited:
        columns = _inherit(columns, inherited)
    else:
        columns |= _restated(frame, [name for name in columns if name not in chosen], columns)
    for name, kind in settings.types.items():
        if found := _find(name, list(frame), "columns.types", inherited or {}):
            role = "ignored" if kind == "text" else columns[found].role
            if kind != "text" and role in ("id", "ignored") and frame[found].nunique() > 1:
                role = "feature"
            columns[found] = Column(role=role, type=kind, why="Its type is set in columns.types.")
    for name, column in columns.items():
        if name in chosen:
            role, setting = chosen[name]
            kind = column.type
            if kind == "text" and role in ("feature", "describe"):
                kind = "number" if frame[name].dtype.kind in "fiu" else "category"
            columns[name] = Column(role=role, type=kind, why=f"Set in {setting}.")
        elif settings.features is not None and column.role == "feature":
            columns[name] = column.replace(role="describe", why="It is not in columns.features.")
    keys = [name for name in sorted(columns, key=name_key) if columns[name].role == "id"]
    best = max(keys, key=lambda name: (name in chosen, guesses[name].key_rank), default=None)
    for name in keys:
        if name != best:
            columns[name] = columns[name].replace(role="ignored", why=f"Another identifier; '{best}' is used.")
    _check(frame, columns)
    return columns


def _find(name: str, present: list[str], setting: str, inherited: Mapping[str, Column]) -> str | None:
    """A column that an earlier drop had is no typing slip, and its absence is judged elsewhere."""
    return (
        match_column(name, present) if match_column(name, inherited) else require_column(name, present, setting)
    )


def _chosen_roles(
    settings: ColumnSettings, present: list[str], inherited: Mapping[str, Column]
) -> dict[str, tuple[Role, str]]:
    lists: list[tuple[Role, str, list[str]]] = [
        ("id", "columns.id", [settings.id] if settings.id else []),
        ("feature", "columns.features", settings.features or []),
        ("describe", "columns.describe", settings.describe),
        ("ignored", "columns.ignore", settings.ignore),
    ]
    chosen: dict[str, tuple[Role, str]] = {}
    for role, setting, names in lists:
        for name in filter(None, (_find(name, present, setting, inherited) for name in names)):
            if chosen.setdefault(name, (role, setting))[0] != role:
                raise SegmentryError(f"'{name}' is in both {chosen[name][1]} and {setting}. Keep one.")
    return chosen


def _inherit(guessed: dict[str, Column], inherited: Mapping[str, Column]) -> dict[str, Column]:
    earlier = {name_key(name): column for name, column in inherited.items()}
    lost = [
        name for name, old in inherited.items() if old.role == "feature" and not match_column(name, guessed)
    ]
    if lost:
        raise SegmentryError(
            f"This drop lacks {', '.join(map(repr, lost))}, which the segments are built on. "
            "Restore the column, or name the features that remain in columns.features."
        )
    has_key = any(earlier[key].role == "id" for key in map(name_key, guessed) if key in earlier)
    newcomer: dict[Role, Role] = {"feature": "describe", "id": "ignored" if has_key else "id"}
    return {
        name: earlier.get(name_key(name))
        or column.replace(role=newcomer.get(column.role, column.role), why="It is new in this drop.")
        for name, column in guessed.items()
    }


def _restated(frame: pd.DataFrame, names: list[str], columns: Mapping[str, Column]) -> dict[str, Column]:
    """Number features that repeat another in other units, and would count it twice."""
    numbers = sorted(
        (n for n in names if (columns[n].role, columns[n].type) == ("feature", "number")), key=name_key
    )
    if len(numbers) < 3 or len(frame) < 30:
        return {}
    values = frame[numbers].to_numpy(np.float64)
    centred = np.nan_to_num(values - np.nanmean(values, axis=0))
    centred /= np.maximum(np.linalg.norm(centred, axis=0), 1e-300)
    same = np.triu(np.abs(centred.T @ centred) > RESTATED, 1)
    # One shared outlier also gives a correlation near 1, so the ranks must agree too.
    return {
        numbers[later]: columns[numbers[later]].replace(role="describe", why=f"It restates '{numbers[first]}'.")
        for later in np.flatnonzero(same.any(axis=0))
        for first in [same[:, later].argmax()]
        if abs(frame[numbers[first]].rank().corr(frame[numbers[later]].rank())) > 0.999
    }


def _check(frame: pd.DataFrame, columns: Mapping[str, Column]) -> None:
    for name, column in columns.items():
        used = column.type == "category" and column.role in ("feature", "describe")
        if used and (levels := frame[name].nunique()) > MAX_LEVELS:
            raise SegmentryError(
                f"'{name}' has {levels:,} levels; the limit for a category is {MAX_LEVELS:,}. "
                "Add it to columns.ignore."
            )
    if not any(column.role == "feature" for column in columns.values()):
        reasons = "; ".join(
            f"{name}: {column.why.rstrip('.').lower()}" for name, column in list(columns.items())[:3]
        )
        raise SegmentryError(f"No usable column to segment on ({reasons}). Name some in columns.features.")
