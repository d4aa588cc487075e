"""The rows of the table itself, without empty ones, repeated headers, stray cells or footnotes."""

import re
from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from segmentry.common.arrays import Array
from segmentry.common.errors import SegmentryError
from segmentry.common.names import name_key
from segmentry.common.wording import counted
from segmentry.ingest.header import Header
from segmentry.ingest.likeness import Row, padded
from segmentry.ingest.source import Columns, Source
from segmentry.ingest.text_bytes import byte_set, edge_in

FOOTER_ROWS = 20
STRAY_CELLS = "Stray cells outside the table were skipped."
_FOOTNOTE = re.compile(
    r"\W*(source|notes?|generated|exported|printed|report|end of|page|\d+ (rows?|records))\b|[*#©`]|\W+$"
    r"|total\b.*\d (rows?|records)"
)


def table_rows(batches: Iterable[Columns], header: Header, source: Source) -> Iterator[Columns]:
    """Takes trimmed cells. Holds each batch back until the next, since the last may end in footnotes."""
    exports = _JoinedExports(header, source)
    inside = [place for place, name in enumerate(header.names) if name or _is_used(header, place)]
    held: Columns | None = None
    apart, empty_before = np.zeros(0, bool), False  # whether each held row comes after an empty one
    for batch in batches:
        columns = exports.aligned(batch)
        own = [columns[place] for place in inside] or columns
        kept = (
            _filled_counts(own) > 0 if all(column.null_count for column in own) else np.ones(len(own[0]), bool)
        )
        after_empty = np.append(empty_before, ~kept)
        empty_before = bool(after_empty[-1])
        if not kept.all():
            if _filled_counts(columns)[~kept].any():
                source.notes.append(STRAY_CELLS)
            columns = [column.filter(kept) for column in columns]
        if held and len(columns[0]) <= FOOTER_ROWS:
            held = [pa.concat_arrays(pair) for pair in zip(held, columns, strict=True)]
            apart = np.append(apart, after_empty[:-1][kept])
            continue
        if held:
            yield held
        held, apart = columns, after_empty[:-1][kept]
    if held:
        rows = _before_second_table(held, apart, header)
        if rows < len(held[0]):
            source.warnings.append(
                f"A second table of {counted(len(held[0]) - rows, 'line')}, below the first, was skipped. "
                "If its rows belong to the first, delete its header."
            )
        end = _end_of_table([column[:rows] for column in held], apart[:rows])
        if end < rows:
            source.notes.append("The footnotes below the table were skipped.")
        yield [column[:end] for column in held]


def _is_used(header: Header, place: int) -> bool:
    """One cell does not make a column."""
    columns = header.likeness.columns
    return place < len(columns) and columns[place].levels.total() > 1


def _filled_counts(columns: Columns) -> Array:
    return np.asarray(np.count_nonzero([column.is_valid().to_numpy(False) for column in columns], axis=0))


def _before_second_table(columns: Columns, apart: Array, header: Header) -> int:
    """A summary starts after an empty row, with names where the table has figures, and other labels."""
    start = max(len(apart) - FOOTER_ROWS, 1)
    if apart[:start].sum() > start / FOOTER_ROWS:  # empty rows are usual in this table
        return len(apart)
    for place in start + np.flatnonzero(apart[start:-1]):
        names, below = ([column[at].as_py() or "" for column in columns] for at in (place, place + 1))
        votes, votes_below = header.likeness.by_form(names), header.likeness.by_form(below)
        unlike = {cell for cell, vote in zip(names, votes, strict=False) if vote < 0}
        if len(unlike) > 1 and 1 not in votes and votes_below[header.likeness.used[0]] < 1:
            return int(place)
    return len(apart)


