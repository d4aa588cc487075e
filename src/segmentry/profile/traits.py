"""What sets a segment apart, in words and in real units."""

from collections.abc import Callable, Mapping
from math import isnan
from typing import NamedTuple

import numpy as np

from segmentry.common.arrays import Array
from segmentry.common.vocabulary import NO_ANSWER, is_term
from segmentry.common.wording import asking, percent_range
from segmentry.model.model import NamePart
from segmentry.profile.columns import BLANK, OTHER
from segmentry.profile.portraits import CategoryProfile, ColumnProfile

NOTABLE = 0.25  # standard deviations from the average
SHORT_PHRASE = 5  # words; a longer label needs a colon before its figure
SAME = 0.9  # the correlation at which a second trait is no news, even on a card

Scales = Mapping[str, list[str]]  # the answers of ordered columns, lowest first
Overlaps = Callable[[NamePart, NamePart], float]


class Trait(NamedTuple):
    strength: float
    part: NamePart
    text: str
    standing: list[float]  # of every segment, in standard deviations and in this trait's direction
    names_well: bool = True  # unlike a level that only a minority holds, or one such as "unknown"


def traits_of(place: int, features: list[ColumnProfile], scales: Scales) -> list[Trait]:
    """The segment's notable traits, the strongest first."""
    traits = [
        _number_trait(place, column, scales.get(column.name, []))
        if column.number
        else _category_trait(place, column)
        for column in features
        if column.number or column.category
    ]
    labels = {column.label.casefold() for column in features}

    def rank(trait: Trait) -> tuple[float, bool]:
        # "No internet service" recurs under every add-on, and is best told by the column that it speaks of.
        return -round(trait.strength, 9), (trait.part.level or "").casefold().removeprefix("no ") in labels

    return sorted((trait for trait in traits if trait and trait.strength >= NOTABLE), key=rank)


def middling_traits(place: int, features: list[ColumnProfile]) -> list[Trait]:
    """The numbers in which it keeps to the middle while other segments do not. They only complete a name."""
    return [
        Trait(0, NamePart(column=c.name, middling=True), "", [-abs(s - c.standing[place]) for s in c.standing])
        for c in features
        if c.type == "number" and c.number and abs(c.standing[place]) < NOTABLE
        if c.number.overall_quantiles[1] < c.number.quantiles[place][1]
        if c.number.quantiles[place][3] < c.number.overall_quantiles[3]
    ]


def named_numbers(place: int, features: list[ColumnProfile], parts: list[NamePart]) -> list[Trait]:
    """For the parts of a name that are no notable traits, such as a number in the middle of its range."""
    by_name = {column.name: column for column in features}
    return [
        Trait(0, part, _number_text(place, column, f" (average {column.text(column.number.overall)})"), [])
        for part in parts
        if (column := by_name.get(part.column)) and column.number and not isnan(column.number.centre(place))
    ]


def varied(traits: list[Trait], named_for: list[NamePart], overlap: Overlaps, most: int) -> list[Trait]:
    """For a card: those behind the name, then those that tell something else, then the rest."""
    columns = {part.column for part in named_for}
    chosen = [trait for trait in traits if trait.part.column in columns]
    for trait in traits:
        if len(chosen) < most and all(overlap(trait.part, other.part) < SAME for other in chosen):
            chosen.append(trait)
    return [*chosen, *(trait for trait in traits if trait not in chosen)]


def _number_trait(place: int, column: ColumnProfile, answers: list[str]) -> Trait | None:
    assert column.number
    mean, overall, standing = column.number.centre(place), column.number.overall, column.standing[place]
    amount = column.number.overall_quantiles[0] >= 0 and overall > 0
    # With a heavy tail the typical row can stand out where the mean does not, and the card shows means.
    shows = abs(mean - overall) > NOTABLE * min(column.number.spread, overall if amount else np.inf)
    if not (shows and (mean - overall) * standing > 0):
        return None
    comparison = f" (average {column.text(overall)})"
    if amount and not answers and mean >= 1.5 * overall:
        comparison = f", {mean / overall:.1f} times the average"
    # Being high in something says more about a customer than lacking it.
    strength = abs(standing) * (1.15 if standing > 0 else 1)
    part = NamePart(column=column.name, level=_typical_answer(place, column, answers), high=standing > 0)
    if part.level:
        comparison += f", typically “{part.level}”"
    text = _number_text(place, column, comparison)
    return Trait(strength, part, text, list(np.sign(standing) * np.array(column.standing)))


def _number_text(place: int, column: ColumnProfile, comparison: str) -> str:
    assert column.number
    ends_well = column.label[-1].isalpha() and not column.steps and len(column.label.split()) <= SHORT_PHRASE
    label = column.label if ends_well and not any(map(str.isdigit, column.label)) else asking(column.label)
    value = "0 for nearly all" if column.number.nearly_zero[place] else column.text(column.number.means[place])
    if column.steps:  # or the third band of years would read as three years
        value += f" of {column.steps}"
    return f"{label} {value}{comparison}"


def _typical_answer(place: int, column: ColumnProfile, answers: list[str]) -> str | None:
    """The median, where the mean rounds to it too and it is in words and out of the ordinary."""
    assert column.number
    median, mean = column.number.quantiles[place][2], column.number.means[place]
    if not (answers and median % 1 == 0 and abs(median - mean) <= 0.5 < abs(median - column.number.overall)):
        return None
    answer = answers[int(median) - 1]
    return None if answer.isdigit() else answer


def level_lifts(category: CategoryProfile, place: int) -> tuple[Array, Array]:
    """Each level's share of a segment, and by how many standard deviations that exceeds its share of all."""
    # The least that each share may be, so that a level of too few rows is never a trait.
    shares = np.nan_to_num(np.array(category.shares[place])[:, 0])
    overall = np.mean(category.overall, axis=1)
    return shares, (shares - overall) / np.sqrt(np.maximum(overall * (1 - overall), 0.05))


def _category_trait(place: int, column: ColumnProfile) -> Trait | None:
    assert column.category
    category, levels = column.category, column.category.levels
    shares, lifts = level_lifts(category, place)
    best = int(np.argmax(lifts * (shares >= 0.3) * [level not in (BLANK, OTHER) for level in levels]))
    if shares[best] < 0.3 or levels[best] in (BLANK, OTHER):
        return None
    of_most = bool(shares[best] >= 0.5)
    part = NamePart(column=column.name, level=levels[best], most=of_most)
    said, shown = f"{column.label}{' is' * (column.label[-1] not in '?？')} “{levels[best]}”", best
    if (yes := category.yes) is not None:
        part = NamePart(column=column.name, level="", high=best == yes, most=of_most)
        said, shown = f"{asking(column.label)} yes", yes
    line = [shares[shown] for shares in [*category.shares, category.overall]]  # as the table has it
    text = f"{said} for {percent_range(*line[place], line)} (overall {percent_range(*line[-1], line)})"
    standing = [float(level_lifts(category, other)[1][best]) for other in range(len(category.shares))]
    # The fewer rows hold a level, the less it says of the segment.
    return Trait(
        float(lifts[best]) * (1 if shares[best] >= 0.8 else 0.8 if shares[best] >= 0.6 else 0.5),
        part,
        text,
        standing,
        of_most and not is_term(levels[best], NO_ANSWER),
    )
