"""Excel and OpenDocument workbooks."""

from pathlib import Path

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from segmentry.common.errors import SegmentryError, nearest_hint
from segmentry.common.names import match_column
from segmentry.config.study import ReadSettings
from segmentry.ingest.layout import HEAD_ROWS, find_header
from segmentry.ingest.source import Source, cell_text, check_width, text_columns

# The data sheet holds this many times as much as any other. Words count for less: descriptions are words.
CLEAR_LEAD = 4
WORD_WEIGHT = 0.2


def open_workbook(path: Path, read: ReadSettings) -> Source:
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
    sheets = {}
    for name in names:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        check_width(sheet.width)
        sheets[name] = [[cell_text(cell) for cell in row] for row in sheet.to_python(skip_empty_area=False)]
    sizes = {name: _size(rows) for name, rows in sheets.items()}
    best, *others = sorted(sizes, key=lambda name: -sizes[name])
    if others and sizes[others[0]] * CLEAR_LEAD > sizes[best]:
        raise SegmentryError(
            f"The sheets '{best}' and '{others[0]}' could each be the data. Name one with read.sheet."
        )
    rows = sheets[best]
    header = find_header(rows[: HEAD_ROWS + (read.header_row or 0)], read.header_row)
    columns = text_columns(rows[header.first_row :], len(header.names))
    notes = [f"The data are from the sheet '{best}', the largest table of the workbook."] if others else []
    return Source(header.names, lambda: [columns], laid_out=True, notes=notes + header.notes)


def _size(rows: list[list[str | None]]) -> float:
    head = rows[:HEAD_ROWS]
    weight = sum(1 if cell[-1].isdigit() else WORD_WEIGHT for row in head for cell in row if cell)
    return weight * len(rows) / max(len(head), 1)
