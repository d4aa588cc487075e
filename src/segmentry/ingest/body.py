"""The rows of the table itself, without empty ones, repeated headers, totals or footnotes."""

import re
from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from segmentry.common.arrays import Array
from segmentry.common.names import name_key
from segmentry.ingest.source import Columns

FOOTER_ROWS = 20
_TOTAL = re.compile(
    r"((grand|overall) )?(totals?|totales?|totaal|sum|summe|somme|suma|gesamt\w*|average|итого|合計|合计|总计)"
    r"( general| général| geral)?\W*(\(.*\))?"
)
_FOOTNOTE = re.compile(
    r"\W*(source|notes?|generated|exported|printed|report|end of|page|\d+ (rows?|records))\b|[*#©`]"
)
_SUBTOTALS = pa.array(
    [
        form(label)
        for label in ("subtotal", "sub-total", "sub total")
        for form in (str, str.upper, str.title, str.capitalize)
    ]
)


def table_rows(batches: Iterable[Columns], names: list[str], notes: list[str]) -> Iterator[Columns]:
    """Trimmed cells without empty rows, repeated headers, or what stands below the table."""
    held: Columns | None = None
    for columns in batches:
        if held is None and len(columns[0]) > 1 and _is_total(columns, 0):
            notes.append("The row of totals below the header was skipped.")
            columns = [column[1:] for column in columns]
        if held and len(columns[0]) <= 2 * FOOTER_ROWS:
            held = [pa.concat_arrays(pair) for pair in zip(held, columns, strict=True)]
            continue
        if held:
            yield _without(held, _filled_counts(held) == 0, names, notes)
        held = columns
    if held:
        counts = _filled_counts(held)
        end = _end_of_table(held, counts)
        if counts[end:].any():
            notes.append("The totals or footnotes below the table were skipped.")
        yield _without([column[:end] for column in held], counts[:end] == 0, names, notes)


def _filled_counts(columns: Columns) -> Array:
    return np.asarray(np.count_nonzero([column.is_valid().to_numpy(False) for column in columns], axis=0))


def _without(columns: Columns, empty: Array, names: list[str], notes: list[str]) -> Columns:
    named = [(name, column) for name, column in zip(names, columns, strict=True) if name][:3]
    echoes = [pc.equal(column, name).fill_null(False).to_numpy(False) for name, column in named]
    unwanted = empty | np.all(echoes, axis=0) if echoes else empty
    for column in columns[:2]:
        if (subtotals := pc.is_in(column, _SUBTOTALS).to_numpy(False)).any():
            notes.append("Rows of subtotals were skipped.")
            unwanted = unwanted | subtotals
    return [column.filter(~unwanted) for column in columns] if unwanted.any() else columns


def _is_total(columns: Columns, place: int) -> bool:
    """By its first cell, unless other rows have the same: "Average" can be a level too."""
    first = next((column for column in columns if column[place].is_valid), None)
    if first is None or not _TOTAL.fullmatch(name_key(first[place])):
        return False
    return bool(pc.sum(pc.equal(first, first[place])).as_py() == 1)


def _end_of_table(columns: Columns, counts: Array) -> int:
    end = len(counts)
    for place in np.flatnonzero(counts)[::-1][:FOOTER_ROWS]:
        first = name_key(next(column[place] for column in columns if column[place].is_valid))
        remark = counts[place] == 1 < np.median(counts) and (
            _FOOTNOTE.match(first) or (" " in first and not counts[max(place - 3, 0) : place].all())
        )
        if not (remark or _is_total(columns, place)):
            break
        end = int(place)
    return end
