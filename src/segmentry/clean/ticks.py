"""Answers to "tick all that apply": a column for each box, or one cell that lists the ticked options."""

from collections import Counter, defaultdict
from collections.abc import Mapping

import pandas as pd

from segmentry.clean.cells import cell_key
from segmentry.common import vocabulary as names
from segmentry.common.vocabulary import is_term, named, plain, words

SEPARATORS = ";|,、，"
NOTHING_TICKED = "(none)"
MOST_OPTIONS = 30
RARE = 0.01  # of the rows: a box or an option below this may as well be somebody's note
LISTING_SHARE = 0.05  # of the filled cells must list several options
COMMON_SHARE = 0.9  # of the mentions must be of options that are not rare


def find_tick_boxes(counts: Mapping[str, pd.Series], rows: int) -> set[str]:
    """Among the columns with these levels, those in which one value means yes and a blank means no."""
    marks = {
        name: str(found.index[0])
        for name, found in counts.items()
        if 0 < len(found) <= 4 and len(set(map(cell_key, found.index))) == 1
        if max(RARE * rows, 2) <= found.sum() < rows and not named(name, names.FREE_TEXT)
    }
    stems = Counter(tuple(words(name)[:1]) for name in marks)

    def is_box(name: str, mark: str, filled: float) -> bool:
        if mark in ("1", "✓", "✔", "☑", "○") or is_term(mark, names.YES) or is_term(mark, names.TICKED):
            return True
        if not plain(mark) or mark == "0" or is_term(mark, names.NO) or is_term(mark, names.NO_ANSWER):
            return False
        # The header repeats the option, or it is one of a question's several boxes.
        if f" {plain(mark)} " in f" {plain(name)} " or (
            stems[tuple(words(name)[:1])] > 1 and 0.05 < filled < 0.95
        ):
            return True
        # Alone, it must not look like a note, or like a constant with some blanks.
        constant = named(name, names.PLACE, names.KIND) or not mark[0].isalpha()
        return 0.1 <= filled <= 0.9 and len(mark.split()) <= 3 and not constant

    return {name for name, mark in marks.items() if is_box(name, mark, counts[name].sum() / rows)}


def split_options(cell: str, separator: str) -> list[str]:
    return [option for part in cell.split(separator) if (option := part.strip())]


def find_separator(counts: pd.Series) -> str | None:
    """The character between the options, if the cells list options."""
    for separator in SEPARATORS:
        listing = counts[counts.index.str.contains(separator, regex=False)].sum()
        if listing >= max(LISTING_SHARE * counts.sum(), 2) and _are_options(counts[:5_000], separator):
            return separator
    return None


def _are_options(counts: pd.Series, separator: str) -> bool:
    mentions, places = Counter[str](), defaultdict(set)
    for cell, rows in counts.items():
        options = [option.casefold() for option in split_options(str(cell), separator)]
        for place, option in enumerate(options):
            mentions[option] += rows
            places[option].add((place == 0, place == len(options) - 1))
    common = [option for option, rows in mentions.items() if rows >= max(RARE * counts.sum(), 2)]
    # An option stands alone, first or last as others are ticked. The parts of "Leeds, UK" keep their places.
    moving = sum(len(places[option]) > 1 for option in common)
    return (
        2 <= len(common) <= MOST_OPTIONS
        and 3 * moving >= 2 * len(common)
        and sum(mentions[option] for option in common) >= COMMON_SHARE * mentions.total()
    )
