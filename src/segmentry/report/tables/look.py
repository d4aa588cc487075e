"""DataFrames of plain values that carry how the page should write them."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd

from segmentry.common import wording
from segmentry.report.markup import fixed_text, render, share_text
from segmentry.report.tables.widths import column_blocks, column_width, names_width

LOOK = "look"  # the key in a frame's attrs


class Cell(NamedTuple):
    value: Any
    text: str  # escaped on the page, unless it is Markup
    shade: float | None = None  # from -1, far below the average, to 1
    style: str = ""  # classes of the stylesheet


class Line(NamedTuple):
    heading: str
    cells: Sequence[Cell]
    style: str = ""


class Look(NamedTuple):
    title: str = ""  # states the finding
    note: str = ""
    corner: str = ""  # above the lines' headings
    style: str = ""
    half: bool = False  # it may stand beside another table or a figure
    folded: str = ""  # the words that unfold it
    unfolded: bool = False
    key: str = ""  # between the title and the table


def table(lines: Mapping[Any, Line], columns: Mapping[Any, str] | Sequence[str], look: Look) -> pd.DataFrame:
    """The keys of `lines` and `columns` label the frame. The page has the headings in their place."""
    headings = dict(columns) if isinstance(columns, Mapping) else {name.lower(): name for name in columns}
    values = [[cell.value for cell in line.cells] for line in lines.values()]
    frame = pd.DataFrame(values, index=list(lines), columns=list(headings))
    # Only strings, numbers and containers, so that the frame can still be pickled or saved as Parquet.
    frame.attrs[LOOK] = {
        **look._asdict(),
        "columns": {str(key): heading for key, heading in headings.items()},
        "lines": {
            str(key): (line.heading, line.style, dict(zip(map(str, headings), line.cells, strict=True)))
            for key, line in lines.items()
        },
    }
    return frame


def look_of(frame: pd.DataFrame) -> Look:
    """pandas hands `attrs` on to whatever is computed from a frame, of which the title would not be true."""
    look = Look(**{key: value for key, value in frame.attrs.get(LOOK, {}).items() if key in Look._fields})
    kept = [_holds(known, value) for _, _, cells in _beside_stored(frame) for known, value in cells]
    return look if 2 * sum(kept) >= len(kept) else Look()


def table_html(frame: pd.DataFrame) -> str:
    """Of any frame. A cell keeps its look while it keeps its value, so an altered frame shows what it holds."""
    lines = [
        Line(heading, [_cell(*pair) for pair in cells], style)
        for heading, style, cells in _beside_stored(frame)
    ]
    stored = frame.attrs.get(LOOK, {}).get("columns", {})
    headings = [stored.get(str(name), _plain(name)) for name in frame.columns]
    widths = [
        column_width(
            heading,
            [cell.text for cell in cells if "text" not in cell.style],
            [cell.text for cell in cells if "text" in cell.style],
        )
        for heading, *cells in zip(headings, *(line.cells for line in lines), strict=True)
    ]
    names = names_width(line.heading for line in lines)
    layout = {"names": names, "widths": widths, "blocks": column_blocks(widths, names)}
    return render("table", look=look_of(frame), headings=headings, lines=lines, **layout)


def _beside_stored(frame: pd.DataFrame) -> Iterator[tuple[str, str, list[tuple[Sequence[Any], Any]]]]:
    """Each line's heading and style, and its values, each after the cell that was stored for its place."""
    lines, names = frame.attrs.get(LOOK, {}).get("lines", {}), list(map(str, frame.columns))
    for key, values in zip(frame.index, frame.to_numpy(object), strict=True):
        heading, style, known = lines.get(str(key), (_plain(key), "", {}))
        yield heading, style, [(known.get(name, ()), value) for name, value in zip(names, values, strict=True)]


def _holds(stored: Sequence[Any], value: Any) -> bool:
    return bool(stored and (pd.isna(stored[0]) if pd.isna(value) is True else stored[0] == value))


def _cell(stored: Sequence[Any], value: Any) -> Cell:
    if _holds(stored, value):
        return Cell(*stored)
    blank = pd.isna(value) is True
    return words(value) if isinstance(value, str) else Cell(value, "–" if blank else _plain(value))


def _plain(value: Hashable) -> str:
    if isinstance(value, tuple):
        return ", ".join(map(_plain, value))
    return wording.number(value) if isinstance(value, float) else str(value)


def words(text: str, style: str = "") -> Cell:
    return Cell(text, text, style=f"text {style}".strip())


def count(value: float | None, shade: float | None = None) -> Cell:
    return Cell(value, wording.number(value), shade)


def fixed(value: float | None, digits: int = 2, style: str = "") -> Cell:
    return Cell(value, fixed_text(value, digits), style=style)


def judged(value: float | None, limits: Sequence[float], digits: int = 2, style: str = "") -> Cell:
    """With more digits where a figure just short of a limit would read as reaching it."""
    while value is not None and digits < 6 and any(value < limit <= round(value, digits) for limit in limits):
        digits += 1
    return fixed(value, digits, style)


def share(value: float | None, style: str = "") -> Cell:
    return Cell(value, share_text(value), style=style)
