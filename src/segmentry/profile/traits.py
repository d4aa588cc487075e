"""What sets a segment apart, in words and in real units."""

from typing import NamedTuple

import numpy as np

from segmentry.common.arrays import Array
from segmentry.common.wording import percent_range
from segmentry.model.model import NamePart
from segmentry.profile.columns import BLANK, OTHER
from segmentry.profile.portraits import CategoryProfile, ColumnProfile

NOTABLE = 0.25  # standard deviations from the average


class Trait(NamedTuple):
    strength: float
    part: NamePart
    text: str


def traits_of(place: int, features: list[ColumnProfile]) -> list[Trait]:
    """The segment's notable traits, the strongest first."""
    traits = [
        (_number_trait if column.number else _category_trait)(place, column)
        for column in features
        if column.number or column.category
    ]
    return sorted((t for t in traits if t and t.strength >= NOTABLE), key=lambda trait: -trait.strength)


def _number_trait(place: int, column: ColumnProfile) -> Trait | None:
    assert column.number
    mean, overall, standing = column.number.centre(place), column.number.overall, column.standing[place]
    amount = column.number.overall_quantiles[0] >= 0 and overall > 0
    # With a heavy tail the typical row can stand out where the mean does not, and the card shows means.
    shows = abs(mean - overall) > NOTABLE * min(column.number.spread, overall if amount else np.inf)
    if not (shows and (mean - overall) * standing > 0):
        return None
    comparison = f" (average {column.text(overall)})"
    if amount and mean >= 1.5 * overall:
        comparison = f", {mean / overall:.1f} times the average"
    # Being high in something says more about a customer than lacking it.
    strength = abs(standing) * (1.15 if standing > 0 else 1)
    part = NamePart(column=column.name, high=standing > 0)
    label = column.label if column.label[-1].isalpha() else f"{column.label}:"
    value = "0 for nearly all" if column.number.nearly_zero[place] else column.text(mean)
    return Trait(strength, part, f"{label} {value}{comparison}")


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
    part = NamePart(column=column.name, level=levels[best])
    said, shown = f"{column.label} is “{levels[best]}”", best
    if (yes := category.yes) is not None:
        part = NamePart(column=column.name, level="", high=best == yes)
        said, shown = f"{column.label}: yes", yes
    own, usual = percent_range(*category.shares[place][shown]), percent_range(*category.overall[shown])
    text = f"{said} for {own} (overall {usual})"
    # A level that only a minority holds may describe a segment but should not name it.
    return Trait(float(lifts[best]) * (0.8 if shares[best] >= 0.6 else 0.5), part, text)
