"""Native tables, from the lines that the report's tables are made of."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.util import Pt

from segmentry.report.palette import INK, MUTED, heat, text_on
from segmentry.report.tables.look import Line
from segmentry.slides.text import LINE, SMALLEST, Box, Paragraph, capitalised, lines_of, rgb, write

_PLAIN_STYLE = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"  # Office's "No Style, No Grid"
_PADDING = 4
_MOST_AIR = 16  # added to each row of a short table


class Heading(NamedTuple):
    text: str
    colour: str = "#eef0f3"
    wide: bool = False


class Grid(NamedTuple):
    headings: Sequence[Heading]  # the first stands over the lines' own
    lines: Sequence[Line]
    first_share: float  # of the width

    def _widths(self, box: Box) -> list[float]:
        parts = [1.7 if heading.wide else 1 for heading in self.headings[1:]]
        rest = box.width * (1 - self.first_share)
        return [box.width * self.first_share, *(rest * part / sum(parts) for part in parts)]

    def _texts(self) -> Iterator[list[str]]:
        yield [heading.text for heading in self.headings]
        yield from ([line.heading, *(cell.text for cell in line.cells)] for line in self.lines)

    def _heights(self, box: Box, size: int) -> list[float]:
        # A narrow cell wastes more of each line.
        rooms = [0.9 * (width - 2 * _PADDING) for width in self._widths(box)]
        return [
            2 * _PADDING
            + size * LINE * max(lines_of(text, size, room) for text, room in zip(row, rooms, strict=True))
            for row in self._texts()
        ]

    def fitted(self, box: Box, size: int = SMALLEST) -> "Grid":
        """Without the last lines, where there is no room for them."""
        heights = self._heights(box, size)
        kept = sum(sum(heights[: count + 2]) <= box.height for count in range(len(self.lines)))
        return self._replace(lines=self.lines[: max(kept, 1)])

    def add_to(self, slide: Any, box: Box, largest: int = 16, head: float = 0) -> None:
        """With the height of a `head`, the lines share the rest equally, to lie level with a chart's bars."""
        size = next(
            (s for s in range(largest, SMALLEST, -1) if sum(self._heights(box, s)) <= box.height), SMALLEST
        )
        table = slide.shapes.add_table(len(self.lines) + 1, len(self.headings), *box.lengths).table
        table.horz_banding = False
        table._tbl.tblPr[0].text = _PLAIN_STYLE
        for column, width in zip(table.columns, self._widths(box), strict=True):
            column.width = Pt(width)
        heights = self._heights(box, size)
        air = min(_MOST_AIR, max(0, box.height - sum(heights)) / len(heights))
        heights = [height + air for height in heights]
        if head:
            heights = [head, *[(box.height - head) / len(self.lines)] * len(self.lines)]
        for row, height in zip(table.rows, heights, strict=True):
            row.height = Pt(height)
        top, *rows = (list(row.cells) for row in table.rows)
        for cell, heading in zip(top, self.headings, strict=True):
            text = Paragraph(heading.text, bold=True, colour=text_on(heading.colour))
            _fill(cell, text, size, heading.colour, centred=cell is not top[0])
        for (first, *cells), line in zip(rows, self.lines, strict=True):
            bold = "total" in line.style
            _fill(first, Paragraph(capitalised(line.heading), bold=bold), size, None, centred=False)
            for cell, shown in zip(cells, line.cells, strict=True):
                text = Paragraph(shown.text, bold=bold, colour=MUTED if "quiet" in shown.style else INK)
                _fill(cell, text, size, heat(shown.shade) if shown.shade else None, centred=True)


def _fill(cell: Any, text: Paragraph, size: int, background: str | None, centred: bool) -> None:
    cell.margin_left = cell.margin_right = cell.margin_top = cell.margin_bottom = Pt(_PADDING)
    cell.vertical_anchor = MSO_ANCHOR.MIDDLE
    write(cell.text_frame, [text], size)
    if centred:
        cell.text_frame.paragraphs[0].alignment = PP_ALIGN.CENTER
    if background:
        cell.fill.solid()
        cell.fill.fore_color.rgb = rgb(background)
