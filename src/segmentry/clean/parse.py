"""The first stage of the recipe: typed columns to plain numbers and level keys."""

import re
from collections.abc import Iterable, Mapping
from datetime import date

import numpy as np
import pandas as pd

from segmentry.clean.column import Column
from segmentry.common.arrays import Array
from segmentry.common.errors import SegmentryError
from segmentry.common.names import match_column, name_key, require_column
from segmentry.common.records import Record
from segmentry.config.study import ColumnType, ReadSettings, Study, ValidRange
from segmentry.ingest.numbers import finite
from segmentry.ingest.survey import ERRORS
from segmentry.ingest.table import type_frame

_ERROR, _WHOLE = re.compile(ERRORS, re.IGNORECASE), re.compile(r"^(-?\d+)\.0+$")


class Parser(Record):
    types: dict[str, ColumnType]
    read: ReadSettings
    valid: dict[str, ValidRange]
    merge: dict[str, dict[str, str]]
    as_of: date | None

    def parse(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Numbers and dates as floats, categories as keys; a blank is missing in both."""
        typed = self.typed(frame)
        return pd.DataFrame({name: self._values(name, typed[name]) for name in self.types}, copy=False)

    def parse_what_is_there(self, frame: pd.DataFrame) -> pd.DataFrame:
        """For an earlier model, which may use columns that the settings have since dropped."""
        absent = [name for name in self.types if not match_column(name, frame.columns)]
        return self.parse(frame.assign(**dict.fromkeys(absent, None)))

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
            if kind != "category" and not _is_plain(chosen[name], kind)
        }
        if not unread:
            return chosen
        read = type_frame(chosen[list(unread)].reset_index(drop=True), self.read, unread)[0].set_axis(
            list(unread), axis=1
        )
        return pd.concat([chosen.drop(columns=list(unread)), read.set_axis(chosen.index)], axis=1)

    def only(self, names: Iterable[str]) -> "Parser":
        types = {name: self.types[name] for name in names}
        valid = {name: self.valid[name] for name in self.valid if name in types}
        merge = {name: self.merge[name] for name in self.merge if name in types}
        return self.replace(types=types, valid=valid, merge=merge)

    def level_key(self, name: str, cell: object) -> str:
        text = spelling(cell).strip()
        # A code is the same level whether it arrives as a number or as text.
        key = "" if _ERROR.fullmatch(text) else name_key(_WHOLE.sub(r"\1", text)) or text
        return self.merge.get(name, {}).get(key, key)

    def _values(self, name: str, column: pd.Series) -> Array | pd.Categorical:
        if self.types[name] == "category":
            codes, cells = pd.factorize(column)
            keys = pd.Categorical([self.level_key(name, cell) or None for cell in cells] + [None])
            return keys[codes]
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


def spelling(cell: object) -> str:
    """A level as text. A code reads the same whether a blank made its column float or not."""
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)


def learn_parser(
    frame: pd.DataFrame, columns: Mapping[str, Column], study: Study, day_first: bool | None
) -> Parser:
    types = {
        name: column.type
        for name, column in columns.items()
        if column.role in ("feature", "describe") and column.type != "text"
    }
    parser = Parser(
        types=types,
        read=ReadSettings(
            decimal=study.read.decimal, day_first=study.read.day_first if day_first is None else day_first
        ),
        valid={
            require_column(name, columns, "columns.valid"): rule for name, rule in study.columns.valid.items()
        },
        merge={
            require_column(name, columns, "columns.merge"): {name_key(a): name_key(b) for a, b in pairs.items()}
            for name, pairs in study.columns.merge.items()
        },
        as_of=study.clean.as_of,
    )
    dates = [name for name, kind in types.items() if kind == "date"]
    if parser.as_of or not dates:
        return parser
    features = [name for name in dates if columns[name].role == "feature"]
    return parser.replace(as_of=_latest_date(parser.only(features or dates).typed(frame)))


def _latest_date(dates: pd.DataFrame) -> date:
    """The latest date, passing over typing slips and stand-ins such as 9999-12-31."""
    latest = []
    for _, column in dates.items():
        days = column.dropna().to_numpy("datetime64[D]").astype(np.int64)
        days = days[days < np.datetime64("2200-01-01").astype(np.int64)]
        if len(days):
            early, late = np.quantile(days, [0.05, 0.98], method="lower")
            latest.append(days[days <= late + max(31, (late - early) / 4)].max())
    as_of: date = np.datetime64(int(max(latest, default=0)), "D").item()
    return as_of
