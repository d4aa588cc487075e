"""What the fast workbook reader cannot tell or do: percent formats, and sheets that are mostly empty."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import iterparse

from segmentry.ingest.layout import HEAD_ROWS
from segmentry.ingest.source import check_width

# The fast reader takes 32 bytes for every cell up to the farthest one, filled or not.
DENSE_CELLS = 1_000_000
WIDEST_MARGIN = 50  # empty columns in a run, beyond which they are closed up
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:%s:1.0}"


def _parts(path: Path) -> dict[str, int]:
    """The size of each file inside a workbook; none for the old binary format."""
    if not zipfile.is_zipfile(path):
        return {}
    with zipfile.ZipFile(path) as archive:
        return {part.filename: part.file_size for part in archive.infolist()}


def is_sparse(path: Path) -> bool:
    """Whether an xlsx sheet spans far more cells than its text could fill, as a stray cell makes it."""
    for name, size in _parts(path).items():
        if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
            last_row, letters = 1, {b"Z"}
            with zipfile.ZipFile(path) as archive, archive.open(name) as sheet:
                while block := sheet.read(1 << 22):
                    rows = re.findall(rb'row r="(\d+)', block[-(1 << 18) :])  # they come in order
                    last_row = max([last_row, *map(int, rows[-1:])])
                    letters.update(re.findall(rb' r="([A-Z]{2,3})\d', block))
            width = max(
                sum((letter - 64) * 26**at for at, letter in enumerate(column[::-1])) for column in letters
            )
            if last_row * width > max(DENSE_CELLS, size):
                return True
    return False


@contextmanager
def _streamed(path: Path, name: str) -> Iterator[Any]:
    import openpyxl

    with path.open("rb") as stream, warnings.catch_warnings(action="ignore"):  # about features it leaves out
        book = openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)
        with closing(book):
            book[name].reset_dimensions()
            yield book[name]


def sparse_rows(path: Path, name: str) -> list[list[Any]]:
    """An xlsx sheet, with long runs of empty rows and columns closed up."""
    rows: list[dict[int, object]] = []
    with _streamed(path, name) as sheet:
        for cells in sheet.iter_rows(values_only=True):
            if cells or len(rows) < HEAD_ROWS or rows[-1]:
                rows.append({place: cell for place, cell in enumerate(cells) if cell is not None})
    places = [-1]
    for before, place in pairwise([-1, *sorted(set().union(*rows))]):
        places += range(before + 1, place + 1) if place - before <= WIDEST_MARGIN else [place - 1, place]
    check_width(len(places) - 1)
    return [[row.get(place) for place in places[1:]] for row in rows]


def percent_cells(path: Path, name: str, rows: int) -> set[tuple[int, int]]:
    """The row and column, from 0, of each cell in a sheet's first rows that is shown as a percentage."""
    parts = _parts(path)
    if "content.xml" in parts:
        return set(_ods_percent_cells(path, name, rows))
    if "xl/styles.xml" not in parts:
        return set()
    with zipfile.ZipFile(path) as archive:
        # 9 and 10 are the built-in percent formats. Most workbooks have none, and are spared a second opening.
        if not re.search(rb'numFmtId="(9|10)"|formatCode="[^"]*%', archive.read("xl/styles.xml")):
            return set()
    with _streamed(path, name) as sheet:
        return {
            (cell.row - 1, cell.column - 1)
            for row in sheet.iter_rows(max_row=rows)
            for cell in row
            # A quoted or escaped % is only a suffix, and does not multiply.
            if cell.value is not None and "%" in re.sub(r'"[^"]*"|[\\_*].', "", cell.number_format or "")
        }


def _ods_percent_cells(path: Path, name: str, rows: int) -> Iterator[tuple[int, int]]:
    table, office = _ODS % "table", _ODS % "office"
    line, inside = 0, False
    with zipfile.ZipFile(path) as archive, archive.open("content.xml") as content:
        for event, element in iterparse(content, ("start", "end")):
            if event == "start" and element.tag == f"{table}table":
                if inside:
                    return
                inside = element.get(f"{table}name") == name
            elif event == "end" and element.tag == f"{table}table-row":
                if inside:
                    lines = range(line, line + int(element.get(f"{table}number-rows-repeated", 1)))
                    place = 0
                    for cell in element:
                        places = range(place, place + int(cell.get(f"{table}number-columns-repeated", 1)))
                        if cell.get(f"{office}value-type") == "percentage":
                            yield from ((row, column) for row in lines[:rows] for column in places)
                        place = places.stop
                    if (line := lines.stop) >= rows:
                        return
                element.clear()
