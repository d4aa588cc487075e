"""The currency or unit that stands beside a column's numbers."""

import re
from collections import Counter
from collections.abc import Collection
from functools import lru_cache
from itertools import combinations

import pyarrow as pa
import pyarrow.compute as pc

from segmentry.common.errors import SegmentryError
from segmentry.common.vocabulary import MONEY, named
from segmentry.ingest.text_bytes import matches

# These count even in a single cell. Any other prefix or suffix must be shown by the bulk of its column.
CURRENCY_CODES = (
    "USD|EUR|GBP|JPY|CNY|RMB|INR|CHF|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|BRL|MXN|ZAR|SGD|HKD|AED|TRY|RUB"
)
CURRENCY = rf"[A-Z]{{0,2}}\p{{Sc}}|{CURRENCY_CODES}|kr\.?|zł|Kč|Rs\.?|円|元"

OTHER_CODES = (
    "ARS|BDT|BGN|BHD|CLP|COP|CRC|DOP|DZD|EGP|ETB|GHS|IDR|ILS|IQD|ISK|JOD|KES|KRW|KWD|KZT|LKR"
    "|MAD|MYR|NGN|NPR|OMR|PEN|PHP|PKR|QAR|RON|RSD|RWF|SAR|THB|TND|TWD|TZS|UAH|UGX|UYU|VND|XAF|XOF|ZMW"
)
# Two of these in a column are two units. Two other words, as in "12 North" and "3 South", make it text.
_KNOWN = re.compile(
    f"{CURRENCY_CODES}|{OTHER_CODES}"
    "|(?i:rp|rm|ksh|tl|ft|lei|руб|грн|mg|g|kg|t|oz|lb|mm|cm|m|km|in|mi|mile|ml|l|gal|kb|mb|gb|tb|kwh|mwh|mph|km/h"
    "|°c|°f|ms|s|sec|second|min|minute|h|hr|hour|day|week|month|yr|year)"
)
_CODES_OF = {
    "$": "USD CAD AUD NZD SGD HKD MXN ARS CLP COP TWD BRL",
    "US$": "USD", "C$": "CAD", "CA$": "CAD", "A$": "AUD", "AU$": "AUD", "NZ$": "NZD", "S$": "SGD",
    "HK$": "HKD", "MX$": "MXN", "NT$": "TWD", "R$": "BRL", "€": "EUR", "euro": "EUR", "£": "GBP",
    "¥": "JPY CNY", "円": "JPY", "元": "CNY", "RMB": "CNY", "₹": "INR", "rs": "INR PKR LKR NPR", "₩": "KRW",
    "₽": "RUB", "руб": "RUB", "₴": "UAH", "грн": "UAH", "₺": "TRY", "tl": "TRY", "₪": "ILS", "₦": "NGN",
    "₱": "PHP", "฿": "THB", "₫": "VND", "kr": "SEK NOK DKK ISK", "zł": "PLN", "kč": "CZK", "ft": "HUF",
    "lei": "RON", "r": "ZAR", "rp": "IDR", "rm": "MYR", "ksh": "KES", "fr": "CHF",
    "s": "second", "sec": "second", "min": "minute", "h": "hour", "hr": "hour", "yr": "year", "mi": "mile",
}  # fmt: skip
_MEANINGS = {sign.casefold(): set(codes.casefold().split()) for sign, codes in _CODES_OF.items()}

_FIGURE = r"\d(?:[\d.,'’ ]*\d)?"
_AFFIXED = (
    rf"^[-+(]? ?(?:(?P<prefix>\pL{{1,3}}[./]{{0,2}} ?|[\p{{So}}ƒ] ?)(?P<after>-?{_FIGURE})(?:[.,]-)?"
    rf"|(?P<before>{_FIGURE})(?P<suffix> ?[\pL\p{{So}}‰][\pL\pM/]{{0,11}}[23²³]?\.?))\)?$"
)
# Ordinals, times of day, and the words that introduce a reference number.
_NO_UNIT = re.compile(r"(st|nd|rd|th|am|pm|no|nr|id|ref|inv|sku|po|apt|box|lot|v)\.?", re.IGNORECASE)
BULK = 0.5  # of the cells with a digit
FEW_CELLS = 3  # so few distinct cells cannot show that a word is a unit
PROBE = 2_000  # distinct cells that are enough to tell a column's form

MAGNITUDES = {"k": 3, "m": 6, "mn": 6, "mio": 6, "b": 9, "bn": 9}  # powers of ten
SHORTENED = rf"^(?P<figure>.*\d) ?(?P<size>(?i:{'|'.join(MAGNITUDES)}))\.?(?P<rest> ?(?:{CURRENCY})?\)?)$"


def unit_key(unit: str) -> str:
    """The same for "Years", "year" and "yr."."""
    key = unit.strip().rstrip(".").casefold()
    return key[:-1] if len(key) > 2 and key.endswith("s") and not unit.strip().isupper() else key


@lru_cache
def same_unit(first: str, second: str) -> bool:
    """Also for a sign and its code, such as € and EUR."""
    a, b = (_MEANINGS.get(unit_key(unit), {unit_key(unit)}) for unit in (first, second))
    return first.casefold() == second.casefold() or bool(a & b)


