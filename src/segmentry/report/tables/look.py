"""DataFrames of plain values that carry how the page should write them."""

import math
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd

from segmentry.common import wording
from segmentry.report.markup import render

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
    return Look(**{key: value for key, value in frame.attrs.get(LOOK, {}).items() if key in Look._fields})


def table_html(frame: pd.DataFrame) -> str:
    """Of any frame. A cell keeps its look while it keeps its value, so an altered frame shows what it holds."""
    stored = frame.attrs.get(LOOK, {})
    lines = []
    for key, values in zip(frame.index, frame.to_numpy(object), strict=True):
        heading, style, known = stored.get("lines", {}).get(str(key), (_plain(key), "", {}))
        cells = [_kept(known.get(str(name)), value) for name, value in zip(frame.columns, values, strict=True)]
        lines.append(Line(heading, cells, style))
    headings = [stored.get("columns", {}).get(str(name), _plain(name)) for name in frame.columns]
    return render("table", look=look_of(frame), headings=headings, lines=lines)


def _kept(stored: Sequence[Any] | None, value: Any) -> Cell:
    blank = pd.isna(value) is True
    if stored and (pd.isna(stored[0]) if blank else stored[0] == value):
        return Cell(*stored)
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
    known = value is not None and math.isfinite(value)
    return Cell(value, f"{value:,.{digits}f}".replace("-", "−") if known else "–", style=style)


def share(value: float | None, style: str = "") -> Cell:
    return Cell(value, "–" if value is None or math.isnan(value) else wording.percent(value), style=style)
