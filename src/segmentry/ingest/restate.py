"""A frame from `read_table`, as it would have been read with a model's types and notations."""

from collections.abc import Mapping

import pandas as pd

from segmentry.common.errors import SegmentryError
from segmentry.common.names import match_column
from segmentry.config.study import ColumnType
from segmentry.ingest.dates import LAST_YEAR, SERIAL_ZERO
from segmentry.ingest.notation import SECONDS, DurationUnit, Notation, Notations
from segmentry.ingest.reading import attach, attached
from segmentry.ingest.units import check_unit


def restate(frame: pd.DataFrame, types: Mapping[str, ColumnType], notations: Notations) -> pd.DataFrame:
    """Undoes the guesses that `read_table` made without the model. Any other frame comes back as it is."""
    earlier = attached(frame)
    if not earlier:
        return frame
    frame, now = frame.copy(deep=False), dict(earlier.notations)
    for name, was in earlier.notations.items():
        if name not in frame.columns or not isinstance(column := frame[name], pd.Series):
            continue
        given, wanted = (
            notations.get(match_column(name, notations) or ""),
            types.get(match_column(name, types) or ""),
        )
        if column.dtype.kind == "M" and was.serial and wanted == "number":
            frame[name] = (column - SERIAL_ZERO) / pd.Timedelta(days=1)
            del now[name]
        elif column.dtype.kind == "M" and given:
            frame[name] = _in_century(column, given.last_year or LAST_YEAR) if was.short_years else column
            now[name] = was.replace(last_year=given.last_year)
        elif column.dtype.kind in "fiu" and given:
            frame[name], now[name] = _numbers(name, column, was, given)
    return attach(frame, earlier.replace(notations=now))


def in_duration_unit(column: pd.Series, was: DurationUnit, wanted: DurationUnit) -> pd.Series:
    return column if was == wanted else column * SECONDS[was] / SECONDS[wanted]


def _numbers(name: str, column: pd.Series, was: Notation, given: Notation) -> tuple[pd.Series, Notation]:
    if was.decimal_assumed and given.decimal == ",":
        raise SegmentryError(
            f"In column '{name}', read_table took numbers like 1.234 for decimals, but the model's data had "
            "thousands there. Read the file again with decimal=','."
        )
    if was.percent_format and given.unit != "%":
        return column / 100, given
    check_unit(name, was.unit, given.unit)
    if was.duration:
        unit = given.duration or "days"
        return in_duration_unit(column, was.duration, unit), was.replace(duration=unit)
    return column, was.replace(
        unit=was.unit or given.unit, decimal=was.decimal or given.decimal, duration=given.duration
    )


def _in_century(dates: pd.Series, last_year: int) -> pd.Series:
    century, years = pd.DateOffset(years=100), dates.dt.year
    return dates.mask(years > last_year, dates - century).mask(years <= last_year - 100, dates + century)
