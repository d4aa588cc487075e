"""Which column of a ledger is which, from their names and from a sample of whole customers."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import pandas as pd

from segmentry.common import vocabulary as names
from segmentry.common.vocabulary import is_key_name, is_term, named, words
from segmentry.common.wording import listed
from segmentry.ingest.reading import Kind

NEARLY_ALL = 0.9  # leaves room for slips and shared numbers
CONSTANT = 0.98  # of the returning customers; a few move house
LIKE = 0.6, 1.4  # the ratios between two figures for one sale that tax or a discount explains
FEWEST_CASES = 3  # fewer can be chance
LARGEST_COUNT = 20  # a typical whole number up to here may count pieces


class Found(NamedTuple):
    """The answer, or why there is none and the likeliest one."""

    value: str | None
    doubt: str = ""
    where: str | None = None  # the lines on which that amount counts


def customer_columns(kinds: Mapping[str, Kind]) -> dict[str, int]:
    """Those named like the customer, each with its rank: keys come before names and addresses."""
    ranks = {}
    for name in (name for name, kind in kinds.items() if kind != "date"):
        buyer, whole = named(name, names.BUYER), is_term(name, names.BUYER)
        other = named(name, names.SALE, names.KIND, names.PLACE, names.POSTCODE, names.REFERRER)
        if whole or (buyer and _is_key(name) and not other and not _counts_something(name)):
            ranks[name] = 3 if named(name, names.PERSON_KEY) or whole else 2
        elif (buyer and named(name, names.PERSON_NAME, names.CONTACT, names.PHONE) and not other) or is_term(
            name, names.CONTACT
        ):
            ranks[name] = 1
    return dict(sorted(ranks.items(), key=lambda pair: -pair[1]))


def _is_key(name: str) -> bool:
    return (
        is_key_name(name)
        or name.lower().startswith(("n°", "nº"))
        or any(is_term(word, names.KEY_WORD) for word in (words(name)[:1] + words(name)[-1:]))
    )


def _counts_something(name: str) -> bool:
    """As `number_customer_service_calls` does. A customer's number ends in the customer or in the number."""
    certain = named(name, names.KEY, names.PERSON_KEY)
    return not certain and not named(words(name)[-1], names.BUYER, names.KEY_WORD)


def order_columns(kinds: Mapping[str, Kind]) -> list[str]:
    others = (names.LINE, names.LAST, names.NOT_SALE_DATE, names.PIECES, names.BUYER, names.KIND)
    return [
        name
        for name, kind in kinds.items()
        if kind != "date" and named(name, names.SALE) and not named(name, *others)
        if _is_key(name) or (is_term(name, names.SALE) and not named(name, names.LINE_TOTAL))
    ]


def sale_dates(kinds: Mapping[str, Kind]) -> list[str]:
    others = (names.BIRTH, names.FUTURE, names.LAST, names.NOT_SALE_DATE)
    return [name for name, kind in kinds.items() if kind == "date" and not named(name, *others)]


def measures(kinds: Mapping[str, Kind]) -> list[str]:
    codes = (names.POSTCODE, names.PHONE, names.YEAR, names.CALENDAR, names.ENTITY, names.ROW_NUMBER)
    return [
        name
        for name, kind in kinds.items()
        if kind == "number" and (named(name, names.PIECES) or not (_is_key(name) or named(name, *codes)))
    ]


def money_columns(kinds: Mapping[str, Kind]) -> list[str]:
    return [name for name in measures(kinds) if named(name, names.LINE_TOTAL, names.UNIT_PRICE)]


def find_date(sample: pd.DataFrame, kinds: Mapping[str, Kind], customer: str) -> str | None:
    """Of the dates that differ between a customer's lines, the one named for the sale, or else the earliest."""
    dates = [name for name in sale_dates(kinds) if sample[name].notna().any()]
    varying = [name for name in dates if constant_share(sample, name, customer) < 1]

    def rank(name: str) -> tuple[bool, bool, bool, pd.Timestamp, str]:
        gappy = sample[name].count() < len(sample) / 2
        return gappy, named(name, names.DISPATCH), not named(name, names.SALE), sample[name].median(), name

    return min(varying or dates, key=rank, default=None)


def find_order(sample: pd.DataFrame, kinds: Mapping[str, Kind], customer: str) -> str | None:
    """Of the keys named for a sale, the coarsest that does not join different customers."""
    fitting = [
        name
        for name in order_columns(kinds)
        if name != customer and sample[name].count() >= len(sample) / 2
        if sample[name].nunique() >= NEARLY_ALL * len(sample[[name, customer]].dropna().drop_duplicates())
    ]
    return min(fitting, key=lambda name: (sample[name].nunique(), name), default=None)


def constant_share(sample: pd.DataFrame, name: str, key: str) -> float:
    """Among the key's values with several rows."""
    groups = sample.groupby(key, sort=False)[name]
    several = groups.size() > 1
    return float((groups.nunique(dropna=False)[several] == 1).mean()) if several.any() else 1


