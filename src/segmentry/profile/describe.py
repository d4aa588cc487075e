"""The profile step: describe and name the segments."""

import pandas as pd

from segmentry.clean.cleaning import Cleaning
from segmentry.common import vocabulary
from segmentry.common.names import require_column
from segmentry.config.study import Study
from segmentry.fit.judgement import Fit
from segmentry.model.model import NOISE_NAME, Model
from segmentry.profile.assignment import model_values
from segmentry.profile.columns import profile_columns
from segmentry.profile.naming import name_segments
from segmentry.profile.portraits import ColumnProfile, Profile, SegmentProfile
from segmentry.profile.totals import Totals
from segmentry.profile.traits import traits_of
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
    values = cleaning.parser.parse(sample)
    own_values = model_values(sample, values, cleaning, model)
    placed, used = (
        model.place_in_batches(own_values),
        model.recipe.fitted(own_values, cleaning.sampled_duplicates),
    )
    fitted = Totals.of(values[used], placed.segment[used], placed.flags[used], model.next_id, cleaning.labels)
    ordered = sorted(model.segments, key=lambda segment: segment.id)
    ids = [segment.id for segment in ordered] + [0] * bool(totals.sizes[0])
    labels = _labels(study, cleaning, tracking)
    columns = profile_columns(values, placed.segment, ids, totals, fitted, cleaning, model.recipe, labels)

    features = [column for column in columns if column.is_feature]
    traits = [traits_of(place, features) for place in range(len(ids))]
    named, personas = name_segments(ordered, traits[: len(ordered)], columns, study.profile.personas)
    by_id = {segment.id: segment for segment in named}
    stability = dict(zip(model.ids.tolist(), fit.assessment.stability, strict=False))
    amounts = _amounts(columns, study)
    segments = [
        SegmentProfile(
            id=number,
            name=by_id[number].name if number else NOISE_NAME,
            colour=by_id[number].colour if number else None,
            size=totals.sizes[number],
            share=totals.sizes[number] / totals.sizes.sum(),
            fitted=fitted.sizes[number],
            stability=stability.get(number),
            traits=[trait.text for trait in traits[place][:SHOWN_TRAITS]],
            amounts={column.label: column.number.shares[place] for column in amounts if column.number},
            action=personas[number].action if number in personas else "",
            note=personas[number].note if number in personas else "",
        )
        for place, number in enumerate(ids)
    ]
    found = Profile(
        segments=segments,
        columns=columns,
        assigned=totals.sizes.sum(),
        fitted=used.sum(),
        flags=totals.flagged(),
        amount_columns=[column.name for column in amounts],
        unmatched_personas=[
            persona.name for persona in study.profile.personas if persona not in personas.values()
        ],
    )
    warnings = find_warnings(found, values, placed.segment, cleaning, fit, tracking)
    return found.replace(warnings=warnings), model.replace(segments=[by_id[s.id] for s in model.segments])


def _labels(study: Study, cleaning: Cleaning, tracking: Tracking | None) -> dict[str, str]:
    known = [*cleaning.columns, *(tracking.removed_columns if tracking else [])]
    for setting in ("longitude", "latitude"):
        if name := getattr(study.profile, setting):
            numbers = [name for name, kind in cleaning.parser.types.items() if kind == "number"]
            require_column(name, numbers, f"profile.{setting}")
    return {
        require_column(name, known, "profile.labels"): label for name, label in study.profile.labels.items()
    }


def _amounts(columns: list[ColumnProfile], study: Study) -> list[ColumnProfile]:
    """The columns whose total means something: as set, or the largest of those named like money."""
    numbers = {column.name: column for column in columns if column.type == "number"}
    if study.profile.amounts is not None:
        return [numbers[require_column(name, numbers, "profile.amounts")] for name in study.profile.amounts]
    money = {
        name: column.number.overall
        for name, column in numbers.items()
        if column.number and column.number.overall_quantiles[0] >= 0 and column.number.overall > 0
        if vocabulary.named(name, vocabulary.MONEY) and not vocabulary.named(name, vocabulary.NOT_A_TOTAL)
    }
    return [numbers[name] for name in sorted(money, key=lambda name: -money[name])[:SHOWN_AMOUNTS]]
