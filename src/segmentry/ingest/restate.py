"""A frame from `read_table`, as it would have been read with a model's types and notations."""

from collections.abc import Mapping

import pandas as pd

from segmentry.common.errors import SegmentryError
from segmentry.common.names import match_column
from segmentry.config.table import ColumnType
from segmentry.ingest.dates import LAST_YEAR, SERIAL_ZERO, UNIX_ZERO
from segmentry.ingest.notation import SECONDS, DurationUnit, Notation, Notations
from segmentry.ingest.reading import attach, attached
from segmentry.ingest.units import MAGNITUDES, check_unit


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
        if column.dtype.kind == "M" and (was.serial or was.unix) and wanted == "number":
            zero, tick = (
                (UNIX_ZERO, pd.Timedelta(seconds=1) / was.unix)
                if was.unix
                else (SERIAL_ZERO, pd.Timedelta(days=1))
            )
            frame[name] = (column - zero) / tick
            del now[name]
        elif column.dtype.kind == "M" and given:
            frame[name] = _in_century(column, given.last_year or LAST_YEAR) if was.short_years else column
            now[name] = was.replace(last_year=given.last_year)
        elif column.dtype.kind in "fiu" and given:
            frame[name], now[name] = _numbers(name, column, was, given)
    return attach(frame, earlier.replace(notations=now))


def in_code_page(frame: pd.DataFrame, code_page: str | None) -> pd.DataFrame:
    """A frame from `read_table` with its text as a model's code page has it, if the file's was guessed."""
    earlier = attached(frame)
    if not (earlier and code_page and (guessed := earlier.code_page)) or guessed == code_page:
        return frame

    def recoded(text: object) -> object:
        return text.encode(guessed, "replace").decode(code_page, "replace") if isinstance(text, str) else text

    texts = [name for name in frame if earlier.kinds.get(str(name)) == "text"]
    frame = frame.assign(**{str(name): frame[name].map(recoded) for name in texts}).rename(columns=recoded)
    by_column = {
        field: {recoded(name): value for name, value in values.items()}
        for field, values in earlier
        if isinstance(values, dict)
    }
    return attach(frame, earlier.replace(code_page=code_page, **by_column))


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
    if given.shortened and (power := MAGNITUDES.get(was.unit.casefold())):  # these rows were all in millions
        return (column * 10**power).round(3), given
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
