"""Columns whose values could single somebody out, judged by their values as well as their names."""

import re

import numpy as np
import pandas as pd

from segmentry.clean.cells import some_levels
from segmentry.clean.scales import is_no_answer
from segmentry.common import vocabulary as names
from segmentry.common.arrays import Array
from segmentry.common.vocabulary import is_term, mentions, named, plain

MANY_LEVELS = 10  # a list of answers is seldom longer, and a list of people seldom shorter
SHOWN_ROWS = 5  # a level with as many rows passes the report's default gate
LONG_NUMBER = 9  # digits: the shortest national and phone numbers
CARD_NUMBER = 13  # digits: no measurement is this exact
NAMED_NUMBER = 6  # digits that suffice when the column's name says what it is
NAME_SHARE = 0.3  # of the levels; the vocabulary lists only the commonest names

E_MAILS, NAMES = "e-mail addresses", "people's names"
LONG_NUMBERS = "long numbers, such as phone or account numbers"

E_MAIL = r"[^\s@,;]+@[^\s@,;]+\.[^\s@,;.\d]{2,}"
_PATTERNS = {
    "IP addresses": r"(\d{1,3}\.){3}\d{1,3}(:\d+)?|[0-9a-f]{0,4}(:[0-9a-f]{0,4}){3,7}|[0-9a-f:]+::[0-9a-f:]*",
    "bank account numbers": r"[a-z]{2}\d\d( ?[a-z0-9]{4}){2} ?\d{3}[a-z0-9 ]{0,24}",
    "national numbers": "|".join(
        [
            r"[x*]{3}-[x*]{2}-\d{4}",  # a masked US number; whole ones are long numbers
            r"[a-z]{2}( ?\d\d){3} ?[a-d]",  # UK
            r"[xyz\d]\d{7}-?[a-z]|\d\d?\.\d{3}\.\d{3}-[\dk]",  # Spain, Chile
            r"[a-z]{6}\d\d[a-z]\d\d[a-z]\d{3}[a-z]",  # Italy
            r"[a-z]{4}\d{6}[a-z0-9]{3}([a-z0-9]{5})?",  # Mexico
            r"[a-z]{5}\d{4}[a-z]",  # India
            r"\d{17}x|[stfg]\d{7}[a-z]|\d{6}[-+a]\d{3}[\da-z]",  # China, Singapore, Finland
        ]
    ),
    "card numbers": r"[\dx*•]{4}([ -]?[x*•]{4}){1,2}[ -]?\d{4}",
}
_NOT_ABOUT_PEOPLE = (names.MONEY, names.DATE, names.DURATION, names.PRODUCT, names.POSTCODE)
_DIGITS_AND_MARKS = r"\+?[\d\s()./-]+( ?(x|ext\.?) ?\d+)?"
_AMOUNT_RANGE_OR_DATE = (
    r"[\d ]+\.\d+|\d{1,3}([. ]000)+|.*00 ?- ?[\d .]*(00|99)|(19|20)\d\d ?[-/] ?(19|20)\d\d.*"
)


