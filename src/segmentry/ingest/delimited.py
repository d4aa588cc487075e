"""CSV and its relatives."""

import codecs
import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from clevercsv import Detector

from segmentry.common.errors import SegmentryError
from segmentry.config.study import ReadSettings
from segmentry.ingest.formats import open_bytes
from segmentry.ingest.layout import HEAD_ROWS, find_header
from segmentry.ingest.source import Columns, Source, check_width, text_columns

BLOCK_BYTES = 16 << 20
SNIFFED_CHARACTERS = 20_000
DELIMITERS = ",;\t|"
# Left to choose among all code pages, a detector misreads a file with a few accents.
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "cp1251", "cp932", "gb18030"]


def find_encoding(path: Path, read: ReadSettings) -> str:
    if read.encoding:
        return read.encoding
    with open_bytes(path) as stream:
        blocks = iter(lambda: stream.read(1 << 16) + stream.readline(1 << 16), b"")
        telling = next((block for block in blocks if not block.isascii() or b"\0" in block), b"")
    found = chardet.detect(telling, include_encodings=ENCODINGS, no_match_encoding="cp1252")["encoding"]
    return codecs.lookup(found if telling and found else "utf-8").name


def open_delimited(path: Path, read: ReadSettings) -> Source:
    encoding = find_encoding(path, read)
    with io.TextIOWrapper(open_bytes(path), encoding, newline="") as stream:
        lines = list(islice(iter(lambda: stream.readline(BLOCK_BYTES), ""), HEAD_ROWS + (read.header_row or 0)))
    if any("\0" in line for line in lines):
        raise SegmentryError("The file is not text. If it is a workbook or an archive, give it that extension.")
    declared = re.fullmatch(r'"?sep=(.)"?[,;\t]*\s*', lines[0], re.IGNORECASE) if lines else None
    if declared:
        lines[0] = "\n"
    delimiter = read.delimiter or (declared[1] if declared else _sniff(lines))
    csv.field_size_limit(BLOCK_BYTES)
    head = list(csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != " "))
    check_width(max(map(len, head), default=0))
    header = find_header(head, read.header_row)
    # Arrow takes a quote that follows a space for part of the cell.
    padded = any(f'{delimiter} "' in line for line in lines)
    source = Source(header.names, list, laid_out=True, semicolons=delimiter == ";", notes=header.notes)
    body = _Body(source, delimiter, header.first_row)
    source.batches = lambda: (body.padded_batches if padded else body.batches)(path, encoding)
    return source


def _sniff(lines: list[str]) -> str:
    sample = "".join(line.rstrip("\r\n") + "\n" for line in lines if line.strip())
    sample = sample[: sample.find("\n", SNIFFED_CHARACTERS) + 1 or None]
    dialect = Detector().detect(sample, delimiters=list(DELIMITERS), method="consistency") if sample else None
    return (dialect and dialect.delimiter) or max(DELIMITERS, key=sample.count)


class _Body:
    """The records below the header, each with as many cells as it has."""

    def __init__(self, source: Source, delimiter: str, skipped: int) -> None:
        self.source, self.delimiter, self.skipped = source, delimiter, skipped
        self.width = len(source.names)

    def batches(self, path: Path, encoding: str) -> Iterator[Columns]:
        ragged: dict[int, str] = {}

        def set_aside(row: pyarrow.csv.InvalidRow) -> str:
            ragged[row.number] = row.text
            return "skip"

        names = [str(place) for place in range(self.width)]
        with open_bytes(path) as stream:
            reader = pyarrow.csv.open_csv(
                stream,
                pyarrow.csv.ReadOptions(
                    use_threads=False, block_size=BLOCK_BYTES, column_names=names, encoding=encoding
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=self.delimiter,
                    newlines_in_values=True,
                    ignore_empty_lines=False,
                    invalid_row_handler=set_aside,
                ),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
            )
            done = 0
            for batch in reader:
                columns = self._restore(batch.columns, ragged, done)
                yield self._checked([column[max(self.skipped - done, 0) :] for column in columns])
                done += len(columns[0])
        if ragged:
            columns = self._restore(text_columns([], self.width), ragged, done)
            yield self._checked([column[max(self.skipped - done, 0) :] for column in columns])

    def padded_batches(self, path: Path, encoding: str) -> Iterator[Columns]:
        with io.TextIOWrapper(open_bytes(path), encoding, newline="") as stream:
            records = enumerate(csv.reader(stream, delimiter=self.delimiter, skipinitialspace=True), 1)
            rows = (self._fitted(cells, number) for number, cells in islice(records, self.skipped, None))
            while batch := list(islice(rows, 50_000)):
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
        """A quote that is never closed would silently swallow the rows below it."""
        mark = re.escape(self.delimiter)
        whole_row = rf"[\r\n]([^\r\n{mark}]*{mark}){{{min(max(self.width - 1, 2), 100)}}}"
        for name, column in zip(self.source.names, columns, strict=True):
            text = column.buffers()[2]
            if (
                text
                and b"\n" in text.to_pybytes()
                and pc.any(pc.match_substring_regex(column, whole_row)).as_py()
            ):
                raise SegmentryError(
                    f"A quotation mark in column '{name}' is never closed, so whole rows were read as one cell."
                )
        return columns
