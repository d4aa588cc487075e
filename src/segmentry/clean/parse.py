"""The first stage of the recipe: typed columns to plain numbers and level keys."""

from collections.abc import Iterable
from datetime import date

import numpy as np
import pandas as pd

from segmentry.clean.cells import cell_key, spelling
from segmentry.clean.placeholders import Placeholders, is_placeholder
from segmentry.clean.ticks import NOTHING_TICKED, split_options
from segmentry.common.arrays import Array
from segmentry.common.errors import SegmentryError
from segmentry.common.names import match_column
from segmentry.common.records import Record
from segmentry.config.table import ColumnType, ReadSettings, ValidRange
from segmentry.ingest.notation import Notation
from segmentry.ingest.numbers import finite
from segmentry.ingest.table import type_frame

UNTICKED = ("", "0", "no", "false")


class Parser(Record):
    """Every field but `as_of` and `code_page` is by column."""

    types: dict[str, ColumnType]
    notations: dict[str, Notation] = {}
    valid: dict[str, ValidRange] = {}
    placeholders: dict[str, Placeholders] = {}
    merge: dict[str, dict[str, str]] = {}  # level keys to read as another
    scales: dict[str, list[str]] = {}  # numbers written as answers: their labels, from 1 upwards
    ticks: dict[str, str] = {}  # tick boxes: the key of the mark
    separators: dict[str, str] = {}  # lists of options: the character between them
    coded: list[str] = []  # the categories and scales whose cells are numbers
    code_page: str | None = None  # as detected in the fit's file, since a few rows cannot show it
    as_of: date | None = None
    past: list[str] = []  # the date features that did not run beyond the as-of date

    def parse(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Numbers, scales and dates as floats, categories as keys; a blank is missing in both."""
        typed = self.typed(frame)
        return pd.DataFrame({name: self._values(name, typed[name]) for name in self.types}, copy=False)

    def parse_what_is_there(self, frame: pd.DataFrame) -> pd.DataFrame:
        """For an earlier model, which may use columns that the settings have since dropped."""
        absent = [name for name in self.types if not match_column(name, frame.columns)]
        return self.parse(frame.assign(**dict.fromkeys(absent, None)))

    def reading_hints(self) -> tuple[dict[str, ColumnType], dict[str, Notation]]:
        """The types and notations with which to read a file, so that one row reads as it would among many."""
        levels: dict[str, ColumnType] = {
            name: "number" if name in self.coded else "text" for name in self.types if self._has_levels(name)
        }
        return self.types | levels, self.notations

    def in_any_unit(self, names: Iterable[str]) -> "Parser":
        """Reading these columns even if they now name another currency.

        A percent sign says how to read a cell.
        """
        loose = {
            name: found.replace(unit="")
            for name in names
            if (found := self.notations.get(name)) and found.unit != "%"
        }
        return self.replace(notations=self.notations | loose)

    def typed(self, frame: pd.DataFrame) -> pd.DataFrame:
        found = {name: match_column(name, frame.columns) for name in self.types}
        if missing := [name for name, column in found.items() if column is None]:
            raise SegmentryError(
                f"The table lacks {', '.join(map(repr, missing))}, which the model needs. "
                "Restore or rename the column."
            )
        chosen = frame[list(found.values())].set_axis(list(found), axis=1)
        # Level keys come from cells of any type, so only numbers and dates need reading.
        unread = {
            name: kind
            for name, kind in self.types.items()
            if not self._has_levels(name) and not _is_plain(chosen[name], kind)
        }
        if not unread:
            return chosen
        cells = chosen[list(unread)].reset_index(drop=True)  # a named index would become a column
        read = type_frame(cells, ReadSettings(), unread, self.notations)[0]
        read = read.set_axis(list(unread), axis=1).set_axis(chosen.index)
        return pd.concat([chosen.drop(columns=list(unread)), read], axis=1)

    def only(self, names: Iterable[str]) -> "Parser":
        types = {name: self.types[name] for name in names}
        kept = {
            field: [name for name in value if name in types]
            if isinstance(value, list)
            else {name: value[name] for name in value if name in types}
            for field, value in self
            if isinstance(value, list | dict)
        }
        return self.replace(**kept | {"types": types})

    def level_key(self, name: str, cell: object) -> str:
        """Empty for a blank."""
        key, merge = cell_key(cell), self.merge.get(name, {})
        if separator := self.separators.get(name):
            options = map(cell_key, split_options(spelling(cell), separator) if key else [])
            return separator.join(sorted({merge.get(o, o) for o in options if o})) or NOTHING_TICKED
        if key in map(spelling, self.placeholders.get(name, ())):
            return ""
        key = merge.get(key, key)
        if name in self.ticks:
            return "yes" if key == self.ticks[name] else "no" if key in UNTICKED else key
        return key

    def step(self, name: str, cell: object) -> float:
        """An answer's place on its scale. Any other text, such as "Don't know", is a blank."""
        key, keys = self.level_key(name, cell), [cell_key(label) for label in self.scales[name]]
        return keys.index(key) + 1 if key and key in keys else np.nan

    def _has_levels(self, name: str) -> bool:
        return self.types[name] == "category" or name in self.scales

    def _values(self, name: str, column: pd.Series) -> Array | pd.Categorical:
        if self._has_levels(name):
            codes, cells = pd.factorize(column)  # a blank's code is -1, which finds the last entry
            if name not in self.scales:
                return pd.Categorical([self.level_key(name, cell) or None for cell in [*cells, ""]])[codes]
            values = np.array([self.step(name, cell) for cell in [*cells, ""]], np.float64)[codes]
        else:
            if placeholders := self.placeholders.get(name):
                column = column.mask(is_placeholder(column, placeholders))
            if self.types[name] == "date":
                column = (pd.Timestamp(self.as_of) - column.dt.normalize()).dt.days
            values = finite(column.to_numpy(np.float64, na_value=np.nan))
        if valid := self.valid.get(name):
            low = -np.inf if valid.min is None else valid.min
            high = np.inf if valid.max is None else valid.max
            values = np.where((values >= low) & (values <= high), values, np.nan)
        return values


def _is_plain(column: pd.Series, kind: ColumnType) -> bool:
    return isinstance(column.dtype, np.dtype) and column.dtype.kind in ("fiu" if kind == "number" else "M")
