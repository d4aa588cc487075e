"""A name's words, whatever its case, accents and separators."""

import re
from unicodedata import normalize

# Kana and Han are written without spaces, so each character counts as a word and a term as a run of them.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_UNSPACED}#%]|\d+|[^\W\d_{_UNSPACED}]+")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
# Fewer places than that, so that a label keeps "eCommerce", "kWh", "PhD" and "IDs" whole.
_WORD_START = re.compile(
    r"(?<=[A-Za-z][a-z])(?<!Mc)(?=[A-Z][A-Za-z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})|(?<=\d)(?=[A-Z][a-z]{2})"
    r"|(?<=[a-z]{3})(?=\d+[A-Z][a-z]{2})"
)
# Combining accents go, and letters that Unicode does not take apart get their usual stand-ins.
_UNACCENTED = str.maketrans("łŁıøØđĐ", "lLioOdD", "".join(map(chr, range(0x300, 0x370))) + "'’")


def unaccented(text: str) -> str:
    return (
        text
        if text.isalnum() and text.isascii()
        else normalize("NFC", normalize("NFKD", text).translate(_UNACCENTED))
    )


def words(name: str) -> list[str]:
    """`CaféVisits2`, `cafe_visits_2` and `CAFE VISITS 2` have the same words."""
    return _WORD.findall(_CAMEL_HUMP.sub(" ", unaccented(name)).casefold())


def plain(text: str) -> str:
    """The words in one string, for looking text up."""
    return " ".join(words(text))


def readable(name: str, keep_capitals: bool = False) -> str:
    """`CASH_ADVANCE` and `CashAdvance` as "cash advance". Short capitals are taken for an abbreviation."""
    spaced = _WORD_START.sub(" ", name.replace("_", " ")).split() or [name]
    shouted = name.isupper() and len(name) > 4
    return " ".join(
        word.lower() if shouted or (word.istitle() and not word.isupper() and not keep_capitals) else word
        for word in spaced
    )
