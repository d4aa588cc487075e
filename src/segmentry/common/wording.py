"""Numbers and lists in running text."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping

# A script without spaces is taken a letter at a time, and an endless word in pieces.
_WORD = re.compile(r"[^\s\u2e80-\ud7ff]{1,18}(?:\s+|$)|[^\s\u2e80-\ud7ff]{1,6}|\S\s*")


def listed(items: Iterable[object], most: int = 8, last: str = "and") -> str:
    words = [str(item) for item in items]
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1} more"]
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def capital(text: str) -> str:
    """Unlike str.capitalize, it leaves "SMEs" as it is."""
    return text[:1].upper() + text[1:]


def percent(share: float) -> str:
    """With a decimal only where the share would otherwise read as none or all."""
    if 0 < share < 0.0005:
        return "<0.1%"
    return f"{share:.1%}" if 0 < share < 0.0095 or 0.995 <= share < 1 else f"{share:.0%}"


def percent_range(least: float, most: float) -> str:
    """A share that is only known to lie between two ends."""
    if math.isnan(least):
        return "–"
    if least == most:
        return percent(least)
    if not least:
        return f"≤{math.ceil(100 * most - 1e-9)}%"
    if most >= 1:
        return f"≥{math.floor(100 * least + 1e-9)}%"
    return percent((least + most) / 2) if most - least < 0.01 else f"{100 * least:.0f}–{most:.0%}"


def number(value: float | None, digits: int = 3) -> str:
    """Whole where it is large, and otherwise to a few significant digits."""
    if value is None or not math.isfinite(value):
        return "–"
    size = abs(value)
    if size >= 1e9 or 0 < size < 1e-4:
        text = f"{value / 1e9:,.2f} bn" if 1e9 <= size < 1e13 else f"{value:.{digits}g}"
    else:
        decimals = max(0, digits - 1 - math.floor(math.log10(size))) if size % 1 else 0
        text = f"{value:,.{min(decimals, 5)}f}"
    return text.replace("-", "−", 1) if value < 0 else text


def ellipsised(text: str, most: int) -> str:
    """Cut in the middle, since long names often differ only at the end."""
    return (
        text
        if len(text) <= most
        else f"{text[: most - most // 3 - 1].rstrip()}…{text[-(most // 3) :].lstrip()}"
    )


def shortened(labels: Mapping[str, str], most: int) -> dict[str, str]:
    """Each label in about `most` letters. Labels that are much alike keep the words that differ."""
    words = {key: _WORD.findall(text) for key, text in labels.items()}
    uses = Counter(word for own in words.values() for word in {word.strip() for word in own})
    short = {key: _rarest(words[key], uses, most) if len(text) > most else text for key, text in labels.items()}
    repeats, seen = Counter(short.values()), Counter[str]()
    for key, text in short.items():
        if repeats[text] > 1:
            seen[text] += 1
            short[key] = f"{text} #{seen[text]}"
    return short


def _rarest(words: list[str], uses: Counter[str], most: int) -> str:
    """As many of the words as fit, the rarest and then the longest first, in their own order."""

    def spelled(kept: set[int]) -> str:
        text = "".join(word if place in kept else "\0" for place, word in enumerate(words))
        return re.sub(r"\s*\0+", "…", text.lstrip("\0")).strip()

    kept: set[int] = set()
    for place in sorted(range(len(words)), key=lambda at: (uses[words[at].strip()], -len(words[at].strip()))):
        if len(spelled(kept | {place})) <= most:
            kept.add(place)
        elif kept and uses[words[place].strip()] > 1:
            break  # what is left tells nothing apart
    return spelled(kept)


def weighted_note(column: str) -> str:
    return f"Sizes, shares, averages and totals are weighted by {column}. Counts of rows are not."
