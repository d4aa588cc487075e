"""Excel and OpenDocument workbooks."""

import re
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from segmentry.common.errors import SegmentryError, nearest_hint
from segmentry.common.names import match_column
from segmentry.config.table import ReadSettings
from segmentry.ingest.header import unique_names
from segmentry.ingest.layout import HEAD_ROWS, find_header
from segmentry.ingest.notation import Notations
from segmentry.ingest.source import Source, cell_text, check_width, laid_out, text_columns
from segmentry.ingest.spreadsheet_xml import is_sparse, percent_cells, sparse_rows

# The data sheet holds this many times as much as any other. Words count for less: descriptions are words.
CLEAR_LEAD = 4
WORD_WEIGHT = 0.2
_NUMBER = re.compile(r"-?\d+(\.\d+)?(e[-+]\d+)?")


def open_workbook(path: Path, read: ReadSettings, notations: Notations) -> Source:
    with path.open("rb") as stream:
        book = CalamineWorkbook.from_filelike(stream)
    if read.sheet is None:
        names = [
            sheet.name
            for sheet in book.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
        ]
    elif found := match_column(read.sheet, book.sheet_names):
        names = [found]
    else:
        raise SegmentryError(
            f"read.sheet: there is no sheet '{read.sheet}'. {nearest_hint(read.sheet, book.sheet_names)}"
        )
    sheets, sparse = {}, is_sparse(path)
    for name in names:
        if sparse:
            cells = sparse_rows(path, name)
        else:
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            check_width(sheet.width)
            cells = sheet.to_python(skip_empty_area=False)
        sheets[name] = [[cell_text(cell) for cell in row] for row in cells]
    sizes = {name: _size(rows) for name, rows in sheets.items()}
    best, *others = sorted(sizes, key=lambda name: -sizes[name])
    if others and sizes[others[0]] * CLEAR_LEAD > sizes[best]:
        raise SegmentryError(
            f"The sheets '{best}' and '{others[0]}' could each be the data. Name one with read.sheet."
        )
    rows = sheets[best]
    header = find_header(rows[: HEAD_ROWS + (read.header_row or 0)], read.header_row)
    columns = text_columns(rows[header.first_row :], len(header.names))
    source = laid_out(header)
    source.batches, source.typed_numbers = lambda: [columns], True
    if others:
        source.notes.insert(0, f"The data are from the sheet '{best}', the largest table of the workbook.")
    shown = percent_cells(path, best, header.first_row + HEAD_ROWS)
    head = range(header.first_row, min(header.first_row + HEAD_ROWS, len(rows)))
    for place, name in enumerate(unique_names(header.names) if shown else []):
        formats = [(line, place) in shown for line in head if _NUMBER.fullmatch(rows[line][place] or "")]
        given = notations.get(match_column(name, notations) or "")
        # A model that was fitted on the stored fractions goes on getting them.
        if sum(formats) > len(formats) / 2 and (given is None or given.unit == "%"):
            columns[place] = pa.array(map(_as_percentage, columns[place].to_pylist()), pa.string())
            source.percent_formats.add(place)
    return source


def _as_percentage(cell: str | None) -> str | None:
    """0.07 as 7%. The point is moved in the digits, since 0.07 * 100 is not quite 7."""
    return f"{cell_text(float(Decimal(cell).scaleb(2)))}%" if cell and _NUMBER.fullmatch(cell) else cell


def _size(rows: list[list[str | None]]) -> float:
    head = rows[:HEAD_ROWS]
    weight = sum(1 if cell[-1].isdigit() else WORD_WEIGHT for row in head for cell in row if cell)
    return weight * len(rows) / max(len(head), 1)
