"""Inherited names that have stopped being true, and telling the reader which names changed."""

from segmentry.common.names import name_key
from segmentry.common.vocabulary import plain
from segmentry.config.publishing import Persona
from segmentry.model.model import NamePart, Segment
from segmentry.profile.naming import CLEARLY, UNDESCRIBED
from segmentry.profile.portraits import ColumnProfile, Rename
from segmentry.profile.trade_names import is_trade_name
from segmentry.profile.traits import NOTABLE, Scales, level_lifts
from segmentry.track.changes import NAME_WITHHELD

# A trait earns a name at 0.25 standard deviations, or a level at 30% of the rows, and keeps it down to
# `CLEARLY` or this share. So a segment at the border is not renamed back and forth.
LEAST_SHARE = 0.2
LEAST_MAJORITY = 0.45  # for a level that named the segment as that of most of its rows
NEAR_ANSWER = 0.75  # steps between a segment's mean and the answer in its name, which was earned at 0.5


def is_still_true(segment: Segment, place: int, columns: list[ColumnProfile], scales: Scales) -> bool:
    by_name = {column.name: column for column in columns}
    return all(
        part.column in by_name and _holds(part, place, by_name[part.column], scales.get(part.column, []))
        for part in segment.named_for
    )


def kept_names(segments: list[Segment], labels: dict[str, str], of_ledger: bool) -> dict[int, str]:
    """Inherited names whose traits hold, word for word, unless `profile.labels` has since reworded a column."""
    worded = {name_key(column): plain(label) for column, label in labels.items() if label}
    return {
        segment.id: segment.name.removesuffix(f" ({segment.id})")
        for segment in segments
        if segment.name and segment.named_for and not segment.persona
        if not (of_ledger and is_trade_name(segment.name))
        if all(worded.get(name_key(part.column), "") in plain(segment.name) for part in segment.named_for)
    }


def _holds(part: NamePart, place: int, column: ColumnProfile, answers: list[str]) -> bool:
    if part.middling:
        return bool(column.number) and abs(column.standing[place]) < 2 * NOTABLE
    if column.number and part.level in answers:
        return not abs(answers.index(part.level) + 1 - column.number.means[place]) > NEAR_ANSWER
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
        least, most = category.shares[place][category.yes]
        lost = part.most and (most if part.high else 1 - least) < LEAST_MAJORITY
        return not lost and (1 if part.high else -1) * column.standing[place] > CLEARLY
    else:
        return False
    shares, lifts = level_lifts(category, place)
    return bool(shares[level] >= (LEAST_MAJORITY if part.most else LEAST_SHARE) and lifts[level] > CLEARLY)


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