def find_amount(
    sample: pd.DataFrame, kinds: Mapping[str, Kind], order: str | None, taken: Collection[str | None]
) -> Found:
    numbers = [name for name in measures(kinds) if name not in taken and sample[name].notna().any()]
    plain = [
        name
        for name in numbers
        if not named(name, names.NOT_TAKINGS, names.BUYER, names.LAST)
        or is_term(name, names.UNIT_PRICE)
        or _only_qualified(name)
    ]
    prices = [n for n in plain if named(n, names.UNIT_PRICE) and not _is_total_price(n)]
    prices = [name for name in prices if not named(name, names.NOT_TAKINGS)] or prices  # a cost beside a price
    plain = [name for name in plain if name in prices or not is_term(name, names.UNIT_PRICE)]
    pieces = [
        n for n in plain if n not in prices and named(n, names.PIECES) and _is_whole_or_unnamed(sample[n], n)
    ]
    totals = [n for n in plain if n not in prices + pieces and named(n, names.LINE_TOTAL)]
    product = None
    if prices and pieces:
        product = sample[prices[0]] * sample[pieces[0]]
    shared = [name for name in totals if order and is_the_orders(sample, name, order)]
    totals = [name for name in totals if name not in shared]
    if product is not None:
        # A total that many lines lack is an order's, on its first line alone.
        totals = [name for name in totals if sample[name].count() >= NEARLY_ALL * product.count()]
        ratios = {name: _ratio(sample[name], product) for name in totals}
        if like := [name for name in totals if LIKE[0] < ratios[name] < LIKE[1]]:
            return Found(min(like, key=lambda name: (round(abs(ratios[name] - 1), 2), name)))
        doubt = ""
        if totals:
            doubt = f"'{totals[0]}' is not quantity × price, and either could be the amount"
        elif len(prices) > 1 or len(pieces) > 1:
            doubt = f"the amount could be made from {listed(map(repr, pieces + prices))} in several ways"
        return Found(f"{_spelled(pieces[0])} * {_spelled(prices[0])}", doubt)
    if totals:
        best = max(totals, key=lambda name: (sample[name].abs().sum(), name))
        if prices and (sample[best].dropna() % 1 == 0).all() and sample[best].median() <= LARGEST_COUNT:
            return Found(
                f"{_spelled(best)} * {_spelled(prices[0])}", f"'{best}' could be money or a number of pieces"
            )
        if any(not LIKE[0] < _ratio(sample[name], sample[best]) < LIKE[1] for name in totals):
            return Found(best, f"any of {listed(map(repr, totals), last='or')} could be the amount")
        return Found(best)
    if prices:
        others = [name for name in plain if name not in prices and _could_count(sample[name])]
        if others:
            return Found(f"{_spelled(others[0])} * {_spelled(prices[0])}", f"'{others[0]}' could be a quantity")
        return Found(
            prices[0], f"any of {listed(map(repr, prices), last='or')} could be the amount" * (len(prices) > 1)
        )
    if shared and order:
        doubt = f"'{shared[0]}' is a whole order's total, which each of its lines would count again"
        if first := _first_lines(sample, kinds, order):
            return Found(shared[0], doubt, first)
        return Found(None, f"{doubt}. Export one row per order, or add each line's own amount or its number")
    # Money has decimals, where a key or a count has none.
    likeliest = min(plain or numbers, key=lambda name: (sample[name].dropna() % 1 == 0).all(), default=None)
    return Found(likeliest, "no column is named like the amount of a sale")


def _only_qualified(name: str) -> bool:
    """Such as `total incl VAT`, which is a total and not a tax."""
    return bool(
        {"incl", "excl", "inc", "ex", "including", "excluding", "after", "before", "with"} & set(words(name))
    )


def _is_total_price(name: str) -> bool:
    """`total price` is a line's total, and `net price` is not."""
    return named(name, names.WHOLE)


def _is_whole_or_unnamed(cells: pd.Series, name: str) -> bool:
    return not named(name, names.LINE_TOTAL) or bool((cells.dropna() % 1 == 0).all())


def _could_count(cells: pd.Series) -> bool:
    filled = cells.dropna()
    return bool((filled % 1 == 0).all() and filled.mode()[0] == 1 and filled.nunique() > 1)


def _ratio(cells: pd.Series, other: pd.Series) -> float:
    return float((cells / other.where(other != 0)).abs().median())


def is_the_orders(sample: pd.DataFrame, name: str, order: str) -> bool:
    """Whether an order's lines all repeat one figure, though the figure differs between orders."""
    lines = sample.drop_duplicates()
    several = int((lines[order].value_counts() > 1).sum())
    return (
        several >= FEWEST_CASES
        and lines[name].nunique() > FEWEST_CASES
        and constant_share(lines, name, order) >= NEARLY_ALL
    )


def _first_lines(sample: pd.DataFrame, kinds: Mapping[str, Kind], order: str) -> str | None:
    """A condition that just one line of every order meets, where a column numbers them."""
    for name in (name for name, kind in kinds.items() if kind == "number"):
        first = sample[name].min()
        if (sample[name].eq(first).groupby(sample[order]).sum() == 1).all():
            return f"{_spelled(name)} = {first:g}"
    return None


def _spelled(name: str) -> str:
    return name if name.isidentifier() else '"' + name.replace('"', '""') + '"'


def find_attributes(sample: pd.DataFrame, customer: str, date: str, candidates: list[str]) -> list[str]:
    """Those that returning customers keep, and that would not look so merely by being mostly one value."""
    days = sample[date].dt.normalize().groupby(sample[customer], sort=False).transform("nunique")
    returning = sample[days > 1]
    if returning[customer].nunique() < FEWEST_CASES:
        return []
    lines = returning.groupby(customer, sort=False).size().to_numpy()
    found = []
    for name in candidates:
        commonest = returning[name].value_counts(normalize=True, dropna=False).iloc[0]
        by_chance, constant = (commonest**lines).mean(), constant_share(returning, name, customer)
        if commonest < 1 and constant >= CONSTANT and 1 - constant < (1 - by_chance) / 4:
            found.append(name)
    return found
