"""CSV and its relatives."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from segmentry.common.errors import SegmentryError
from segmentry.config.table import ReadSettings
from segmentry.ingest.formats import is_gzip, open_bytes
from segmentry.ingest.layout import HEAD_ROWS, find_header
from segmentry.ingest.likeness import Likeness
from segmentry.ingest.source import Columns, Source, batch_rows, check_width, laid_out, text_columns
from segmentry.ingest.text import TextForm, find_text_form
from segmentry.ingest.text_bytes import bytes_of

BLOCK_BYTES = 16 << 20  # at most; no row may be longer than its block
NARROW = 32  # columns; a large file with fewer has blocks of half that size, which stay in the cache
SNIFFED_CHARACTERS = 20_000  # the sniffer's time grows much faster than its sample
SNIFFED_CELL = 40
DELIMITERS = ",;\t|"
CHECKED_CELLS = 1_000  # of those with line breaks, per batch and column; a runaway quote makes the longest


def open_delimited(path: Path, read: ReadSettings, code_page: str | None) -> Source:
    form = find_text_form(path, read.encoding, code_page)
    lines = list(islice(_lines(path, form), HEAD_ROWS + (read.header_row or 0)))
    if any("\0" in line for line in lines):
        raise SegmentryError(
            "The file holds NUL bytes, so it is not plain text. "
            "If it is a workbook or an archive, give it that extension."
        )
    declared = re.fullmatch(r'"?sep=(.)"?[,;\t]*\s*', lines[0], re.IGNORECASE) if lines else None
    if declared:
        lines[0] = "\n"
    csv.field_size_limit(BLOCK_BYTES)
    delimiter = read.delimiter or (declared[1] if declared else _sniff(lines))
    head = list(csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != " "))
    check_width(max(map(len, head), default=0))
    header = find_header(head, read.header_row)
    source = laid_out(header)
    source.semicolons = delimiter == ";"
    if form.encoding not in ("utf-8", "utf-8-sig"):
        source.code_page = None if read.encoding or "utf" in form.encoding else form.encoding
        doubt = " If its accents look wrong, set read.encoding." if source.code_page else ""
        source.notes.append(f"The text was read in the encoding {form.encoding}.{doubt}")
    body = _Body(path, form, delimiter, source, header.first_row, header.likeness)
    # Arrow takes a quote that follows a space for part of the cell.
    unusual_quotes = form.backslashes or any(f'{delimiter} "' in line for line in lines)
    source.batches = body.batches_by_line if unusual_quotes else body.batches
    return source


def _lines(path: Path, form: TextForm) -> Iterator[str]:
    """With quotes inside cells doubled, as standard CSV has them."""
    with io.TextIOWrapper(open_bytes(path), form.encoding, newline="") as stream:
        while line := stream.readline(BLOCK_BYTES):
            escaped = form.backslashes and "\\" in line
            yield re.sub(r'\\(["\\])', lambda mark: mark[1].replace('"', '""'), line) if escaped else line


def _sniff(lines: list[str]) -> str:
    """From a sample with long cells cut short, which keeps the rows' shape."""
    long_quoted = re.compile(rf'(?<![^{DELIMITERS}])"(?:[^"]|""){{{SNIFFED_CELL},}}+"')
    long_plain = re.compile(rf'([^{DELIMITERS}"]{{{SNIFFED_CELL}}})[^{DELIMITERS}"]+')
    sample = ""
    for line in filter(str.strip, lines):
        if len(sample) > SNIFFED_CHARACTERS:
            break
        sample += (
            long_plain.sub(r"\1", long_quoted.sub('"text"', line.rstrip("\r\n")))[:SNIFFED_CHARACTERS] + "\n"
        )
    commonest = max(DELIMITERS, key=sample.count)
    if [mark for mark in DELIMITERS if _splits_evenly(sample, mark)] == [commonest]:
        return commonest
    from clevercsv import Detector

    dialect = Detector().detect(sample, delimiters=list(DELIMITERS), method="consistency")
    return (dialect and dialect.delimiter) or commonest


def _splits_evenly(sample: str, delimiter: str) -> bool:
    widths = set(map(len, csv.reader(io.StringIO(sample, newline=""), delimiter=delimiter)))
    return len(widths) == 1 and widths != {1}


@contextmanager
def _explaining_long_rows(block: int) -> Iterator[None]:
    try:
        yield
    except pa.ArrowInvalid as error:
        if "straddl" not in str(error):
            raise
        raise SegmentryError(
            f"A row runs on for over {block / 2**20:.2g} MB. Look for a quotation mark that is never closed."
        ) from None


