"""What each file format hands to the rest of the reader."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime, time
from decimal import Decimal

import pyarrow as pa

from segmentry.common.errors import SegmentryError
from segmentry.ingest.header import Header

MAX_COLUMNS = 2_000
BATCH_ROWS = 131_072
BATCH_CELLS = 4_000_000

Columns = list[pa.Array]


@dataclass
class Source:
    names: list[str]
    batches: Callable[[], Iterable[Columns]]  # may be called twice; cells are text unless already typed
    header: Header | None = None  # where a person laid the table out, so that it may have totals and footnotes
    semicolons: bool = False  # which hints at decimal commas
    code_page: str | None = None  # a detected one
    typed_numbers: bool = False  # its numbers were not text in the file, so they show no decimal mark
    percent_formats: set[int] = field(default_factory=set)  # columns whose fractions were read as percentages
    scales: dict[int, list[str]] = field(default_factory=dict)  # by column, the levels of an ordered category
    labels: list[str] = field(default_factory=list)  # each column's wording, such as its question
    constants: dict[str, str] = field(default_factory=dict)  # further columns, which Hive folders stand for
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def laid_out(header: Header) -> Source:
    """With no batches yet."""
    return Source(
        header.names, list, header, labels=[*header.labels], notes=[*header.notes], warnings=[*header.warnings]
    )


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
        text = str(int(cell)) if cell.is_integer() else str(float(cell))
        # With exactly three decimals, the point could pass for a thousands separator.
        return text + "0" if text[-4:-3] == "." and "e" not in text else text
    if isinstance(cell, datetime) and cell.time() == time():
        return str(cell.date())
    if isinstance(cell, bytes):
        try:
            return cell.decode() if cell.decode().isprintable() else cell.hex()
        except UnicodeDecodeError:
            return cell.hex()  # such as a UUID's 16 bytes
    if isinstance(cell, Decimal):
        return cell_text(float(cell)) if cell != cell.to_integral_value() else f"{cell.to_integral_value():f}"
    return str(cell)


def text_columns(rows: Iterable[Iterable[str | None]], width: int) -> Columns:
    columns: Iterator[tuple[str | None, ...]] = zip(*rows, strict=True)
    return [pa.array(column, pa.string()) for column in columns] or [pa.array([], pa.string())] * width
