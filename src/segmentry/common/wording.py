"""Numbers and lists in running text."""

import math
from collections.abc import Iterable


def listed(items: Iterable[object], most: int = 8, last: str = "and") -> str:
    words = [str(item) for item in items]
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1} more"]
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def percent(share: float) -> str:
    """With a decimal only where the share would otherwise read as none or all."""
    if 0 < share < 0.0005:
        return "<0.1%"
    return f"{share:.1%}" if 0 < share < 0.0095 or 0.995 <= share < 1 else f"{share:.0%}"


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
