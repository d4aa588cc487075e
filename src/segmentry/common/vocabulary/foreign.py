"""Which headers are not in English, so that English grammar leaves them alone."""

import re
from collections.abc import Collection, Iterator
from functools import cache

from segmentry.common.vocabulary.languages import Language, entries, languages, split_compound
from segmentry.common.vocabulary.spelling import words

_OTHER_SCRIPT = re.compile(r"[\u0370-\u1dff\u2e80-\ud7ff]{2}")  # one Greek letter may be a symbol
_ACCENTED = re.compile("[À-ÖØ-öø-ɏ]")
FOREIGN_SHARE = 0.25  # of the headers. The word lists are short, so most foreign words are in none


def foreign_headers(headers: Collection[str]) -> set[str]:
    """One word settles little: "land" is English too. So a header that leans neither way follows its table."""
    leans = {header: _lean(header) for header in headers}
    foreign, english = (sum(side * lean > 0 for lean in leans.values()) for side in (1, -1))
    of_table = foreign > max(english, 1) and foreign >= FOREIGN_SHARE * len(leans)
    return {
        header for header, lean in leans.items() if _OTHER_SCRIPT.search(header) or (of_table and lean >= 0)
    }


def _lean(header: str) -> int:
    """Its words that only other languages list, less those that only English does."""
    english, others = _known_words()
    parts = {part for word in words(header) for part in ([word] if word in english else split_compound(word))}
    accented = bool(_ACCENTED.search(header))
    return len(parts & others) - len(parts & english) + accented


@cache
def _known_words() -> tuple[set[str], set[str]]:
    """Of English, and of the other languages."""
    english, *others = ({w for text in _texts(own) for w in words(text) if len(w) > 1} for own in languages())
    foreign = set().union(*others)
    return english - foreign, foreign - english


def _texts(language: Language) -> Iterator[str]:
    for listing in [*language["names"].values(), *language.get("wording", {}).values()]:
        yield re.sub(r"<\w+>", "", listing)
    for entry in entries(language.get("nouns", "")):  # each starts with its English
        yield entry if language is languages()[0] else entry.partition("/")[2]
