"""The languages' files, read when a topic is first asked for."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from itertools import product
from pathlib import Path
from typing import Any

from segmentry.common.vocabulary.spelling import plain, unaccented

Language = dict[str, Any]

SHORTEST_PART = 3  # shorter words turn up inside others by chance, unless a language lists them as `joins`
LONGEST_COMPOUND = 40
_SPELLED_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})


@cache
def languages() -> list[Language]:
    """English first."""
    files = sorted(Path(__file__).parent.glob("*.toml"), key=lambda file: (file.stem != "en", file.stem))
    return [tomllib.loads(file.read_text(encoding="utf-8")) for file in files]


def entries(listing: str) -> list[str]:
    return [entry.strip() for entry in listing.split(",") if entry.strip()]


@cache
def terms(topic: str) -> frozenset[str]:
    """A topic's terms in every language, with a space on each side where a word must end."""
    return frozenset(term for language in languages() for term in _terms(language, topic))


@cache
def terms_by_word(topic: str) -> dict[str, list[str]]:
    """The terms under a word that a match must have, or under "" if they may be part of a longer word."""
    index: dict[str, list[str]] = {}
    for term in terms(topic):
        whole = term[0] == term[-1] == " "
        index.setdefault(term.strip(" ^$").split()[0] if whole else "", []).append(term)
    return index


def _terms(language: Language, topic: str) -> Iterator[str]:
    listing = language["names"].get(topic) or language["cells"].get(topic, "")
    for entry in entries(listing):
        for spelled in {entry, entry.translate(_SPELLED_OUT)}:
            pieces = (f"^ {spelled[1:]} $" if spelled[0] == "=" else spelled).strip("*").split()
            choices = [
                [term.strip() for term in _terms(language, piece[1:-1])]
                if piece[0] == "<"
                else [piece if piece in "^$" else plain(piece)]
                for piece in pieces
            ]
            before, after = " " * (entry[0] != "*"), " " * (entry[-1] != "*")
            yield from (before + " ".join(chosen) + after for chosen in product(*choices))


def split_compound(word: str) -> list[str]:
    """`contactlastname` as its words, if all are words of one language or of English. Otherwise as it is."""
    if not word.isascii() or not SHORTEST_PART < len(word) <= LONGEST_COMPOUND:
        return [word]
    splits = [parts for known in _lexicons() if (parts := _fewest_parts(word, known))]
    return min(splits, key=len, default=[word])


def _fewest_parts(word: str, known: set[str]) -> list[str] | None:
    best: dict[int, list[str]] = {0: []}
    for end in range(1, len(word) + 1):
        if ways := [[*parts, word[start:end]] for start, parts in best.items() if word[start:end] in known]:
            best[end] = min(ways, key=len)
    return best.get(len(word))


@cache
def _lexicons() -> list[set[str]]:
    own = []
    for language in languages():
        text = re.sub(r"<\w+>", "", " ".join(language["names"].values()))
        spelled = unaccented(f"{text} {text.translate(_SPELLED_OUT)}").casefold()
        own.append({*re.findall(f"[a-z]{{{SHORTEST_PART},}}", spelled), *entries(language.get("joins", ""))})
    return [known | own[0] for known in own]
