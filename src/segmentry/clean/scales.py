"""Ordered answers, recognised from a column's levels."""

import re
from collections.abc import Iterable

import pandas as pd

from segmentry.clean.ranges import ordered_ranges
from segmentry.common.vocabulary import NO_ANSWER, is_term, plain
from segmentry.common.vocabulary.answers import Ladder, ladders

Steps = list[list[str]]  # lowest first, each with its wordings; the first of them is its label

FEWEST_STEPS = 3  # two levels are yes and no, whatever their order
USUAL_STEPS = 5
MOST_LEVELS = 40  # a long scale in several spellings
STRAY_SHARE = 0.02  # of the cells: typing slips, which become blanks
_NUMBERING = re.compile(r"^\W*\d+\s*[-–=.:)]?\s*|\s*[(\[]\d+[)\]]$")
_EITHER_SEX = re.compile(r"(?<=\w)(\((e|a|ne)\)|/a\b|·e)")  # satisfait(e), satisfecho/a
_LABELLED_NUMBER = re.compile(r"(\d\d?)(?:\s*[-–=:(]\s*\D+|\s+\D+)?")


def find_scale(counts: pd.Series) -> Steps | None:
    """`counts` holds the rows at each level, commonest first."""
    if not FEWEST_STEPS <= len(counts) <= MOST_LEVELS:
        return None
    answers = counts[[not is_no_answer(level) for level in counts.index]]
    strays = answers[::-1].cumsum()[::-1] <= max(STRAY_SHARE * answers.sum(), 1)
    for levels in (list(answers.index), list(answers.index[~strays])):
        if steps := _numbered(levels) or ordered_ranges(levels):
            return steps
    return _worded(answers)


def is_no_answer(level: str) -> bool:
    parts = [level, _NUMBERING.sub("", level)]
    return any(is_term(part, NO_ANSWER) for part in parts) or all(
        is_term(part, NO_ANSWER) or not plain(part) for part in level.split("/")
    )


def _numbered(levels: list[str]) -> Steps | None:
    """Numbers of which only some are labelled, as in "1 - Poor", "2", "3", "4 - Good"."""
    found = [_LABELLED_NUMBER.fullmatch(level) for level in levels]
    numbers = {level: int(match[1]) for level, match in zip(levels, found, strict=True) if match}
    bare = sum(map(str.isdigit, levels))
    if len(numbers) < len(levels) or len(set(numbers.values())) < FEWEST_STEPS or 2 * bare + 1 < len(levels):
        return None
    span = range(min(numbers.values()), max(numbers.values()) + 1)
    if len(span) > 11:  # 0 to 10 is the longest in use
        return None
    return [[level for level in levels if numbers[level] == step] + [str(step)] for step in span]


def _worded(answers: pd.Series) -> Steps | None:
    keys = {level: plain(_NUMBERING.sub("", _EITHER_SEX.sub("", level))) for level in answers.index}
    whole = {level: plain(level) for level in keys}
    keys |= {level: key for level, key in whole.items() if any(key in one.places for one in ladders())}
    rows = dict(answers.items())
    ladder = max(
        ladders(), key=lambda one: sum(rows[level] for level, key in keys.items() if key in one.places)
    )
    places = {level: ladder.places[key] for level, key in keys.items() if key in ladder.places}
    strays = answers.drop(list(places)).sum()
    if len(set(places.values())) < FEWEST_STEPS or strays > max(STRAY_SHARE * answers.sum(), 1):
        return None
    return [
        [level for level in places if places[level] == place]
        or [wording.capitalize() for wording in ladder.steps[place].wordings]
        for place in _offered(ladder, places.values())
    ]


def _offered(ladder: Ladder, given: Iterable[int]) -> list[int]:
    """The steps that the question offered: those given, and the likeliest others up to the usual five."""
    last = len(ladder.steps) - 1
    offered = set(given)
    if ladder.mirrored:
        offered |= {last // 2, *(last - place for place in offered)}
    for place in sorted(range(last + 1), key=lambda place: ladder.steps[place].optional):
        if len(offered) < USUAL_STEPS:
            offered |= {place, last - place} if ladder.mirrored else {place}
    return sorted(offered)
