"""Names for a ledger's segments in the words of the trade, where their figures justify them."""

from collections import defaultdict
from collections.abc import Iterator
from math import isnan
from typing import NamedTuple

from segmentry.prepare.records import ORDERS, RECENCY, SPEND, TENURE, Preparation
from segmentry.profile.portraits import ColumnProfile
from segmentry.profile.traits import Trait

# Silence is judged against the span of the lines, within these days: nobody has lapsed after a fortnight.
SHORTEST_SPAN, LONGEST_SPAN = 180, 730
LAPSED, SLIPPING, NEW = 1 / 2, 1 / 5, 1 / 4
LATE, OVERDUE = 1.5, 3  # times their usual pause between orders
ONE_TIME, REPEAT, LOYAL = 1.3, 2, 4  # orders, on average
BEST, BIG_ORDERS = 1.5, 2  # times the average spend, and the average order
MOSTLY = 0.5  # of purchases

_CARD = {RECENCY: "last bought {} days ago", ORDERS: "{} orders", SPEND: "spent {}"}
_TRADE_WORDS = ("Best", "Loyal", "Big spenders", "New", "Active", "At risk", "Drifting", "Lapsed")


class Figures(NamedTuple):
    recency: float
    orders: float
    spend: float
    tenure: float


def card_lines(place: int, features: list[ColumnProfile], traits: list[Trait]) -> list[str]:
    """Recency, orders and spend, notable or not, so that cards can be compared; then the other traits."""
    by_name = {column.name: column for column in features}
    own = [
        f"{wording.format(column.text(mean))} (average {column.text(column.number.overall)})"
        for name, wording in _CARD.items()
        if (column := by_name.get(name)) and column.number and not isnan(mean := column.number.centre(place))
    ]
    return own + [trait.text for trait in traits if trait.part.column not in _CARD]


def is_trade_name(name: str) -> bool:
    return name.startswith(_TRADE_WORDS)


def trade_names(
    ids: list[int], columns: list[ColumnProfile], preparation: Preparation, noun: str
) -> dict[int, str]:
    """`ids` follow the columns' lists. None is named where the segments are built on other columns."""
    assert preparation.transactions and preparation.span
    numbers = {column.name: column.number for column in columns if column.number}
    built_on = {column.name for column in columns if column.is_feature}
    if not (built_on & {RECENCY, ORDERS, SPEND} and numbers.keys() >= {RECENCY, ORDERS, SPEND, TENURE}):
        return {}
    own = [numbers[name] for name in (RECENCY, ORDERS, SPEND, TENURE)]
    figures = {number: Figures(*(found.centre(place) for found in own)) for place, number in enumerate(ids)}
    figures = {number: found for number, found in figures.items() if number and not isnan(sum(found))}
    overall, days = Figures(*(found.overall for found in own)), min(preparation.span.days, LONGEST_SPAN)
    top = max((found.spend for found in figures.values()), default=0)
    alike: dict[str, list[int]] = defaultdict(list)
    for number, found in figures.items():
        favourites = (
            f", mostly {level}"
            for name, level in preparation.transactions.levels.items()
            if name in built_on
            and name in numbers
            and numbers[name].centre(ids.index(number)) >= MOSTLY > numbers[name].overall
        )
        alike[_name(found, overall, days, found.spend == top, noun) + next(favourites, "")].append(number)
    return {
        number: name + qualifier
        for name, some in alike.items()
        for number, qualifier in _told_apart(some, figures)
    }


def _name(own: Figures, overall: Figures, days: int, spends_most: bool, noun: str) -> str:
    buyers = (
        "one-time buyers"
        if own.orders < ONE_TIME
        else "occasional buyers"
        if own.orders < LOYAL
        else "regulars"
    )
    patience = max(days, SHORTEST_SPAN)
    if own.recency >= LAPSED * patience:
        return f"Lapsed {buyers}"
    # Those who order rarely are not slipping away while they keep to their own pace.
    pause = (own.tenure - own.recency) / (own.orders - 1) if own.orders >= REPEAT else 0
    overdue = own.orders >= LOYAL and own.recency > max(OVERDUE * pause, overall.recency)
    if overdue or own.recency >= max(SLIPPING * patience, LATE * pause):
        return "At risk" if own.orders >= REPEAT or own.spend >= overall.spend else "Drifting away"
    if spends_most and own.spend >= BEST * overall.spend > 0:
        return f"Best {noun}"
    if own.tenure <= NEW * days and own.tenure < overall.tenure / 2:
        return f"New {noun}"
    if own.orders >= max(LOYAL, overall.orders):
        return f"Loyal {noun}"
    if own.spend / own.orders >= BIG_ORDERS * overall.spend / overall.orders > 0:
        return "Big spenders"
    return f"Active {buyers}"


def _told_apart(numbers: list[int], figures: dict[int, Figures]) -> Iterator[tuple[int, str]]:
    """By whichever of spend and recency differs more between them."""
    if len(numbers) == 1:
        yield numbers[0], ""
        return

    def ratio(values: list[float]) -> float:
        return (max(values) + 1) / (max(min(values), 0) + 1)

    spends, silences = ([getattr(figures[number], part) for number in numbers] for part in ("spend", "recency"))
    by_spend = ratio(spends) >= ratio(silences)
    low, middle, high = (
        ("lower spend", "middling spend", "higher spend")
        if by_spend
        else ("seen lately", "quiet a while", "quiet longest")
    )
    ranked = [number for _, number in sorted(zip(spends if by_spend else silences, numbers, strict=True))]
    for place, number in enumerate(ranked):
        yield number, f", {low if place == 0 else high if place == len(ranked) - 1 else middle}"
