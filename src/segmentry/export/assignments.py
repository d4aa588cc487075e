"""The assignments as a file, in the format that its extension names."""

import csv
import gzip
import json
import math
from collections.abc import Callable, Iterator
from datetime import datetime, time
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from segmentry.common.errors import SegmentryError
from segmentry.common.wording import listed
from segmentry.export.file_time import NO_TIME
from segmentry.export.spreadsheet_text import write_csv
from segmentry.ingest.formats import open_bytes

SHEET_ROWS = 1_048_575  # below the header
SHEET_DIGITS = 10**15  # a spreadsheet rounds a longer whole number
FIRST_SHEET_DAY = datetime(1900, 3, 1)  # spreadsheets disagree on earlier days, or have none
WIDEST_COLUMN = 60  # characters

Tables = Iterator[pa.Table]


def _delimited(tables: Tables, path: Path, delimiter: str = ",") -> None:
    with gzip.GzipFile(path, "wb", 3, mtime=0) if path.suffix.lower() == ".gz" else path.open("wb") as file:
        write_csv(map(_with_plain_dates, tables), file, delimiter)


def _with_plain_dates(table: pa.Table) -> pa.Table:
    """Arrow would write a day as 2024-01-31 00:00:00.000000."""
    for place, cells in enumerate(table.columns):
        if pa.types.is_timestamp(cells.type):
            plain = pc.replace_substring_regex(cells.cast(pa.string()), r"( 00:00:00)?(\.0+)?$", "")
            table = table.set_column(place, table.column_names[place], plain)
    return table


def _parquet(tables: Tables, path: Path) -> None:
    first = next(tables)
    with pq.ParquetWriter(path, first.schema, use_dictionary=["segment", "name", "runner_up", "flags"]) as file:
        for table in chain([first], tables):
            file.write_table(table)


def _json_lines(tables: Tables, path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(
            f"{json.dumps(row, ensure_ascii=False, default=str)}\n"
            for table in tables
            for row in table.to_pylist()
        )


def check_sheet_rows(rows: int) -> None:
    if rows > SHEET_ROWS:
        raise SegmentryError(f"A worksheet holds at most {SHEET_ROWS:,} rows. Write CSV or Parquet.")


def _workbook(tables: Tables, path: Path) -> None:
    import xlsxwriter

    def text(sheet: Any, row: int, column: int, cell: object, *_: object) -> int:
        if sheet.write_string(row, column, str(cell)):  # even "{=A1}"
            raise SegmentryError(f"Row {row:,} has more text than a worksheet's cell holds. Write CSV.")
        return 0

    def number(sheet: Any, row: int, column: int, cell: float, *_: object) -> int | None:
        exact = abs(cell) < SHEET_DIGITS if isinstance(cell, int) else math.isfinite(cell)
        return None if exact else text(sheet, row, column, cell)

    def moment(sheet: Any, row: int, column: int, cell: datetime, *_: object) -> int:
        if cell < FIRST_SHEET_DAY:
            return text(sheet, row, column, cell)
        return int(sheet.write_datetime(row, column, cell, days if cell.time() == time() else times))

    with xlsxwriter.Workbook(path, {"constant_memory": True}) as book:
        book.set_properties({"created": NO_TIME})
        days, times = (book.add_format({"num_format": f"yyyy-mm-dd{end}"}) for end in ("", " hh:mm:ss"))
        sheet, first, written = book.add_worksheet("Assignments"), next(tables), 0
        for kind, handler in [(str, text), (int, number), (float, number), (datetime, moment)]:
            sheet.add_write_handler(kind, handler)
        for place, cells in enumerate(first[:100].to_pydict().items()):
            longest = max(len(str(cell)) for cell in [cells[0], *cells[1]])
            sheet.set_column(place, place, min(longest + 2, WIDEST_COLUMN))
        sheet.freeze_panes(1, 0)
        sheet.write_row(0, 0, first.column_names, book.add_format({"bold": True}))
        for table in chain([first], tables):
            check_sheet_rows(written + len(table))
            for written, row in enumerate(zip(*table.to_pydict().values(), strict=True), written + 1):  # noqa: B020
                sheet.write_row(written, 0, row)


_WRITERS: dict[str, Callable[[Tables, Path], None]] = {
    **dict.fromkeys([".csv", ".csv.gz", ".txt"], _delimited),
    **dict.fromkeys([".tsv", ".tsv.gz"], partial(_delimited, delimiter="\t")),
    **dict.fromkeys([".parquet", ".pq"], _parquet),
    **dict.fromkeys([".jsonl", ".ndjson"], _json_lines),
    ".xlsx": _workbook,
}


def writer_for(path: Path) -> Callable[[Tables, Path], None]:
    """A name with no extension gets CSV."""
    name = path.name.lower() if path.suffix else ".csv"
    if writer := next((writer for ending, writer in _WRITERS.items() if name.endswith(ending)), None):
        return writer
    raise SegmentryError(f"Assignments cannot be written as {path.suffix}. Use {listed(_WRITERS, 12, 'or')}.")


def is_workbook(path: Path) -> bool:
    return writer_for(path) is _workbook


def is_delimited(path: Path) -> bool:
    return writer_for(path) not in (_parquet, _json_lines, _workbook)


def write_assignments(tables: Tables, path: Path) -> None:
    writer_for(path)(tables, path)


def written_headings(path: Path) -> list[str]:
    """The columns of a file, were it one of ours. Any other file gives other ones, or none."""
    from python_calamine import CalamineError, CalamineWorkbook

    writer = writer_for(path)
    try:
        if writer is _parquet:
            return list(pq.read_schema(path).names)
        if writer is _workbook:
            book = CalamineWorkbook.from_path(path)
            only_sheet = book.sheet_names == ["Assignments"]
            return (
                [
                    str(cell)
                    for cell in book.get_sheet_by_index(0, load_merged_cells=False).to_python(nrows=1)[0]
                ]
                if only_sheet
                else []
            )
        with open_bytes(path) as file:
            line = file.readline(1 << 16).decode()
        return list(json.loads(line)) if writer is _json_lines else next(csv.reader([line.replace("\t", ",")]))
    except (ValueError, TypeError, LookupError, OSError, csv.Error, CalamineError):
        return []