class _Body:
    """The records below the header, each with as many cells as it has."""

    def __init__(
        self, path: Path, form: TextForm, delimiter: str, source: Source, skipped: int, likeness: Likeness
    ) -> None:
        self.path, self.form, self.delimiter = path, form, delimiter
        self.source, self.skipped, self.likeness = source, skipped, likeness
        self.width = len(source.names)

    def batches(self) -> Iterator[Columns]:
        ragged: dict[int, str] = {}

        def set_aside(row: pyarrow.csv.InvalidRow) -> str:
            ragged[row.number] = row.text
            return "skip"

        names = [str(place) for place in range(self.width)]
        block = BLOCK_BYTES >> (self.width < NARROW and self.path.stat().st_size > BLOCK_BYTES)
        # Arrow reads a file of its own without waiting for Python's lock.
        opened = open_bytes(self.path) if is_gzip(self.path) else pa.OSFile(str(self.path))
        with opened as stream, _explaining_long_rows(block):
            reader = pyarrow.csv.open_csv(
                stream,
                pyarrow.csv.ReadOptions(
                    use_threads=False, block_size=block, column_names=names, encoding=self.form.encoding
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=self.delimiter,
                    newlines_in_values=True,
                    ignore_empty_lines=False,
                    invalid_row_handler=set_aside,
                ),
                pyarrow.csv.ConvertOptions(
                    column_types=dict.fromkeys(names, pa.string()), check_utf8=not self.form.is_ascii
                ),
            )
            done = 0
            for batch in reader:
                columns = self._restore(batch.columns, ragged, done)
                yield self._checked([column[max(self.skipped - done, 0) :] for column in columns])
                done += len(columns[0])
        if ragged:
            columns = self._restore(text_columns([], self.width), ragged, done)
            yield self._checked([column[max(self.skipped - done, 0) :] for column in columns])

    def batches_by_line(self) -> Iterator[Columns]:
        """Slower, for quoting that Arrow cannot read."""
        reader = csv.reader(_lines(self.path, self.form), delimiter=self.delimiter, skipinitialspace=True)
        rows = (
            self._fitted(cells, number) for number, cells in islice(enumerate(reader, 1), self.skipped, None)
        )
        while batch := list(islice(rows, batch_rows(self.width) // 4)):
            yield self._checked(text_columns(batch, self.width))

    def _restore(self, columns: Columns, ragged: dict[int, str], done: int) -> Columns:
        """Puts the rows that Arrow set aside back in their places."""
        count, places = len(columns[0]), []
        rows: list[list[str]] = []
        for number in sorted(ragged):
            if number - 1 > done + count + len(rows):
                break
            places.append(number - 1 - done - len(rows))
            cells = next(csv.reader([ragged.pop(number)], delimiter=self.delimiter), [])
            rows.append(self._fitted(cells if number > self.skipped else [], number))
        if not rows:
            return columns
        order = np.insert(np.arange(count), places, count + np.arange(len(rows)))
        restored = text_columns(rows, self.width)
        return [pa.concat_arrays(pair).take(order) for pair in zip(columns, restored, strict=True)]

    def _fitted(self, cells: list[str], number: int) -> list[str]:
        for place, cell in enumerate(cells):
            if "\n" in cell or "\r" in cell:
                self._check_quote(cell, place)
        if any(cell.strip() for cell in cells[self.width :]):
            raise SegmentryError(
                f"Line {number:,} has {len(cells)} cells, but the header has {self.width}. "
                f"Put quotes around any cell that holds {self.delimiter!r}, or set read.delimiter."
            )
        note = "Some lines have fewer cells than the header; their last columns were read as blank."
        if 1 < len(cells) < self.width and note not in self.source.notes:
            self.source.notes.append(note)
        return (cells + [""] * self.width)[: self.width]

    def _checked(self, columns: Columns) -> Columns:
        """A quote that is not closed would silently swallow the rows below it."""
        for place, column in enumerate(columns):
            text = bytes_of(column)
            if len(text) and text.min() <= ord("\r"):
                broken = column.filter(pc.match_substring_regex(column, r"[\r\n]"))
                longest = pc.array_sort_indices(pc.binary_length(broken), order="descending")[:CHECKED_CELLS]
                for cell in broken.take(longest).to_pylist():
                    self._check_quote(cell, place)
        return columns

    def _check_quote(self, cell: str, place: int) -> None:
        """Stops where the lines of a cell are the rest of its own row, and then rows like the table's."""
        first, *later = re.split(r"[\r\n]+", cell.rstrip(), maxsplit=HEAD_ROWS)[:HEAD_ROWS]
        if self.width == 1 or not later or first.count(self.delimiter) < self.width - 1 - place:
            return
        rows = [[part.strip() for part in line.split(self.delimiter)] for line in later]
        # A second stray quote ends the cell part of the way through its line.
        whole = [row for row in rows[:-1] if len(row) == self.width] + rows[-1:] * (len(rows[-1]) > place)
        votes = [sum(self.likeness.by_form(row)) for row in whole]
        alike = sum(
            vote > 0 or (vote == 0 and len(row) == self.width and (len(whole) > 1 or place == 0))
            for vote, row in zip(votes, whole, strict=True)
        )
        if alike > len(rows) / 2:
            lines = enumerate(_lines(self.path, self.form), 1)
            number = next((number for number, line in lines if f'"{first}' in line), self.skipped + 1)
            raise SegmentryError(
                f"Line {number:,} has a quotation mark that is never closed, so the rows below it would be "
                "read as one cell. Remove the mark, or close it."
            )