def personal_text(name: str, counts: pd.Series) -> str | None:
    """What the column holds, if that is personal."""
    if not len(counts):
        return None
    mails = counts[counts.index.str.contains("@", regex=False)]
    mails = mails[mails.index.str.contains(E_MAIL)]
    if mails.sum() >= min(max(2, counts.sum() / 100), counts.sum() / 2) or mails.max() >= SHOWN_ROWS:
        return E_MAILS
    levels = some_levels(counts)
    if len(levels) <= 3 * MANY_LEVELS:
        levels = levels[[not is_stock_answer(level) for level in levels]]
    if not len(levels):
        return None
    lower = levels.str.lower()
    if not named(name, names.PRODUCT):
        for what, pattern in _PATTERNS.items():
            if lower.str.fullmatch(pattern).mean() >= 0.5:
                return what
    digits = lower.str.count(r"\d")
    numbers = lower.str.fullmatch(_DIGITS_AND_MARKS) & ~lower.str.fullmatch(_AMOUNT_RANGE_OR_DATE)
    if named(name, names.PHONE, names.PERSONAL_NUMBER) and (digits >= NAMED_NUMBER).mean() >= 0.5:
        return "personal numbers"
    if (numbers & (digits >= LONG_NUMBER)).mean() >= 0.5 and not named(name, *_NOT_ABOUT_PEOPLE):
        return LONG_NUMBERS
    return _names_or_addresses(name, list(levels[:: len(levels) // 100 + 1]))


def personal_numbers(name: str, levels: Array) -> str | None:
    """A plain number needs evidence beyond its size: its name, or one length in every row."""
    levels = levels[levels > 0]
    if not len(levels) or (levels != np.rint(levels)).any() or named(name, names.MONEY, names.QUANTITY):
        return None
    digits = np.floor(np.log10(levels)) + 1
    usual = np.median(digits)
    if named(name, names.PHONE, names.PERSONAL_NUMBER) and usual >= NAMED_NUMBER:
        # A leading zero or a country code changes the length a little; a quantity's varies more.
        return (
            "personal numbers" if np.mean(np.abs(digits - usual) <= 2) >= 0.9 and not _rounded(levels) else None
        )
    timestamps = any(levels[0] >= 0.9 * unit and levels[-1] < 2.2 * unit for unit in (1e9, 1e12, 1e15, 1e18))
    alike = usual >= CARD_NUMBER or (
        usual >= LONG_NUMBER and np.mean(digits == usual) >= 0.85 and len(levels) > 2
    )
    if alike and not (timestamps or _rounded(levels) or named(name, *_NOT_ABOUT_PEOPLE)):
        return LONG_NUMBERS
    return None


def hides_levels(name: str, counts: pd.Series) -> bool:
    """Many levels may be people's names, unless they are plainly places, products or kinds of something."""
    levels = list(counts.index[:100])
    if named(name, names.PLACE, names.PRODUCT, names.KIND, names.CALENDAR, names.POSTCODE, names.SEGMENT_LABEL):
        return len(levels) > MANY_LEVELS and named(name, names.FREE_TEXT, names.REFERRER)
    answers = {plain(level) for level in levels if not is_stock_answer(level)}
    if len(answers) <= (1 if named(name, names.ANY_NAME) else MANY_LEVELS):
        return False
    months = np.mean([plain(level) in names.month_names() for level in levels])
    return bool(months < 0.8 and np.mean([is_term(level, names.KNOWN_PLACE) for level in levels]) < 0.2)


def is_stock_answer(level: str) -> bool:
    stock = plain(level) in ("0", "1", "none", "other") or is_no_answer(level)
    return stock or is_term(level, names.YES) or is_term(level, names.NO)


def _rounded(levels: Array) -> bool:
    return bool(np.mean(levels % 1_000 == 0) > 0.5)


def _names_or_addresses(name: str, levels: list[str]) -> str | None:
    def share(topic: str, longest: int = 1_000) -> float:
        return float(np.mean([len(level) <= longest and mentions(level, topic) for level in levels]))

    if np.mean([_is_street_address(level) for level in levels]) >= 0.5:
        return "addresses"
    if not any(character.isalpha() for level in levels for character in level):
        return None
    # "Address type" and "customer name length" are about an address or a name, and hold none.
    about = named(name, names.CODE) or share(names.NOT_A_PERSON) >= 1 / 3
    if named(name, names.PERSON_NAME) or (named(name, names.REFERRER) and not about):
        return NAMES
    if named(name, names.ADDRESS) and not about:
        return "addresses"
    if named(name, names.CONTACT) and len(levels) > MANY_LEVELS and not (about or named(name, names.KIND)):
        return "contact details"
    if share(names.TITLE) >= 0.5 and np.mean([len(names.words(level)) > 1 for level in levels]) >= 0.9:
        return NAMES
    # Towns and brands are often named after people.
    needed = 0.8 if named(name, names.PLACE, names.PRODUCT) else NAME_SHARE
    common = max(share(names.COMMON_NAME, 40), share(names.FAMILY_NAME, 6))
    if common >= needed and common * len(levels) > 1.5 and share(names.KNOWN_PLACE) < common / 2:
        return NAMES
    return None


def _is_street_address(level: str) -> bool:
    text = re.sub(r"(?i)(?<=\d)(st|nd|rd|th)\b", " th", level)  # "1st" is no street
    numbered = re.search(r"\d", text) is not None and len(names.words(text)) >= 2
    return numbered and not re.fullmatch(r"\d+\W*(th )?\W*\w+", text, re.ASCII) and mentions(text, names.STREET)