def _end_of_table(columns: Columns, apart: Array) -> int:
    """A footnote is a lone cell that begins as footnotes do, or that empty rows set apart from the table."""
    counts = _filled_counts(columns)
    end = len(counts)
    if not end or np.median(counts) <= 1:
        return end
    single_spaced = apart.mean() < 0.5
    for place in range(len(counts) - 1, max(len(counts) - FOOTER_ROWS, 0), -1):
        if counts[place] > 1:
            break
        cell = name_key(next(column[place] for column in columns if column[place].is_valid))
        if (apart[place] and (single_spaced or " " in cell)) or (_FOOTNOTE.match(cell) and end == place + 1):
            end = place
    return end


class _JoinedExports:
    """Drops a header that comes again, and moves the columns below it to the places of their names."""

    def __init__(self, header: Header, source: Source) -> None:
        self.header, self.source = header, source
        self.rows = [[name_key(cell) for cell in padded(row, len(header.names))] for row in header.rows]
        self.order: list[int | None] = list(range(len(header.names)))  # where the file now has each column
        # A tick box holds its own name, so only the names of other columns show a header.
        ticks = {
            cell for column in header.likeness.columns for cell, count in column.levels.items() if count > 1
        }
        self.telling = {name_key(cell) for row in header.rows for cell in row if cell and cell not in ticks}
        cells = {cell for row in header.rows for cell in row if name_key(cell) in self.telling}
        forms = (str, str.lower, str.upper, str.title, '"{}"'.format)  # quotes stay on after a byte order mark
        self.spellings = pa.array([form(cell) for cell in cells for form in forms], pa.string())
        self.endings = byte_set(bytes(cell.encode()[-1] for cell in self.spellings.to_pylist() if cell))

    def aligned(self, columns: Columns) -> Columns:
        # Every header row has a cell among the first few columns.
        first = (self.header.likeness.used or [0])[0]
        found = [
            pc.is_in(column, self.spellings).to_numpy(False)
            for column in columns[first : first + 3]
            if edge_in(column, self.endings, last=True).any()
        ]
        pieces, start = [], 0
        for place in np.flatnonzero(np.any(found, axis=0)) if found else []:
            row = [name_key(column[place].as_py() or "").strip('"') for column in columns]
            if order := self._order_below(row):
                pieces.append(self._moved([column[start:place] for column in columns]))
                self.order, start = order, int(place) + 1
        pieces.append(self._moved([column[start:] for column in columns]))
        return [pa.concat_arrays(parts) for parts in zip(*pieces, strict=True)] if start else pieces[0]

    def _moved(self, columns: Columns) -> Columns:
        return [pa.nulls(len(columns[0]), pa.string()) if at is None else columns[at] for at in self.order]

    def _order_below(self, row: Row) -> list[int | None] | None:
        """None for a row of data."""
        names = self.rows[0]
        if row == names:
            return list(range(len(names)))
        by_first_row = list(map(name_key, self.header.names)) == names
        if any(row == lower or (by_first_row and sorted(row) == sorted(lower)) for lower in self.rows[1:]):
            return self.order
        cells = [cell for cell in row if cell]
        known = [cell for cell in cells if cell in names]
        if len(set(known)) < 2 or len(known) <= len(cells) / 2 or sum(self.header.likeness.by_form(row)) > 0:
            return None
        if not (self.header.likeness.has_forms and -1 in self.header.likeness.by_form(row)) and known != cells:
            return None
        if known != cells or len(set(cells)) < len(cells) or not by_first_row:
            raise SegmentryError(
                "A second header, part of the way down, names other columns than the first. "
                "Give the joined exports the same columns."
            )
        self.source.notes.append(
            "The file joins exports whose columns differ in order; they were matched by name."
        )
        self.source.warnings.extend(
            f"One of the file's joined exports lacks the column '{given}', which is blank in its rows."
            for given, name in zip(self.header.names, names, strict=True)
            if name and name not in row
        )
        unnamed = (place for place, cell in enumerate(row) if not cell)
        return [
            row.index(name) if name and name in row else None if name else next(unnamed, None) for name in names
        ]
