"""Ordered answers in every language, as ladders of steps."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from segmentry.common.vocabulary.languages import Language, entries, languages
from segmentry.common.vocabulary.spelling import plain


class Step(NamedTuple):
    wordings: list[str]
    optional: bool


class Ladder(NamedTuple):
    steps: list[Step]  # lowest first
    mirrored: bool  # its steps pair off around a middle one
    places: dict[str, int]  # each wording's step, as `plain` spells it


@cache
def ladders() -> list[Ladder]:
    return [ladder for language in languages() for ladder in _ladders(language["answers"])]


@cache
def range_words(kind: str) -> list[str]:
    """The words for `below`, `above`, `between`, `zero` or `one`, longest first."""
    found = {plain(word) for language in languages() for word in entries(language["answers"].get(kind, ""))}
    return sorted(found, key=lambda word: (-len(word), word))


@cache
def days_in_unit() -> dict[str, float]:
    return {
        plain(word): days
        for language in languages()
        for days, words in zip((1, 7, 365 / 12, 365), entries(language["answers"]["time_units"]), strict=True)
        for word in words.split("/")
    }


def _ladders(answers: Language) -> Iterator[Ladder]:
    for pair in answers["opposites"]:
        low, high = (side.strip().split("/") for side in pair.split("|"))
        middle = [
            wording.replace("<", first).replace(">", second)
            for wording in answers["middle"].split("/")
            for first in low
            for second in high
        ]
        degrees = answers["degrees"]
        yield _ladder([*_steps(degrees, low), Step(middle, False), *_steps(degrees, high)[::-1]], True)
    for quality in entries(answers.get("qualities", "")):
        yield _ladder(_steps(answers["amounts"], [quality]), False)
    for text in answers["ladders"]:
        yield _ladder(_steps(text, [""]), False)


def _steps(text: str, words: list[str]) -> list[Step]:
    return [
        Step(
            [form.replace("_", word) for form in step.lstrip("?").split("/") for word in words], step[0] == "?"
        )
        for step in map(str.strip, text.split("|"))
    ]


def _ladder(steps: list[Step], mirrored: bool) -> Ladder:
    places = {plain(wording): place for place, step in enumerate(steps) for wording in step.wordings}
    return Ladder(steps, mirrored, places)
