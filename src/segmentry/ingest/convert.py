"""A batch of cells as the numbers, dates or text that its plan asks for."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from segmentry.common.arrays import Array
from segmentry.ingest.cells import Cells
from segmentry.ingest.dates import from_serials, from_unix
from segmentry.ingest.plans import Plan
from segmentry.ingest.survey import ERROR_STARTS, ERRORS
from segmentry.ingest.text_bytes import byte_set, edge_in, matches

_ERROR_STARTS = byte_set(ERROR_STARTS.encode())


def convert(cells: Cells, plan: Plan) -> pa.Array:
    if plan.kind == "text":
        return _text(cells, plan) if cells.is_text else _spelled(cells)
    cells = cells.unmarked or cells
    if plan.kind == "date":
        return _dates(cells, plan)
    if pa.types.is_duration(cells.column.type):
        # Format 1 counted whole seconds.
        exact = cells.column if plan.newer_forms else cells.column.cast(pa.duration("s"), safe=False)
        seconds = exact.to_numpy(False) / np.timedelta64(1, "s")
        return pa.array(seconds / (plan.per_unit or 1), from_pandas=True)
    bulk = cells.with_points if plan.second and cells.is_text else cells
    if bulk and bulk.plain is not None:
        values = _with_blanks(bulk.plain)
    else:
        numbers = _either(*cells.numbers(plan.unit, plan.newer_forms, plan.shortened), plan)
        if plan.per_unit:
            seconds, short = cells.durations
            seconds = np.where(short & plan.minutes_first, seconds / 60, seconds)
            numbers = np.where(np.isnan(seconds), numbers, seconds / plan.per_unit)
        values = cells.spread(numbers)
    return values.cast(pa.int64(), safe=False) if plan.whole else values


def _with_blanks(numbers: Array) -> pa.Array:
    """For NaN; ten times as fast as Arrow's `from_pandas`."""
    filled = np.packbits(numbers == numbers, bitorder="little")
    return pa.Array.from_buffers(pa.float64(), len(numbers), [pa.py_buffer(filled), pa.py_buffer(numbers)])


def _either(first: Array, second: Array, plan: Plan) -> Array:
    """The plan's reading, or the other for a cell that can be read only that way."""
    preferred, other = (second, first) if plan.second else (first, second)
    return np.where(preferred == preferred, preferred, other)


def _dates(cells: Cells, plan: Plan) -> pa.Array:
    if cells.times is not None:
        return cells.times
    if plan.unix and cells.plain is not None:
        return pa.array(from_unix(cells.plain, plan.unix), from_pandas=True)
    if cells.day_and_clock:
        days, clock = cells.day_and_clock
        return pc.add(_dates(days, plan), pa.array(clock))
    day_first, month_first, _ = cells.dates(plan.newer_forms, plan.last_year)
    dates = _either(day_first, month_first, plan)
    if plan.serial or plan.unix:
        numbers = np.fmin(*cells.numbers("", False))
        dates = np.where(
            np.isnat(dates), from_unix(numbers, plan.unix) if plan.unix else from_serials(numbers), dates
        )
    return cells.spread(dates)


def _text(cells: Cells, plan: Plan) -> pa.Array:
    if plan.verbatim:
        return cells.column
    suspects = cells.column.filter(edge_in(cells.column, _ERROR_STARTS, last=False)).unique()
    errors = suspects.filter(matches(suspects, f"(?i)^({ERRORS})$"))
    if plan.of_people:
        errors = errors.filter(~matches(errors, "^[A-Z][a-z]+$"))
    return pc.if_else(pc.is_in(cells.column, errors), None, cells.column) if len(errors) else cells.column


def _spelled(cells: Cells) -> pa.Array:
    """Typed cells as text. A whole number has all its digits, even if it was stored as a double."""
    column = cells.column
    if pa.types.is_duration(column.type):
        return pa.array([cell if cell is None else str(cell) for cell in column.to_pylist()], pa.string())
    if not pa.types.is_floating(column.type):
        return column.cast(pa.string())
    values = column.to_numpy(False)
    whole = (values == np.rint(values)) & (np.abs(values) < 2.0**63)
    digits = pa.array(np.where(whole, values, 0).astype(np.int64)).cast(pa.string())
    return pc.if_else(whole, digits, pa.array(values, from_pandas=True).cast(pa.string()))
