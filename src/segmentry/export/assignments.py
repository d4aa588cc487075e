"""The assignments as a file, in the format that its extension names."""

import csv
import gzip
import json
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import partial
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from segmentry.common.errors import SegmentryError
from segmentry.common.wording import listed
from segmentry.export.spreadsheet_text import write_csv
from segmentry.ingest.formats import open_bytes

SHEET_ROWS = 1_048_575  # below the header

Tables = Iterator[pa.Table]


def _delimited(tables: Tables, path: Path, delimiter: str = ",") -> None:
    with gzip.GzipFile(path, "wb", 3, mtime=0) if path.suffix.lower() == ".gz" else path.open("wb") as file:
        write_csv(tables, file, delimiter)


def _parquet(tables: Tables, path: Path) -> None:
    first = next(tables)
    with pq.ParquetWriter(path, first.schema, use_dictionary=["segment", "name", "runner_up", "flags"]) as file:
        for table in chain([first], tables):
            file.write_table(table)


def _json_lines(tables: Tables, path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(
            f"{json.dumps(row, ensure_ascii=False)}\n" for table in tables for row in table.to_pylist()
        )


def _workbook(tables: Tables, path: Path) -> None:
    import xlsxwriter

    as_text = {"strings_to_formulas": False, "strings_to_urls": False}
    with xlsxwriter.Workbook(path, {"constant_memory": True, **as_text}) as book:
        book.set_properties({"created": datetime(2000, 1, 1)})  # so that equal results are equal files
        sheet, first, written = book.add_worksheet("Assignments"), next(tables), 0
        sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))  # even "{=A1}"
        sheet.write_row(0, 0, first.column_names)
        for table in chain([first], tables):
            if written + len(table) > SHEET_ROWS:
                raise SegmentryError(f"A worksheet holds at most {SHEET_ROWS:,} rows. Write CSV or Parquet.")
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
