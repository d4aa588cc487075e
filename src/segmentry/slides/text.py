"""Text that fits its box. Lengths are in points."""

import math
import re
import unicodedata
from collections.abc import Sequence
from typing import Any, NamedTuple

from markupsafe import Markup
from pptx.dml.color import RGBColor
from pptx.util import Pt

from segmentry.common.wording import capital, ellipsised
from segmentry.profile.portraits import SegmentProfile
from segmentry.report.change_words import Mark
from segmentry.report.palette import INK

SMALLEST = 11  # that can be read on a projector
LINE = 1.22  # Calibri's line, in ems
LETTER = 0.5  # ems: a little over Calibri's average, since lines break between words
AFTER = 0.5  # ems between paragraphs
BULLET_INDENT = 16
AXIS_LETTERS = 70  # two lines beside a bar
_NOT_IN_XML = re.compile(r"[\x00-\x1f\ud800-\udfff\ufffe\uffff]+")


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    @property
    def lengths(self) -> list[Pt]:
        return [Pt(length) for length in self]

    def beside(self, share: float, gap: float = 28) -> tuple["Box", "Box"]:
        first = self._replace(width=share * (self.width - gap))
        return first, self._replace(left=self.left + first.width + gap, width=self.width - first.width - gap)

    def stacked(self, height: float, gap: float = 8) -> tuple["Box", "Box"]:
        below = self._replace(top=self.top + height + gap, height=self.height - height - gap)
        return self._replace(height=height), below


class Paragraph(NamedTuple):
    text: str
    scale: float = 1  # of its box's size of type
    bold: bool = False
    colour: str = INK
    bullet: bool = False


def plain(text: str) -> str:
    """The words of the report's HTML, or the user's own text, on one line."""
    return _NOT_IN_XML.sub(" ", text.striptags() if isinstance(text, Markup) else text).strip()


def capitalised(text: str) -> str:
    return capital(plain(text))


def titled(segment: Mark | SegmentProfile) -> str:
    return f"{segment.id}. {segment.name}" if segment.id else segment.name


def short_title(segment: Mark | SegmentProfile) -> str:
    return clipped(titled(segment), AXIS_LETTERS)


def clipped(text: str, letters: int) -> str:
    """To the width of so many Latin letters."""
    return ellipsised(text, int(letters * LETTER * len(text) / (_ems(text) or 1)))


def _ems(text: str) -> float:
    return sum(1 if unicodedata.east_asian_width(letter) in "WF" else LETTER for letter in text)


def rgb(colour: str) -> Any:
    digits = colour[1:] if len(colour) > 4 else "".join(2 * digit for digit in colour[1:])
    return RGBColor.from_string(digits)  # type: ignore[no-untyped-call]


def lines_of(text: str, size: float, width: float) -> int:
    """An estimate, since the reader's program sets the type."""
    return max(1, math.ceil(_ems(plain(text)) * size / width))


def height_of(paragraphs: Sequence[Paragraph], size: float, width: float) -> float:
    def height(one: Paragraph) -> float:
        own = _size_of(one, size)
        return own * LINE * lines_of(one.text, own, width - BULLET_INDENT * one.bullet) + AFTER * size

    return sum(map(height, paragraphs)) - AFTER * size


def fitting_size(paragraphs: Sequence[Paragraph], box: Box, largest: int) -> int:
    fits = (s for s in range(largest, SMALLEST, -1) if height_of(paragraphs, s, box.width) <= box.height)
    return next(fits, SMALLEST)


def fitting_count(paragraphs: Sequence[Paragraph], box: Box, size: int = SMALLEST) -> int:
    """How many of them the box has room for; one at least."""
    counts = range(len(paragraphs), 1, -1)
    return next((n for n in counts if height_of(paragraphs[:n], size, box.width) <= box.height), 1)


def write(frame: Any, paragraphs: Sequence[Paragraph], size: float) -> None:
    frame.word_wrap = True
    for place, one in enumerate(paragraphs):
        written = frame.add_paragraph() if place else frame.paragraphs[0]
        written.space_before = Pt(AFTER * size * bool(place))
        written.font.size = Pt(_size_of(one, size))  # which an empty cell of a table goes by
        run = written.add_run()
        run.text = plain(one.text)
        run.font.size, run.font.bold, run.font.color.rgb = Pt(_size_of(one, size)), one.bold, rgb(one.colour)
        if one.bullet:
            properties = written._p.get_or_add_pPr()
            properties.attrib.update({"marL": str(Pt(BULLET_INDENT)), "indent": str(-Pt(BULLET_INDENT))})
            bullet = properties.makeelement(properties.tag.replace("pPr", "buChar"), {"char": "•"})
            properties.insert_element_before(bullet, "a:defRPr")


def add_text(slide: Any, box: Box, paragraphs: Sequence[Paragraph], largest: int = 20) -> None:
    if paragraphs := [one for one in paragraphs if one.text]:
        frame = slide.shapes.add_textbox(*box.lengths).text_frame
        frame.margin_left = frame.margin_right = frame.margin_top = frame.margin_bottom = 0
        write(frame, _cut_to_fit(paragraphs, box), fitting_size(paragraphs, box, largest))


def _cut_to_fit(paragraphs: list[Paragraph], box: Box) -> list[Paragraph]:
    """Where even the smallest type would overflow, the longest paragraphs lose their middles."""
    cut, letters = paragraphs, max(len(one.text) for one in paragraphs)
    while height_of(cut, SMALLEST, box.width) > box.height and letters > AXIS_LETTERS:
        letters = letters * 9 // 10
        cut = [one._replace(text=ellipsised(plain(one.text), letters)) for one in paragraphs]
    return cut


def _size_of(paragraph: Paragraph, size: float) -> int:
    return max(SMALLEST, round(size * paragraph.scale))
