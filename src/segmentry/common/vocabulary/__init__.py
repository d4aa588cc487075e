"""What a column's name, or a level, says in any of the languages that have a file here.

A file lists each topic's terms, with commas between them. `en.toml` explains the topics and the notation.
"""

from collections.abc import Iterable
from functools import cache, lru_cache

from segmentry.common.vocabulary.languages import entries, languages, split_compound, terms, terms_by_word
from segmentry.common.vocabulary.spelling import plain, readable, words

__all__ = ["is_key_name", "is_term", "is_year", "month_names", "named", "plain", "readable", "words"]

KEY, PERSON_KEY, ROW_NUMBER, ENTITY = "key", "person_key", "row_number", "entity"
DATE, BIRTH, YEAR, DURATION, CALENDAR = "date", "birth", "year", "duration", "calendar"
FUTURE, LAST, ACTIVITY = "future", "last", "activity"
PERSON_NAME, ADDRESS, PHONE, POSTCODE = "person_name", "address", "phone", "postcode"
PERSONAL_NUMBER, CONTACT, REFERRER, FREE_TEXT = "personal_number", "contact", "referrer", "free_text"
PROTECTED, OUTCOME, VAGUE_OUTCOME, SEGMENT_LABEL = "protected", "outcome", "vague_outcome", "segment_label"
SURVEY_WEIGHT, WEIGHT, SURVEY_TOOL, SURVEY_RECORD = "survey_weight", "weight", "survey_tool", "survey_record"
RESPONDENT, ANY_NAME, QUANTITY = "respondent", "any_name", "quantity"
CODE, KIND, PLACE, PRODUCT = "code", "kind", "place", "product"
MONEY, COUNT, NOT_A_TOTAL, BODY = "money", "count", "not_a_total", "body"
EARNINGS, RECURRING, LOSS, NEGATION = "earnings", "recurring", "loss", "negation"
AGE, KEY_WORD = "age", "key_word"
BUYER, SALE, LINE, CURRENCY = "buyer", "sale", "line", "currency"
LINE_TOTAL, UNIT_PRICE, PIECES, NOT_TAKINGS = "line_total", "unit_price", "pieces", "not_takings"
NOT_SALE_DATE, DISPATCH, WHOLE, PAYMENT_METHOD = "not_sale_date", "dispatch", "whole", "payment_method"
# These are said of cells.
REFUND, VOID, NOBODY = "refund", "void", "nobody"
TOTAL, YES, NO, TICKED, NO_ANSWER = "total", "yes", "no", "ticked", "no_answer"
STREET, KNOWN_PLACE, TITLE = "street", "known_place", "title"
COMMON_NAME, FAMILY_NAME, NOT_A_PERSON = "common_name", "family_names", "not_a_person"


def named(name: str, *topics: str) -> bool:
    """Whether a term of any of the topics is among the name's words."""
    return any(_has_term(_readings(name), topic) for topic in topics)


def mentions(text: str, topic: str) -> bool:
    """As `named`, for a cell: its words are not taken apart, and it is not remembered."""
    return _has_term(f" ^ {plain(text)} $ ", topic)


def is_term(text: str, topic: str) -> bool:
    """Whether the whole of the text is one of the topic's terms."""
    found = plain(text)
    return f" {found} " in terms(topic) or f" ^ {found} $ " in terms(topic)


def is_year(name: str, value: float) -> bool:
    return 1800 < value < 2200 and named(name, YEAR)


def is_key_name(name: str) -> bool:
    return named(name, KEY)


def protected_levels(levels: Iterable[str]) -> bool:
    """Whether the levels include a pair, such as male and female, that shows a protected characteristic."""
    found = set(map(plain, levels))
    pairs = (pair for language in languages() for pair in entries(language["cells"]["protected_levels"]))
    # Two single letters also turn up among grades and sizes, so they need to be nearly all there is.
    telling = (pair for pair in pairs if len(pair) > 3 or len(found) <= 3 or not pair.isascii())
    return any(found.issuperset(map(plain, pair.split("/"))) for pair in telling)


@cache
def month_names() -> dict[str, int]:
    """Each month's number, by its names and abbreviations as `plain` spells them."""
    return {
        plain(name): number
        for language in languages()
        for number, names in enumerate(entries(language["months"]), 1)
        for name in names.split("/")
    }


def _has_term(reading: str, topic: str) -> bool:
    index = terms_by_word(topic)
    return any(term in reading for word in ("", *reading.split()) for term in index.get(word, ()))


@lru_cache(maxsize=10_000)
def _readings(name: str) -> str:
    """The name's words, a line each as written and as taken apart, between the marks that terms anchor to."""
    written = words(name)
    apart = [part for word in written for part in split_compound(word)]
    return "\n".join(f" ^ {' '.join(reading)} $ " for reading in {tuple(written), tuple(apart)})
