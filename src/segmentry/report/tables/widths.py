"""The room that a table needs. Paper does not scroll, so a wide one is printed in blocks of columns."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from markupsafe import Markup, escape

from segmentry.report.markup import text_width

# In ems of a printed table's text, as the stylesheet sets it, and in the widest of the usual fonts.
SHEET, NAMES = 62, 11  # across an A4 page, and the most of that which the lines' headings insist on
LETTER, BOLD_LETTER, PADDING = 0.64, 0.7, 1
UNWRAPPED = 18  # letters of a line's heading
LONGEST_WORD = 12  # letters; a longer one is broken
_BREAK = re.compile("[ \u2e80-\ud7ff-]")  # Chinese and Japanese wrap anywhere


def column_width(heading: str, unbroken: Iterable[str], wrapping: Iterable[str]) -> float:
    """The least that keeps its figures on one line, and its words whole."""
    words = [word for text in (heading, *wrapping) for line in _lines(text) for word in _BREAK.split(line)]
    word = min(max(map(text_width, words)), LONGEST_WORD)
    figure = max((text_width(line) for text in unbroken for line in _lines(text)), default=0)
    return round(max(BOLD_LETTER * word, LETTER * figure, 2) + PADDING, 1)


def names_width(headings: Iterable[str]) -> float:
    """For the lines' headings, which wrap only where they are long."""
    letters = max((text_width(line) for heading in headings for line in _lines(heading)), default=0)
    return round(LETTER * min(letters, UNWRAPPED) + 2 * PADDING, 1)


def _lines(text: str) -> list[str]:
    html = str(escape(text))
    return [Markup(line).striptags() for line in html.split("<br>")] if "<" in html else [text]


def column_blocks(widths: Sequence[float], names: float) -> list[range]:
    """The fewest runs, of about as many columns each, that all fit."""
    room = SHEET - min(names, NAMES) - PADDING
    for count in range(max(int(sum(widths) / room), 1), len(widths)):
        edges = list(pairwise(-(-len(widths) * part // count) for part in range(count + 1)))
        if all(sum(widths[start:end]) <= room for start, end in edges):
            return [range(*ends) for ends in edges]
    return [range(place, place + 1) for place in range(len(widths))]
