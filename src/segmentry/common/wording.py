"""Numbers and lists in running text."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from itertools import pairwise

from segmentry.common.vocabulary.grammar import is_a

# A script without spaces is taken a letter at a time, and an endless word in pieces.
_WORD = re.compile(r"[^\s\u2e80-\ud7ff]{1,18}(?:\s+|$)|[^\s\u2e80-\ud7ff]{1,6}|\S\s*")
HALF_UP = 1 + 1e-12  # a factor on a share: 0.285 is stored a little short, and would round to 28%
LONGEST_TERM = 7  # words; a longer label is a sentence
SMALL_SHARE = 0.1  # below it, whole percentages have a single digit, and 1.5% would read like 2.4%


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


def asking(label: str) -> str:
    """A label, ready for its answer."""
    return label if label[-1] in "?？:" else f"{label}:"


def quoted(label: str) -> str:
    """For the middle of a sentence, where a question or a statement would run into it."""
    return f"“{capital(label)}”" if label[-1] in "?？" or len(label.split()) > LONGEST_TERM else label


def percent(share: float, beside: Iterable[float] = ()) -> str:
    """With a decimal where it is small, stands beside one that is, or would otherwise read as all."""
    if share < 0:  # of an amount, where refunds outweigh purchases
        return f"−{percent(-share)}" if share <= -0.0005 else "0%"
    if 0 < share < 0.0005 or 0.9995 <= share < 1:
        return "<0.1%" if share < 0.5 else ">99.9%"
    exact = 0.995 <= share < 1 or any(0 < one < SMALL_SHARE for one in (share, *beside))
    # A half goes up, as it does in the workbook and on the slides' charts.
    return f"{share * HALF_UP:.{int(exact)}%}".replace(".0%", "%")


def percent_range(least: float, most: float, beside: Iterable[tuple[float, float]] = ()) -> str:
    """A share that is only known to lie between two ends."""
    if math.isnan(least):
        return "–"
    if least == most:
        return percent(least, (low for low, high in beside if low == high))
    if not least:
        return f"≤{_rounded_up(most):g}%"
    if most >= 1:
        return f"≥{100 - _rounded_up(1 - least):g}%"
    if most - least < (0.001 if most < SMALL_SHARE else 0.01):
        return percent((least + most) / 2)
    return f"{percent(least).removesuffix('%')}–{percent(most)}"


def _rounded_up(share: float) -> float:
    """To whole percent, and under 1% to tenths: a rare outcome's "≤1%" would read as more than its "0.9%"."""
    parts = 10 if share < 0.01 else 1
    return math.ceil(100 * parts * share - 1e-9) / parts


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


def uncapitalised(text: str) -> str:
    """For the middle of a sentence. Other capitals show a name or an abbreviation, which stays."""
    return text[0].lower() + text[1:] if text[1:].islower() else text


def ellipsised(text: str, most: int) -> str:
    """Cut in the middle, since long names often differ only at the end."""
    return (
        text
        if len(text) <= most
        else f"{text[: most - most // 3 - 1].rstrip()}…{text[-(most // 3) :].lstrip()}"
    )


def shortened(labels: Mapping[str, str], most: int) -> dict[str, str]:
    """Each label in `most` letters of whole words. Labels that start alike keep the words that differ."""
    words = {
        key: [word for word in _WORD.findall(text) if not (word.islower() and is_a(word, "articles"))] or [text]
        for key, text in labels.items()
    }
    starts = {key: "".join(own[:2]) for key, own in words.items()}
    uses: dict[str, Counter[str]] = defaultdict(Counter)
    for key, own in words.items():
        uses[starts[key]].update({word.strip() for word in own})
    short = {
        key: _essentials(words[key], uses[starts[key]], most) if len(text) > most else text
        for key, text in labels.items()
    }
    repeats, seen = Counter(short.values()), Counter[str]()
    for key, text in short.items():
        if repeats[text] > 1:
            seen[text] += 1
            short[key] = f"{text} #{seen[text]}"
    return short


def _essentials(words: list[str], uses: Counter[str], most: int) -> str:
    """Leaves out whole phrases from the end, and then the words furthest from those that tell it apart."""

    def spelled(kept: Iterable[int]) -> str:
        own = set(kept)
        # Part of a word must not pass for a word.
        cuts = {at for at in range(1, len(words)) if words[at - 1][-1].isalnum() or words[at - 1][-1] == "_"}
        text = "".join(
            word if at in own else "…" * ((at in cuts and at - 1 in own) or (at + 1 in cuts and at + 1 in own))
            for at, word in enumerate(words)
        )
        return re.sub("…+", "…", text).strip(" ,;:-–")

    places, alike = range(len(words)), max(uses.values())
    telling = [at for at in places if uses[words[at].strip()] < alike and not is_a(words[at], "links", "ties")]
    telling = [at for at in telling if uses[words[at].strip()] == 1][:1] or telling  # one of its own is enough
    needed = {*telling, *(at for at in places if is_a(words[at], "negations"))}
    breaks = [at for at in places[2:] if is_a(words[at], "links") or words[at - 1].strip()[-1:] in ",;"]
    kept = set(places)
    for start, end in reversed(list(pairwise([*breaks, len(words)]))):
        if len(spelled(kept)) > most and needed.isdisjoint(range(start, end)):
            kept -= set(range(start, end))
    if len(spelled(kept)) <= most:
        return spelled(kept)

    def rank(at: int) -> tuple[float, ...]:
        # What follows a word, as in "loan balance", says more than what precedes it.
        distance = min((abs(at - other - 0.25) for other in needed), default=at)
        return not is_a(words[at], "negations"), uses[words[at].strip()] if at in needed else math.inf, distance

    chosen: list[int] = []
    for at in sorted(kept, key=rank):
        if chosen and len(spelled([*chosen, at])) > most:
            break
        chosen.append(at)
    chosen.sort()
    for end in (0, -1):
        while len(chosen) > 1 and chosen[end] not in needed and is_a(words[chosen[end]], "links", "ties"):
            chosen.pop(end)
    return spelled(chosen)


def weighted_note(column: str) -> str:
    return f"Sizes, shares, averages and totals are weighted by {column}. Counts are not."
