"""The profile step: describe and name the segments."""

import re

import pandas as pd

from segmentry.clean.cleaning import Cleaning
from segmentry.common import vocabulary
from segmentry.common.errors import SegmentryError
from segmentry.common.names import require_column
from segmentry.common.vocabulary.grammar import spelled_out
from segmentry.config.study import Study
from segmentry.fit.judgement import Fit
from segmentry.model.edits import mark_of
from segmentry.model.model import NOISE_NAME, Model
from segmentry.profile.assignment import model_values
from segmentry.profile.cards import write_cards
from segmentry.profile.columns import Segmented, profile_columns
from segmentry.profile.disclosure import Gate
from segmentry.profile.edit_warnings import edit_warnings
from segmentry.profile.labels import column_labels, row_noun
from segmentry.profile.outcome_finding import find_outcomes
from segmentry.profile.portraits import ColumnProfile, Profile, SegmentProfile
from segmentry.profile.totals import Totals
from segmentry.profile.warnings import find_warnings
from segmentry.track.changes import Tracking

SHOWN_AMOUNTS = 3
TOP_RATING = 10  # whole numbers that end here are answers, such as to "work-life balance"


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
    ids = sorted(segment.id for segment in model.segments) + [0] * bool(totals.sizes[0])
    gate = Gate(study.report.min_rows)
    withheld = {number for number in ids if gate.too_few(totals.counted[number])}
    # Beside the means of all rows, those of the fitted ones would describe the few that were left out.
    as_all = gate.too_few(totals.counted - fitted.counted)
    fitted = fitted.taking(totals, as_all)
    rows = Segmented(values, placed.segment, weights, ids, totals, fitted, used | as_all[placed.segment])
    columns = profile_columns(rows, cleaning, model.recipe, column_labels(study, cleaning, tracking), gate)
    noun = row_noun(study, cleaning, model)
    cards = write_cards(rows, columns, withheld, noun, cleaning, model, tracking, study)
    by_id, personas = cards.segments, cards.personas
    stability = dict(zip(model.ids.tolist(), fit.assessment.stability, strict=False))
    amounts = _amounts(columns, values, study)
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
            traits=cards.traits[place],
            amounts={} if number in withheld else _shares(amounts, place),
            action=personas[number].action if number in personas else "",
            note=personas[number].note if number in personas else "",
            edit=mark_of(model.edits, number),
        )
        for place, number in enumerate(ids)
    ]
    found = Profile(
        segments=segments,
        renamed=cards.renamed,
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


def _amounts(columns: list[ColumnProfile], values: pd.DataFrame, study: Study) -> list[ColumnProfile]:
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
        if _names_a_total(name) and not values[name].dropna().isin(range(TOP_RATING + 1)).all()
    }
    return [numbers[name] for name in sorted(money, key=lambda name: -money[name])[:SHOWN_AMOUNTS]]


def _shares(amounts: list[ColumnProfile], place: int) -> dict[str, float]:
    """Of a total under zero, the segment that loses most would else read as the one that earns most."""
    return {
        "the negative total of " * (column.number.total < 0) + column.label: column.number.shares[place]
        for column in amounts
        if column.number
    }


def _names_a_total(name: str) -> bool:
    readings = name, spelled_out(vocabulary.readable(name))
    is_money, is_other = (
        any(vocabulary.named(reading, topic) for reading in readings)
        for topic in (vocabulary.MONEY, vocabulary.NOT_A_TOTAL)
    )
    return is_money and not is_other and not re.search(r"\w[:/]\w", name)  # "Cost:Income" is a ratio