def two_units(units: Collection[str]) -> tuple[str, str] | None:
    return next((pair for pair in combinations(sorted(units), 2) if not same_unit(*pair)), None)


def check_unit(name: str, found: str, given: str) -> None:
    if found and given and not same_unit(found, given):
        raise SegmentryError(
            f"Column '{name}' is in {found}, but the model was fitted on {given}. Convert it to {given}."
        )


def currencies(cells: pa.Array) -> set[str]:
    """The currencies and percent signs in cells that are numbers."""
    kinds = pc.replace_substring_regex(cells, r"[\d.,'’ ()+−–-]+", " ").unique()
    signs = pc.extract_regex(pc.utf8_normalize(kinds, "NFKC"), f"(?P<sign>{CURRENCY}|%)").drop_null()
    return set(signs.field("sign").unique().to_pylist())


def affixes(cells: pa.Array) -> pa.StructArray:
    """The parts of those cells that are a number with a word or symbol on one side."""
    cells = pc.utf8_normalize(cells.filter(matches(cells, _AFFIXED)), "NFKC")
    return pc.extract_regex(cells, _AFFIXED).drop_null()


def is_known(unit: str) -> bool:
    # A capital beside a number is more often a seat or a flat than a gram or a litre.
    lone_capital = len(unit) == 1 and unit.isupper() and unit != "M"
    return not lone_capital and bool(_KNOWN.fullmatch(unit) or _KNOWN.fullmatch(unit_key(unit)))


def without_magnitudes(cells: pa.Array) -> pa.Array:
    """Without the letters for thousands and millions, which in 5 M€ could pass for part of the currency."""
    return pc.replace_substring_regex(cells, SHORTENED, r"\1\3")


def is_shortened(distinct: pa.Array, many_values: bool) -> bool:
    """Whether a column has amounts such as $250K or 1.2M, rather than metres, seats or carats."""
    short = distinct.filter(matches(distinct, SHORTENED))  # much quicker than extracting
    if not len(short):
        return False
    short = pc.extract_regex(short, SHORTENED)
    probe = distinct.filter(matches(distinct, r"\d"))
    if currencies(probe) - {"%"}:
        return True
    sizes = set(pc.utf8_lower(short.field("size")).unique().to_pylist())
    lettered = matches(probe, r"\pL").sum()
    # Seats and flats have other letters too, and no decimals.
    telling = "k" in sizes or (len(sizes) > 1 and matches(probe, "[.,]").any())
    return bool(many_values and telling and len(short) > BULK * lettered)


def find_unit(name: str, distinct: pa.Array, given: str | None, many_values: bool) -> str:
    """The word or symbol beside most of a column's numbers, if it makes them amounts rather than labels."""
    probe = distinct.filter(matches(distinct, r"\d"))
    probe = probe[:: len(probe) // PROBE + 1]
    # The dash of INV-001 is no minus.
    parts = [
        part
        for part in affixes(probe).to_pylist()
        if not (part["prefix"].isalpha() and part["after"][0] == "-")
    ]
    written: list[str] = [(part["prefix"] or part["suffix"]).strip() for part in parts]
    if expected := next((unit for unit in written if given and same_unit(unit, given)), ""):
        return expected
    if len(parts) < BULK * len(probe) or not parts:
        return ""
    unit = Counter(sorted(written)).most_common(1)[0][0]
    chosen = [part for part, other in zip(parts, written, strict=True) if same_unit(unit, other)]
    if is_known(unit) and any(is_known(other) and not same_unit(unit, other) for other in set(written)):
        # "1 month" and "2 years" are the levels of a category, but many such values are a fault.
        return unit if many_values and not chosen[0]["prefix"].isalpha() else ""
    fewest = 0 if given is not None and is_known(unit) else FEW_CELLS + 1  # a model vouches for numbers
    if len(chosen) < max(BULK * len(probe), fewest) or _NO_UNIT.fullmatch(unit):
        return ""
    prefix, suffix = chosen[0]["prefix"], chosen[0]["suffix"]
    if suffix:
        common_noun = suffix[0] == " " and (not unit.istitle() or unit.casefold() in name.casefold())
        plainly_unit = is_known(unit) or common_noun
    else:
        plainly_unit = _is_currency(unit) and not prefix.isalpha()
    if plainly_unit or not unit[0].isalpha():
        return unit
    # What is left could be a key, as in C1000 or E11.65. Keys come in one width, or in unbroken runs.
    figures = [part["after"] or part["before"] for part in chosen]
    if len(set(map(len, figures))) == 1 and not (_is_currency(unit) and named(name, MONEY)):
        return ""
    if sum(bool(re.search(r"[.,'’ ]\d{2,3}$", figure)) for figure in figures) > BULK * len(figures):
        return unit
    sizes = [int(figure) for figure in figures if figure.isdigit()] or [0]
    scattered = many_values and max(sizes) - min(sizes) > 2 * len(distinct)
    hinted = named(name, MONEY) or _is_currency(unit) or prefix.endswith(" ") or (suffix and suffix[0] != " ")
    return unit if scattered and hinted else ""


def _is_currency(unit: str) -> bool:
    return (len(unit) == 3 and unit.isupper()) or any(
        map(_KNOWN.fullmatch, _CODES_OF.get(unit_key(unit), "").split())
    )
