"""An empty wide presentation, its slides' frames, and its file."""

import copy
import io
import zipfile
from pathlib import Path
from typing import Any

from pptx import Presentation
from pptx.enum.shapes import MSO_SHAPE, PP_PLACEHOLDER
from pptx.enum.text import PP_ALIGN
from pptx.util import Pt

from segmentry.export.file_time import NO_TIME
from segmentry.report.palette import MUTED
from segmentry.slides.text import SMALLEST, Box, Paragraph, fitting_size, plain, rgb, write

WIDTH, HEIGHT, MARGIN = 960, 540, 44
TITLE = Box(MARGIN, 22, WIDTH - 2 * MARGIN, 70)
BODY = Box(MARGIN, 104, WIDTH - 2 * MARGIN, 398)
FOOT = Box(MARGIN, 508, WIDTH - 2 * MARGIN, 22)
TITLE_SIZE = 28
_TITLE_ONLY = 5  # among the layouts of python-pptx's template


class Deck:
    def __init__(self, title: str, footer: str) -> None:
        self._file, self._footer = Presentation(), plain(footer)
        self._file.slide_width, self._file.slide_height = Pt(WIDTH), Pt(HEIGHT)
        del self._file.element.sldSz.attrib["type"]  # which says 4:3
        self._layout: Any = self._file.slide_layouts[_TITLE_ONLY]
        for layout in [layout for layout in self._file.slide_layouts if layout is not self._layout]:
            self._file.slide_layouts.remove(layout)  # they are laid out for 4:3
        _lay_out(self._file.slide_master)
        for date in self._layout.element.xpath(".//p:sp[.//p:ph/@type='dt']"):  # the master has lost its own
            date.getparent().remove(date)
        about = self._file.core_properties
        about.title, about.author, about.last_modified_by, about.comments = plain(title)[:255], "", "", ""
        about.created = about.modified = NO_TIME

    def slide(self, title: str, band: str | None = None) -> Any:
        """`band` colours its left edge."""
        slide = self._file.slides.add_slide(self._layout)
        heading = [Paragraph(title, bold=True)]
        write(slide.shapes.title.text_frame, heading, fitting_size(heading, TITLE, TITLE_SIZE))
        for shape in self._layout.placeholders:  # python-pptx leaves these two behind
            if shape.placeholder_format.type in (PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.SLIDE_NUMBER):
                element = copy.deepcopy(shape.element)
                element.nvSpPr.cNvPr.id = len(slide.shapes) + 2
                slide.shapes.element.append(element)
                if shape.placeholder_format.type == PP_PLACEHOLDER.FOOTER:
                    frame = slide.shapes[-1].text_frame
                    write(frame, [Paragraph(self._footer, colour=MUTED)], SMALLEST)
                    frame.paragraphs[0].alignment = PP_ALIGN.LEFT
        if band:
            edge = slide.shapes.add_shape(MSO_SHAPE.RECTANGLE, *Box(0, 0, 14, HEIGHT).lengths)
            edge.element.remove(edge.element.xpath("p:style")[0])  # the template's shadow
            edge.fill.solid()
            edge.fill.fore_color.rgb = rgb(band)
            edge.line.fill.background()
        return slide

    def save(self, path: Path) -> None:
        timed = io.BytesIO()
        self._file.save(timed)
        with zipfile.ZipFile(timed) as source, zipfile.ZipFile(path, "w") as target:
            for name in source.namelist():
                entry = zipfile.ZipInfo(name, NO_TIME.timetuple()[:6])
                target.writestr(entry, source.read(name), zipfile.ZIP_DEFLATED)


def _lay_out(master: Any) -> None:
    """In the master, so that a slide which the user adds looks like ours."""
    footer, number = FOOT.beside(0.92)
    boxes = {
        PP_PLACEHOLDER.TITLE: TITLE,
        PP_PLACEHOLDER.BODY: BODY,
        PP_PLACEHOLDER.FOOTER: footer,
        PP_PLACEHOLDER.SLIDE_NUMBER: number,
    }
    for shape in list(master.placeholders):
        if not (box := boxes.get(shape.placeholder_format.type)):
            shape.element.getparent().remove(shape.element)
            continue
        shape.left, shape.top, shape.width, shape.height = box.lengths
        shape.text_frame.margin_left = shape.text_frame.margin_right = 0
        for style in shape.element.xpath(".//a:lvl1pPr"):
            style.set("algn", "l" if box is footer else "r")
            style[0].set("sz", str(100 * SMALLEST))
            style[0].get_or_change_to_solidFill().get_or_change_to_srgbClr().val = MUTED[1:]
    [title] = master.element.xpath("p:txStyles/p:titleStyle/a:lvl1pPr")
    title.set("algn", "l")
    title[-1].attrib.update({"sz": str(100 * TITLE_SIZE), "b": "1"})
