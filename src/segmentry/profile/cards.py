"""The words on the segments' cards: a name that is kept, traded or new, and the traits below it."""

from typing import NamedTuple

from segmentry.clean.cleaning import Cleaning
from segmentry.config.publishing import Persona
from segmentry.config.study import Study
from segmentry.model.model import Model, Segment
from segmentry.profile.columns import Segmented
from segmentry.profile.naming import name_segments
from segmentry.profile.overlap import Overlap
from segmentry.profile.portraits import ColumnProfile, Noun, Rename
from segmentry.profile.renaming import find_renames, is_still_true, kept_names
from segmentry.profile.trade_names import card_lines, is_trade_name, trade_names
from segmentry.profile.traits import named_numbers, traits_of, varied
from segmentry.track.changes import Tracking

SHOWN_TRAITS = 4


class Cards(NamedTuple):
    segments: dict[int, Segment]  # by number, with their names
    personas: dict[int, Persona]
    traits: list[list[str]]  # for each of `Segmented.ids`
    renamed: list[Rename]


def write_cards(
    rows: Segmented,
    columns: list[ColumnProfile],
    withheld: set[int],
    noun: Noun,
    cleaning: Cleaning,
    model: Model,
    tracking: Tracking | None,
    study: Study,
) -> Cards:
    ids, scales = rows.ids, cleaning.parser.scales
    ordered = sorted(model.segments, key=lambda segment: segment.id)
    secret = {segment.id for segment in ordered if _names_a_secret(segment, columns, cleaning)}
    # A segment with too few rows to describe cannot show that its name is wrong.
    untrue = {
        segment.id
        for place, segment in enumerate(ordered)
        if rows.totals.counted[segment.id] >= study.report.min_rows
        if not is_still_true(segment, place, columns, scales)
    }
    nameable = [s.replace(named_for=[]) if s.id in secret | untrue else s for s in ordered]

    features = [column for column in columns if column.is_feature]
    traits = [traits_of(place, features, scales) for place in range(len(ids))]
    trade = (
        trade_names(ids, columns, model.preparation, noun.many)
        if model.preparation and model.transactions
        else {}
    )
    if tracking and tracking.decision == "keep":  # campaigns go by the names, so they last as long as the model
        trade |= {
            s.id: s.name
            for s in nameable
            if s.id in trade and s.named_for and not s.persona and is_trade_name(s.name)
        }
    overlap = Overlap(rows.values, rows.weights, columns, cleaning.labels)
    given = kept_names(nameable, study.profile.labels, bool(model.transactions)) | trade
    named, personas = name_segments(
        nameable, traits[: len(ordered)], columns, overlap, scales, study.profile.personas, withheld, given
    )
    for place, segment in enumerate(named):
        told = {trait.part.column for trait in traits[place]}
        untold = named_numbers(place, features, [part for part in segment.named_for if part.column not in told])
        traits[place] = varied(traits[place] + untold, segment.named_for, overlap, SHOWN_TRAITS)
    former = tracking.previous_names if tracking else {}
    former = {number: name for number, name in former.items() if number not in secret}
    lines = [
        card_lines(place, features, own) if trade else [trait.text for trait in own]
        for place, own in enumerate(traits)
    ]
    return Cards(
        segments={segment.id: segment for segment in named},
        personas=personas,
        traits=[own[:SHOWN_TRAITS] for own in lines],
        renamed=find_renames(ordered, named, former, untrue, study.profile.personas),
    )


def _names_a_secret(segment: Segment, columns: list[ColumnProfile], cleaning: Cleaning) -> bool:
    """An inherited name is given up where it speaks of a column or a level that is now withheld."""
    by_name = {column.name: column for column in columns}
    for part in segment.named_for:
        if (column := by_name.get(part.column)) and not column.number:
            occurs = part.level in cleaning.labels.get(part.column, {}).values()
            if not column.category or (occurs and part.level not in column.category.levels):
                return True
    return False
