"""What a key's name says that a row stands for, as an English noun."""

import re
from functools import cache

from segmentry.common.vocabulary.languages import entries, languages, split_compound, terms
from segmentry.common.vocabulary.spelling import plain, words

_IRREGULAR = {"person": "people", "child": "children", "alumnus": "alumni", "species": "species"}


def plural(noun: str) -> str:
    start, space, last = noun.rpartition(" ")
    if last in _IRREGULAR:
        return start + space + _IRREGULAR[last]
    return re.sub(r"(?<=[^aeiou])y$", "ie", re.sub(r"(s|x|ch|sh)$", r"\1e", noun)) + "s"


def is_plural_noun(word: str) -> bool:
    """Of something that a row may stand for, and which can therefore be counted."""
    return word in _nouns() and word == plural(_nouns()[word])


def both_forms(noun: str) -> tuple[str, str]:
    """The singular and the plural, from either, or from `one/many`. An unknown word without s is both."""
    if "/" in noun:
        one, _, many = noun.partition("/")
        return one.strip(), many.strip()
    start, space, last = noun.strip().rpartition(" ")
    for known in {*_nouns().values(), *_IRREGULAR}:
        if last in (known, plural(known)):
            return start + space + known, start + space + plural(known)
    return re.sub(r"(?:(?<=ss)e|(?<=[cs]h)e|(?<=x)e|(?<!s))s$", "", re.sub("ies$", "y", noun)), noun


def noun_of_key(name: str) -> str | None:
    """`CustomerID`, `cust_no` and `Kundennummer` give "customer". Of several nouns, the last is the row's."""
    text = " ".join(words(name))
    endings = {"", "name", *(term.strip() for term in terms("key_word"))}
    apart = " ".join(part for word in text.split() for part in split_compound(word))
    found = [
        (reading.rfind(spelled) + len(spelled), len(term), noun)
        for term, noun in _nouns().items()
        for reading in (f" {text} ", f" {apart} ")
        if term in reading
        for ending in endings
        if (spelled := f" {term}{ending} ") in reading
    ]
    return max(found)[2] if found else None


@cache
def _nouns() -> dict[str, str]:
    found: dict[str, str] = {}
    for language in languages():
        for entry in entries(language.get("nouns", "")):
            noun, *spellings = entry.split("/")
            own = [noun, plural(noun)] if language is languages()[0] else []
            found = {plain(spelling): noun for spelling in [*own, *spellings]} | found
    return found
