"""Inherited names that have stopped being true, and telling the reader which names changed."""

from segmentry.config.study import Persona
from segmentry.model.model import NamePart, Segment
from segmentry.profile.naming import CLEARLY, UNDESCRIBED
from segmentry.profile.portraits import ColumnProfile, Rename
from segmentry.profile.traits import level_lifts
from segmentry.track.changes import NAME_WITHHELD

# A trait earns a name at 0.25 standard deviations, or a level at 30% of the rows, and keeps it down to
# `CLEARLY` or this share. So a segment at the border is not renamed back and forth.
LEAST_SHARE = 0.2


def is_still_true(segment: Segment, place: int, columns: list[ColumnProfile]) -> bool:
    by_name = {column.name: column for column in columns}
    return all(
        part.column in by_name and _holds(part, place, by_name[part.column]) for part in segment.named_for
    )


def _holds(part: NamePart, place: int, column: ColumnProfile) -> bool:
    if column.number and part.level is None:
        sign = 1 if part.high else -1
        # The card shows means, so they must not point the other way. One that is withheld is NaN, and passes.
        contradicted = sign * (column.number.centre(place) - column.number.overall) < 0
        return sign * column.standing[place] > CLEARLY and not contradicted
    if not (category := column.category):
        return False
    if part.level in category.levels:
        level = category.levels.index(part.level)
    elif part.level == "" and category.yes is not None:
        return (1 if part.high else -1) * column.standing[place] > CLEARLY
    else:
        return False
    shares, lifts = level_lifts(category, place)
    return bool(shares[level] >= LEAST_SHARE and lifts[level] > CLEARLY)


def find_renames(
    inherited: list[Segment],
    named: list[Segment],
    former: dict[int, str],
    untrue: set[int],
    personas: list[Persona],
) -> list[Rename]:
    """`former` has the previous version's names, and `untrue` the segments whose own name has lapsed."""
    renames = []
    for before, now in zip(inherited, named, strict=True):
        was = former.get(now.id, NAME_WITHHELD)
        if was in (now.name, NAME_WITHHELD, UNDESCRIBED):
            continue
        if before.persona:
            lapsed = before.persona != now.persona and any(p.name == before.persona for p in personas)
        else:
            lapsed = now.id in untrue or bool(before.name and not before.named_for and now.named_for)
        renames.append(Rename(segment=now.id, was=was, now=now.name, no_longer_true=lapsed))
    return renames
