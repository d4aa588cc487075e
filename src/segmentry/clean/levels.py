"""The levels of category columns: their spellings, and likely misspellings."""

import re
from collections import Counter

import pandas as pd

from segmentry.clean.cells import spelling
from segmentry.clean.parse import Parser
from segmentry.clean.ticks import NOTHING_TICKED, split_options
from segmentry.common.names import name_key

RARER = 10  # a misspelling is this much rarer than the level that it resembles
SHORTEST_WORD = 5  # shorter words are often one slip away from another real word
MOST_COMBINATIONS = 200  # of ticked options; the rarer ones are profiled together


def level_labels(name: str, cells: pd.Series, parser: Parser) -> dict[str, str]:
    """Each level's key and its commonest spelling, from the commonest level down."""
    sizes: Counter[str] = Counter()
    labels: dict[str, str] = {}
    counts = [(spelling(cell), count) for cell, count in cells.value_counts().items()]
    counts += [("", cells.isna().sum())] * bool(cells.hasnans)
    separator = parser.separators.get(name)
    for text, count in sorted(counts, key=lambda pair: (-pair[1], pair[0])):
        if key := parser.level_key(name, text):
            sizes[key] += count
            if separator:
                labels.setdefault(key, " + ".join(split_options(text, separator)) or NOTHING_TICKED)
            elif name_key(text) == key:
                labels.setdefault(key, " ".join(text.split()))
    keys = sorted(sizes, key=lambda key: (-sizes[key], key))[: MOST_COMBINATIONS if separator else None]
    return {key: labels.get(key, key) for key in keys}


def suspected_misspellings(keys: pd.Series) -> dict[str, str]:
    """Rare levels that are one slip of the fingers away from a common one."""
    counts = keys.value_counts().sort_index().loc[lambda counts: counts > 0]
    found = {}
    for common, rows in counts[counts >= RARER].sort_values(kind="stable").items():
        for slip in _slips(str(common)):
            if 0 < RARER * counts.get(slip, 0) <= rows:
                found[slip] = str(common)
    return dict(sorted(found.items()))


def _slips(text: str) -> set[str]:
    """The text with a letter inside a word dropped, doubled, or swapped with the next.

    Other changes too often give a real level: Ireland and Iceland, India and Indian, typical and atypical.
    """
    places = [
        place
        for word in re.finditer(rf"[^\W\d_]{{{SHORTEST_WORD},}}", text)
        for place in range(word.start() + 1, word.end() - 1)
    ]
    return {
        text[:at] + middle + text[at + 2 :]
        for at in places
        for middle in (text[at + 1], text[at] + text[at : at + 2], text[at + 1] + text[at])
    } - {text}
