"""The words with which headers become labels and names."""

import re
from functools import cache

from segmentry.common.vocabulary.languages import entries, languages

_SPAN = re.compile(r"(?![23]d)(\d+)(d|wks?|mos?|mths?|yrs?)")  # "12m" could be metres, and "3D" a film
_SPAN_UNITS = {"d": "day", "w": "week", "m": "month", "y": "year"}


@cache
def word_list(kind: str) -> frozenset[str]:
    """One of the lists under `[wording]`, in every language."""
    return frozenset(
        word for language in languages() for word in entries(language.get("wording", {}).get(kind, ""))
    )


def is_a(word: str, *kinds: str) -> bool:
    bare = word.casefold().strip(" ,;:.?!()[]¿")
    return any(bare in word_list(kind) for kind in kinds)


def spelled_out(label: str) -> str:
    """Reads "num web orders" as "number of web orders", and "avg trx amt" as "average transaction amount"."""
    given = label.split()
    spelled: list[str] = []
    for place, word in enumerate(given):
        key, following = word.casefold(), given[place + 1 :]
        leads = bool(following) and all(before in ("average", "total") for before in spelled)
        forms = _abbreviations()
        found = (leads and forms.get(f"^{key}")) or forms.get(key) or forms.get(key.removesuffix("."))
        if key == "no" and following[:1] == ["of"]:
            found = ["number"]
        if spelled and not following and (span := _SPAN.fullmatch(key)):
            link = "in " * (
                spelled[-1] not in ("last", "past", "first", "next") and not is_a(spelled[-1], "links")
            )
            found = [f"{link}{span[1]} {_SPAN_UNITS[span[2][0]]}" + "s" * (span[1] != "1")]
        if not found:
            spelled.append(word)
            continue
        joined = following and (is_a(following[0], "links", "ties") or _is_participle(following[0]))
        full = found[-1] if leads and not joined and following[0][0].isalpha() else found[0]
        if joined and is_a(following[0], "ties"):
            full = full.removesuffix(" of")
        # A noun that qualifies the next one is singular.
        qualifies = following and not joined and full == "transactions" and following[0].isalpha()
        spelled.append(full.removesuffix("s") if qualifies else full)
    return " ".join(spelled)


def _is_participle(word: str) -> bool:
    return word.casefold().endswith("ed") or word.casefold() in ("paid", "spent", "sold", "due", "bought")


@cache
def _abbreviations() -> dict[str, list[str]]:
    rows = (entry.split("/") for entry in sorted(word_list("abbreviations")))
    return {short: full.split("|") for full, *shorts in rows for short in shorts}
