"""Arrow types for a driver's Python values. A column's type owes nothing to the order of its rows."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Any

import pyarrow as pa

from segmentry.ingest.source import cell_text

_PLAIN = [{bool}, {int}, {float}, {int, float}, {str}, {date}, {timedelta}]
WIDEST_DECIMAL = 38  # digits that Parquet's readers agree on


def column_of(cells: Sequence[Any]) -> pa.Array:
    kinds = set(map(type, cells)) - {type(None)}
    if not kinds:
        return pa.nulls(len(cells))
    with suppress(pa.ArrowInvalid, OverflowError):  # a whole number too long for its type is text
        if kinds in _PLAIN:
            return pa.array(cells)
        if kinds == {datetime}:  # by the clock of the database's own time zone
            local = [cell.replace(tzinfo=None) if cell and cell.tzinfo else cell for cell in cells]
            return pa.array(local, pa.timestamp("us"))
        if kinds == {Decimal}:
            return _decimals(cells)
    return _texts(cells)


def _decimals(cells: Sequence[Decimal | None]) -> pa.Array:
    finite = [cell if cell is not None and cell.is_finite() else None for cell in cells]
    with suppress(pa.ArrowInvalid):
        return pa.array(finite)
    return pa.array([cell and float(cell) for cell in finite], pa.float64())


def _texts(cells: Iterable[Any]) -> pa.Array:
    return pa.array(
        [cell_text(bytes(cell) if isinstance(cell, memoryview) else cell) for cell in cells], pa.string()
    )


def common_type(kinds: Iterable[pa.DataType]) -> pa.DataType:
    """For a column whose batches differ, as those of SQLite and of unbounded decimals may."""
    found = set(kinds) - {pa.null()}
    if found and all(map(pa.types.is_decimal, found)):
        scale = max(0, *(kind.scale for kind in found))
        if scale + max(kind.precision - kind.scale for kind in found) <= WIDEST_DECIMAL:
            return pa.decimal128(WIDEST_DECIMAL, scale)
        return pa.float64() if scale else pa.string()
    if len(found) == 1:
        return found.pop()
    numbers = pa.float64() in found and all(
        kind in (pa.int64(), pa.float64()) or pa.types.is_decimal(kind) for kind in found
    )
    return pa.float64() if numbers else pa.string()


def as_type(column: pa.ChunkedArray, kind: pa.DataType) -> pa.Array | pa.ChunkedArray:
    if column.type == kind:
        return column
    if kind == pa.string():
        return _texts(column.to_pylist())
    # A decimal goes through text, which gives the nearest float.
    exact = column.cast(pa.string()) if pa.types.is_decimal(column.type) and kind == pa.float64() else column
    return exact.cast(kind, safe=kind != pa.float64())
