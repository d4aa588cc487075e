"""Levels that are ranges of a number, such as "under 18", "25-34" and "$50k+"."""

import math
import re
from itertools import pairwise
from typing import NamedTuple
from unicodedata import normalize

from segmentry.common.vocabulary import plain
from segmentry.common.vocabulary.answers import days_in_unit, range_words
from segmentry.ingest.units import MAGNITUDES

FEWEST_RANGES = 3
_FACTORS = {short: 10.0**power for short, power in MAGNITUDES.items()} | {"万": 1e4, "billion": 1e9}
_FACTORS |= dict.fromkeys(["mil", "rb", "ribu", "bin", "tys", "千"], 1e3)
_FACTORS |= dict.fromkeys(["million", "jt", "juta"], 1e6)
_NUMBER = re.compile(
    r"(?P<whole>\d{1,3}(?:[,. ']\d{3})+(?!\d)|\d+)(?:[.,](?P<decimals>\d\d?)(?!\d))?"
    rf" ?(?P<factor>(?:{'|'.join(_FACTORS)})(?![a-z]))?"
)


class Range(NamedTuple):
    low: float
    high: float
    unit: frozenset[str]  # its other words
    days: float = 1  # in one unit, where it is a length of time


def ordered_ranges(levels: list[str]) -> list[list[str]] | None:
    """The levels from the lowest range up, with a step for a range between them that nobody chose."""
    spellings: dict[Range, list[str]] = {}
    in_days = len({days_in_unit().get(word) for level in levels for word in plain(level).split()} - {None}) > 1
    for level in levels:
        if (found := _read(level, in_days)) is None:
            return None
        spellings.setdefault(found, []).append(level)
    ranges = sorted(spellings, key=lambda one: (one.low, one.high))
    spans = [one for one in ranges if one.low < one.high]
    open_ended = any(math.isinf(one.high - one.low) for one in spans)
    if (
        len(ranges) < FEWEST_RANGES
        or not (open_ended or 2 * len(spans) >= len(ranges))
        or not _share_a_unit(ranges)
        or any(lower.high > upper.low for lower, upper in pairwise(ranges))
    ):
        return None
    steps = [spellings[ranges[0]]]
    for lower, upper in pairwise(ranges):
        width = min(lower.high - lower.low, upper.high - upper.low)
        if 0 < width < math.inf and upper.low - lower.high > max(width / 2, upper.days) + 1e-6:
            inset = 0 if any(a.high == b.low for a, b in pairwise(ranges)) else 1
            steps.append([f"{lower.high / upper.days + inset:.0f}-{upper.low / upper.days - inset:.0f}"])
        steps.append(spellings[upper])
    return steps


def _share_a_unit(ranges: list[Range]) -> bool:
    """Ranges of different things, such as grams and kilos, cannot be sorted by their numbers."""
    units = [one.unit for one in ranges if one.unit]
    return not units or bool(frozenset.intersection(*units))


def _read(level: str, in_days: bool) -> Range | None:
    text = normalize("NFKC", level).casefold()
    if not re.search(r"\d", text):
        text = re.sub(rf"\b({'|'.join(range_words('one'))})\b", "1", text)
    numbers = list(_NUMBER.finditer(text))
    rest = f" {plain(_NUMBER.sub(' ', text))} "
    if not numbers:
        return Range(0, 0, frozenset()) if rest.strip() in range_words("zero") else None
    said = {"below": bool(re.search("[<≤]|^[~〜]", text)), "above": bool(re.search("[>≥+]|[~〜]$", text))}
    kinds = ["below", "above"] if len(numbers) == 1 else ["between", "below", "above"]
    for word, kind in sorted(((w, k) for k in kinds for w in range_words(k)), key=lambda pair: -len(pair[0])):
        if f" {word} " in rest:
            rest, said[kind] = rest.replace(f" {word} ", " "), True
    values = [float(re.sub(r"\D", "", n["whole"]) + "." + (n["decimals"] or "0")) for n in numbers]
    factors = [_FACTORS.get(n["factor"], 1) for n in numbers]
    if len(numbers) == 2 and factors[0] == 1 and values[0] <= values[1]:
        factors[0] = factors[1]  # 10-20k
    unit = rest.split()
    # Lengths of time are compared in days, since one question may mix months and years.
    days = [days_in_unit()[word] for word in unit if in_days and word in days_in_unit()]
    low, high = (values[end] * factors[end] * (days[end] if days else 1) for end in (0, -1))
    if len(numbers) > 2 or low > high or len(unit) > 4:
        return None
    if len(numbers) == 1 and said["below"] != said["above"]:
        low, high = (-math.inf, high) if said["below"] else (low, math.inf)
    return Range(low, high, frozenset(word[:3] for word in unit if not days), days[0] if days else 1)
