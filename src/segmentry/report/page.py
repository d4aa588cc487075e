"""An executed notebook as one page: its prose and its outputs, with no code, script or request."""

import base64
import re
from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import Any, NamedTuple

from markupsafe import Markup

from segmentry.report.foreign import cleaned_html, markdown_html
from segmentry.report.markup import FOLD, NOTEBOOK_ONLY, OURS, SCOPE, macro, render, stylesheet

CONTENTS = "<!--contents-->"
PIXELS = 110  # to an inch of a figure, at most
LEAST_POINTS = 8.1  # of printed text: 8, and a little for rounding
_FONT_SIZE = re.compile(r'<text style="[^"]*?font(?:-size)?:[^";]*?([\d.]+)px')
_IMAGES = ["image/svg+xml", "image/png", "image/jpeg", "image/gif"]
_ANSI = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")


class Piece(NamedTuple):
    html: str
    half: bool = False  # it may stand beside another of its cell
    fold: str = ""  # the words that unfold it


def notebook_page(notebook: Any, title: str) -> str:
    blocks = [block for place, cell in enumerate(notebook.cells) for block in _blocks(cell, place)]
    body = ""
    for fold, run in groupby(blocks, lambda block: block.fold):
        html = "".join(block.html for block in run)
        body += str(macro("fold", fold, Markup(html))) if fold else html
    headings: dict[str, str] = {}

    def anchored(heading: re.Match[str]) -> str:
        words = Markup(heading[1]).striptags()
        anchor = re.sub(r"\W+", "-", words.lower())
        anchor += f"-{len(headings)}" * (anchor in headings)
        headings[anchor] = words
        return f'<h2 id="{anchor}">{heading[1]}</h2>'

    body = re.sub(r"<h2>(.+?)</h2>", anchored, body).replace(CONTENTS, render("contents", headings=headings))
    return render("page", title=title, body=stylesheet() + Markup(body))


def _blocks(cell: Any, place: int) -> Iterator[Piece]:
    for (half, fold), run in groupby(_pieces(cell, place), lambda piece: (piece.half, piece.fold)):
        html = "\n".join(piece.html for piece in run)
        yield Piece(f'<div class="pair">{html}</div>\n' if half else f"{html}\n", fold=fold)


def _pieces(cell: Any, place: int) -> Iterator[Piece]:
    if cell.cell_type == "markdown":
        yield Piece(markdown_html(cell.source, cell.get("attachments", {})))
    outputs = cell.get("outputs", [])
    draws = any(kind in output.get("data", ()) for output in outputs for kind in _IMAGES)
    for number, output in enumerate(outputs):
        data, ours = output.get("data", {}), output.get("metadata", {}).get(OURS)
        if ours == NOTEBOOK_ONLY:
            continue
        fold = output.get("metadata", {}).get(FOLD, "")
        if ours and ours.get("panels"):
            yield _chart(data["image/svg+xml"], ours, f"figure-{place}-{number}")._replace(fold=fold)
        elif ours and "text/html" in data:
            yield Piece(data["text/html"].removeprefix(SCOPE[0]).removesuffix(SCOPE[1]), ours["half"], fold)
        elif output.get("name") == "stdout":
            yield _text(output.text)
        # After a plot, the cell's value is only whatever matplotlib's last call returned.
        elif piece := _added(data, output.get("metadata", {}), not (draws and "execution_count" in output)):
            yield piece._replace(fold=fold)


def _added(data: Mapping[str, str], metadata: Mapping[str, Any], with_text: bool) -> Piece | None:
    """The output of a cell that a user added, in its richest form that needs no script."""
    if kind := next((kind for kind in _IMAGES if kind in data), None):
        hints = metadata.get(kind, {})
        alt = hints.get("alt", "A figure that was added to the report's notebook.")
        return Piece(macro("added_image", _source(kind, data[kind]), alt, hints.get("width")))
    if "text/html" in data:
        return Piece(macro("scrolling", Markup(cleaned_html(data["text/html"])), "added"))
    if "text/markdown" in data:
        return Piece(markdown_html(data["text/markdown"], {}))
    return _text(data["text/plain"]) if with_text and "text/plain" in data else None


def _text(text: str) -> Piece:
    return Piece(Markup("<pre>{}</pre>").format(_ANSI.sub("", text)))


def _source(kind: str, image: str) -> str:
    """As an image, an SVG runs no script and loads nothing."""
    encoded = base64.b64encode(image.encode()).decode() if kind == "image/svg+xml" else "".join(image.split())
    return f"data:{kind};base64,{encoded}"


def _chart(svg: str, chart: Mapping[str, Any], name: str) -> Piece:
    """Each panel is cut out of the figure, and gets its title as text that can wrap."""
    width, height = (72 * inches for inches in chart["inches"])  # matplotlib's SVG is in points
    # In print, a figure shrinks only as far as its smallest text allows.
    scale = LEAST_POINTS / min(map(float, _FONT_SIZE.findall(svg)), default=LEAST_POINTS)
    panels = []
    for panel in chart["panels"]:
        box = [round(share * size, 2) for share, size in zip(panel["box"], [width, height] * 2, strict=True)]
        size = [round(PIXELS * side / 72) for side in box[2:]]
        panels.append(
            {**panel, "view": " ".join(map(str, box)), "size": size, "printed": round(scale * box[2])}
        )
    if chart["arrangement"] in ("half", "wide"):
        [panel] = panels
        frame = 'width="{}" height="{}" viewBox="{}"'.format(*panel["size"], panel["view"])
        cut = re.sub(r'width="[^"]*" height="[^"]*" viewBox="[^"]*"', frame, svg, count=1)
        html = macro(
            "picture",
            {**panel, "title": chart["heading"] or panel["title"]},
            _source("image/svg+xml", cut),
            chart["arrangement"],
        )
        return Piece(html, chart["arrangement"] == "half")
    source = _source("image/svg+xml", svg)
    return Piece(render("panels", chart=chart, panels=panels, name=name, source=source, size=(width, height)))
