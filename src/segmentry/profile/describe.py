"""The profile step: describe and name the segments."""

import pandas as pd

from segmentry.clean.cleaning import Cleaning
from segmentry.common import vocabulary
from segmentry.common.errors import SegmentryError
from segmentry.common.names import require_column
from segmentry.config.study import Study
from segmentry.fit.judgement import Fit
from segmentry.model.edits import mark_of
from segmentry.model.model import NOISE_NAME, Model, Segment
from segmentry.profile.assignment import model_values
from segmentry.profile.columns import Segmented, profile_columns
from segmentry.profile.disclosure import Gate
from segmentry.profile.edit_warnings import edit_warnings
from segmentry.profile.labels import column_labels, row_noun
from segmentry.profile.naming import name_segments
from segmentry.profile.outcome_finding import find_outcomes
from segmentry.profile.overlap import Overlap
from segmentry.profile.portraits import ColumnProfile, Profile, SegmentProfile
from segmentry.profile.renaming import find_renames, is_still_true, kept_names
from segmentry.profile.totals import Totals
from segmentry.profile.trade_names import card_lines, is_trade_name, trade_names
from segmentry.profile.traits import traits_of, varied
from segmentry.profile.warnings import find_warnings
from segmentry.track.changes import Tracking

SHOWN_TRAITS, SHOWN_AMOUNTS = 4, 3


def profile(
    sample: pd.DataFrame,
    cleaning: Cleaning,
    model: Model,
    fit: Fit,
    totals: Totals,
    tracking: Tracking | None,
    study: Study,
) -> tuple[Profile, Model]:
    """Also returns the model with its segments named."""
    counts, weights = cleaning.weights > 0, None
    if cleaning.case_weight:
        sample, weights = sample[counts], cleaning.weights[counts]
    values = cleaning.parser.parse(sample)
    own_values = model_values(sample, values, cleaning, model)
    placed, used = (
        model.place_in_batches(own_values),
        model.recipe.fitted(own_values, cleaning.sampled_duplicates[counts]),
    )
    fitted = Totals.of(
        values[used],
        placed.segment[used],
        placed.flags[used],
        model.next_id,
        cleaning.labels,
        None if weights is None else weights[used],
    )
    ordered = sorted(model.segments, key=lambda segment: segment.id)
    ids = [segment.id for segment in ordered] + [0] * bool(totals.sizes[0])
    gate = Gate(study.report.min_rows)
    withheld = {number for number in ids if gate.too_few(totals.counted[number])}
    # Beside the means of all rows, those of the fitted ones would describe the few that were left out.
    as_all = gate.too_few(totals.counted - fitted.counted)
    fitted = fitted.taking(totals, as_all)
    rows = Segmented(values, placed.segment, weights, ids, totals, fitted, used | as_all[placed.segment])
    columns = profile_columns(rows, cleaning, model.recipe, column_labels(study, cleaning, tracking), gate)
    scales, noun = cleaning.parser.scales, row_noun(study, cleaning, model)
    secret = {segment.id for segment in ordered if _names_a_secret(segment, columns, cleaning)}
    # A segment with too few rows to describe cannot show that its name is wrong.
    untrue = {
        segment.id
        for place, segment in enumerate(ordered)
        if totals.counted[segment.id] >= gate.min_rows and not is_still_true(segment, place, columns, scales)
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
    overlap = Overlap(values, weights, columns, cleaning.labels)
    given = kept_names(nameable, study.profile.labels, bool(model.transactions)) | trade
    named, personas = name_segments(
        nameable, traits[: len(ordered)], columns, overlap, scales, study.profile.personas, withheld, given
    )
    for place, segment in enumerate(named):
        traits[place] = varied(traits[place], segment.named_for, overlap, SHOWN_TRAITS)
    former = tracking.previous_names if tracking else {}
    former = {number: name for number, name in former.items() if number not in secret}
    by_id = {segment.id: segment for segment in named}
    stability = dict(zip(model.ids.tolist(), fit.assessment.stability, strict=False))
    amounts = _amounts(columns, study)
    segments = [
        SegmentProfile(
            id=number,
            name=by_id[number].name if number else NOISE_NAME,
            colour=by_id[number].colour if number else None,
            size=totals.sizes[number],
            weight=totals.weights[number],
            share=totals.weights[number] / totals.weights.sum(),
            fitted=fitted.counted[number],
            withheld=number in withheld,
            stability=stability.get(number),
            traits=(
                card_lines(place, features, traits[place]) if trade else [trait.text for trait in traits[place]]
            )[:SHOWN_TRAITS],
            amounts={c.label: c.number.shares[place] for c in amounts if c.number and number not in withheld},
            action=personas[number].action if number in personas else "",
            note=personas[number].note if number in personas else "",
            edit=mark_of(model.edits, number),
        )
        for place, number in enumerate(ids)
    ]
    found = Profile(
        segments=segments,
        renamed=find_renames(ordered, named, former, untrue, study.profile.personas),
        columns=columns,
        noun=noun,
        assigned=totals.sizes.sum(),
        fitted=used.sum(),
        case_weight=cleaning.case_weight,
        flags=totals.flagged(),
        amount_columns=[column.name for column in amounts],
        unmatched_personas=[
            persona.name for persona in study.profile.personas if persona not in personas.values()
        ],
    )
    # A limit that the user set, or that a ledger gets, is no oversight.
    if "k_max" in study.sweep.model_fields_set:
        fit = fit.replace(choice=fit.choice.replace(at_edge=False))
    found = found.replace(outcomes=find_outcomes(found, rows, cleaning, study, gate))
    warnings = edit_warnings(model, found, study) + find_warnings(found, rows, cleaning, fit, tracking, gate)
    return found.replace(warnings=warnings), model.replace(segments=[by_id[s.id] for s in model.segments])


def _names_a_secret(segment: Segment, columns: list[ColumnProfile], cleaning: Cleaning) -> bool:
    """An inherited name is given up where it speaks of a column or a level that is now withheld."""
    by_name = {column.name: column for column in columns}
    for part in segment.named_for:
        if (column := by_name.get(part.column)) and not column.number:
            occurs = part.level in cleaning.labels.get(part.column, {}).values()
            if not column.category or (occurs and part.level not in column.category.levels):
                return True
    return False


def _amounts(columns: list[ColumnProfile], study: Study) -> list[ColumnProfile]:
    """The columns whose total means something: as set, or the largest of those named like money."""
    numbers = {column.name: column for column in columns if column.type == "number"}
    if study.profile.amounts is not None:
        names = [
            require_column(name, [c.name for c in columns], "profile.amounts") for name in study.profile.amounts
        ]
        if others := [name for name in names if name not in numbers]:
            raise SegmentryError(
                f"profile.amounts: '{others[0]}' is not read as a number. Remove it, or set columns.types."
            )
        return [numbers[name] for name in names]
    money = {
        name: column.number.overall
        for name, column in numbers.items()
        if column.number and column.number.overall_quantiles[0] >= 0 and column.number.overall > 0
        if vocabulary.named(name, vocabulary.MONEY) and not vocabulary.named(name, vocabulary.NOT_A_TOTAL)
    }
    return [numbers[name] for name in sorted(money, key=lambda name: -money[name])[:SHOWN_AMOUNTS]]
