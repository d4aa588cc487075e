"""What each file format hands to the rest of the reader."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime, time

import pyarrow as pa

from segmentry.common.errors import SegmentryError

MAX_COLUMNS = 2_000
BATCH_ROWS = 131_072
BATCH_CELLS = 4_000_000

Columns = list[pa.Array]


@dataclass
class Source:
    names: list[str]
    batches: Callable[[], Iterable[Columns]]  # may be called twice; cells are text unless already typed
    laid_out: bool = False  # by a person, so there may be empty rows and totals
    semicolons: bool = False  # which hints at decimal commas
    notes: list[str] = field(default_factory=list)


def check_width(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise SegmentryError(
            f"The table has {columns:,} columns; the limit is {MAX_COLUMNS:,}. Is it one row per customer?"
        )


def batch_rows(columns: int) -> int:
    return min(BATCH_ROWS, BATCH_CELLS // max(columns, 1))


def cell_text(cell: object) -> str | None:
    """A typed cell as text that reads back as the same value."""
    if cell is None or isinstance(cell, str):
        return cell
    if isinstance(cell, bool):
        return str(cell).lower()
    if isinstance(cell, float):
        text = str(int(cell)) if cell.is_integer() else str(cell)
        # With exactly three decimals, the point could pass for a thousands separator.
        return text + "0" if text[-4:-3] == "." and "e" not in text else text
    if isinstance(cell, datetime) and cell.time() == time():
        return str(cell.date())
    return str(cell)


def text_columns(rows: Iterable[Iterable[str | None]], width: int) -> Columns:
    columns: Iterator[tuple[str | None, ...]] = zip(*rows, strict=True)
    return [pa.array(column, pa.string()) for column in columns] or [pa.array([], pa.string())] * width
