"""The levels of category columns: their spellings, and likely misspellings."""

from collections import Counter
from difflib import get_close_matches

import pandas as pd

from segmentry.clean.parse import Parser, spelling
from segmentry.common.names import name_key

# A misspelling is this much rarer than the level that it resembles.
RARER = 10
SIMILARITY = 0.8


def level_labels(name: str, cells: pd.Series, parser: Parser) -> dict[str, str]:
    """Each level's key and its commonest spelling, from the commonest level down."""
    sizes: Counter[str] = Counter()
    labels: dict[str, str] = {}
    counts = [(spelling(cell), count) for cell, count in cells.value_counts().items()]
    for text, count in sorted(counts, key=lambda pair: (-pair[1], pair[0])):
        if key := parser.level_key(name, text):
            sizes[key] += count
            if name_key(text) == key:
                labels.setdefault(key, " ".join(text.split()))
    return {key: labels.get(key, key) for key in sorted(sizes, key=lambda key: (-sizes[key], key))}


def suspected_misspellings(keys: pd.Series) -> dict[str, str]:
    """Rare levels that look like a common one. Levels that differ in a digit are taken to be distinct."""
    counts = keys.value_counts()
    words = counts[[len(key) > 3 and not any(map(str.isdigit, key)) for key in counts.index]]
    found = {}
    for key, count in words.items():
        common = words.index[words >= RARER * count][:50]
        if match := get_close_matches(key, common, n=1, cutoff=SIMILARITY):
            found[key] = match[0]
    return found
