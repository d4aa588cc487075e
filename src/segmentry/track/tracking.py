"""The track step: compare the candidate with the model in force, and publish one of them."""

from datetime import date
from typing import NamedTuple

import numpy as np
import pandas as pd

from segmentry.clean.cleaning import Cleaning
from segmentry.clean.parse import Parser
from segmentry.cluster.assigner import Assigned, Assigner
from segmentry.common.arrays import Array
from segmentry.common.errors import SegmentryError
from segmentry.common.names import match_column
from segmentry.common.weighing import drawn
from segmentry.config.study import Study
from segmentry.fit.assess import assess
from segmentry.fit.groups import Groups
from segmentry.fit.judgement import Fit
from segmentry.model.build import build_model
from segmentry.model.lineage import Lineage
from segmentry.model.model import Model, measure_rows
from segmentry.scale.space import Cases
from segmentry.sweep.evidence import Sweep
from segmentry.sweep.indices import measure_scatter
from segmentry.track.candidate import Candidate, choose_candidate, weighed
from segmentry.track.changes import NAME_WITHHELD, Refit, Tracking
from segmentry.track.decide import decide
from segmentry.track.drift import measure_drift
from segmentry.track.match import Matching, match_segments, recognised
from segmentry.track.structure import real_changes


class Tracked(NamedTuple):
    model: Model
    fit: Fit
    tracking: Tracking


def track(
    sample: pd.DataFrame,
    cleaning: Cleaning,
    sweep: Sweep,
    fresh: Model,
    fit: Fit,
    lineage: Lineage,
    study: Study,
    threads: int,
) -> Tracked:
    """`fresh` and `fit` are what this drop gives on its own."""
    old, unique = _in_force(lineage, cleaning), sample[~cleaning.uncounted]
    values, new_values = old.recipe.parser.parse_what_is_there(unique), fresh.recipe.parser.parse(unique)
    drift = measure_drift(old, values)
    # In its old unit, a rescaled column still tells which segment is which.
    restored = values.assign(**{name: values[name] / factor for name, factor in drift.units.items()})
    before, _ = measure_rows(old.recipe, old.assigner, restored)
    points, fitted = fresh.recipe.points(new_values), _fitted(fresh, new_values)
    weights, swept = cleaning.weights[~cleaning.uncounted], fitted.copy()
    swept[fitted] = drawn(weights[fitted])
    prepared = old.assigner.distance.prepare(old.recipe.points(restored))
    kin = recognised(old, prepared, before) if drift.far_rose else before

    def follow(assigner: Assigner) -> tuple[Matching, float]:
        """Which segment is which, and the share of the rows that change segment."""
        after = assigner.assign(points).label
        matching = match_segments(old, kin.label, old.is_far(kin), after, assigner.k, lineage.next_id)
        numbers = fresh.replace(segments=matching.segments).ids
        return matching, float(np.mean(old.ids[before.label] != numbers[after]))

    changed, personal = study.changed_since(old.shaping), _personal_features(old, cleaning)
    real = real_changes(old, prepared, kin.label, follow(fit.assigner)[0], fit.assessment)
    candidate = Candidate(fit.assigner, fit.params)
    if not (changed or personal):
        questions = fresh.recipe.questions
        candidate = choose_candidate(old, fit, sweep, points[swept], kin.label[swept], real, study, questions)
        if cleaning.case_weight and candidate.assigner is not fit.assigner:
            candidate = weighed(
                fit.method, candidate, Cases(points=points[fitted], weights=weights[fitted]), study, questions
            )
    matching, moved = follow(candidate.assigner)
    after, only_recut = candidate.assigner.assign(points), candidate.assigner.k > old.assigner.k and not real
    refit = Refit(
        k=candidate.assigner.k,
        gain=_gain(old, prepared, before, after, swept, only_recut),
        moved=moved,
        events=matching.events,
        real=bool(real) and any(event.kind != "survived" for event in matching.events),
        carried=candidate.carried,
    )
    replace, reason = decide(study.track, changed, personal, drift, refit, fit.assessment.verdict == "natural")
    earlier = [*old.segments, *_without_private_names(lineage.previous, cleaning).segments]
    tracking = Tracking(
        previous=lineage.version,
        previous_drop=lineage.drop,
        previous_names={segment.id: segment.name or NAME_WITHHELD for segment in earlier},
        previous_colours={segment.id: segment.colour for segment in earlier},
        decision="refit" if replace else "keep",
        reason=reason,
        added_columns=[name for name in cleaning.columns if not match_column(name, lineage.previous.columns)],
        removed_columns=[name for name in lineage.previous.columns if not match_column(name, cleaning.columns)],
        drift=drift,
        refit=refit,
    )
    if not replace:
        kept = old.replace(next_id=lineage.unused_from, columns=cleaning.columns)
        return Tracked(kept, _judged(kept, values, weights, fit, threads), tracking)
    model = fresh
    if candidate.assigner is not fit.assigner:
        fit = fit.replace(assigner=candidate.assigner, params=candidate.params)
        model = build_model(sample, cleaning, fresh.recipe, fit, study, fresh.fitted_on)
        fit = _judged(model, new_values, weights, fit, threads)
    next_id = max(lineage.unused_from, *(segment.id + 1 for segment in matching.segments))
    return Tracked(model.replace(segments=matching.segments, next_id=next_id), fit, tracking)


def _in_force(lineage: Lineage, cleaning: Cleaning) -> Model:
    model = _without_private_names(lineage.in_force.dated(cleaning.parser.as_of), cleaning)
    if not lineage.pinned:
        return _with_new_placeholders(model, cleaning.parser)
    if unused := [name for name in model.recipe.features if name not in cleaning.parser.types]:
        raise SegmentryError(
            f"The pinned model needs '{unused[0]}', which this drop or its settings leave out."
        )
    return model


def _personal_features(old: Model, cleaning: Cleaning) -> list[str]:
    left_out = [
        name for name, column in cleaning.columns.items() if column.personal and column.role != "feature"
    ]
    return [name for name in old.recipe.features if match_column(name, left_out)]


def _fitted(model: Model, values: pd.DataFrame) -> Array:
    return model.recipe.fitted(values, np.zeros(len(values), bool))


def _judged(model: Model, values: pd.DataFrame, weights: Array, fit: Fit, threads: int) -> Fit:
    """The fit, describing this model in place of the fresh one."""
    fitted = _fitted(model, values)
    space, study = model.recipe.space(values[fitted], weights[fitted]), Study.model_validate(model.shaping)
    groups = Groups(space, study, threads)
    assessment = assess(space, model.method, model.assigner, model.params, groups, study, threads)
    return fit.replace(assigner=model.assigner, params=model.params, assessment=assessment, agreement=None)


def _without_private_names(model: Model, cleaning: Cleaning) -> Model:
    """An earlier release may have named a segment after a value that is no longer shown."""
    private = [name for name, column in cleaning.columns.items() if column.personal or column.levels_hidden]
    segments = [
        segment.replace(name=segment.persona or "", named_for=[])
        if any(match_column(part.column, private) for part in segment.named_for)
        else segment
        for segment in model.segments
    ]
    return model.replace(segments=segments)


def _with_new_placeholders(model: Model, drop: Parser) -> Model:
    """A code that first appears in this drop is a blank for the model too, if beyond its bounds."""
    recipe = model.recipe
    parser, placeholders = recipe.parser, dict(recipe.parser.placeholders)
    for name in (name for name in drop.placeholders if name in recipe.numbers and name not in parser.scales):
        codes, today = drop.placeholders[name], parser.as_of or date.min
        values = np.array([(today - code).days if isinstance(code, date) else code for code in codes])
        known = [code in placeholders.get(name, []) for code in codes]
        if (
            parser.types[name] == drop.types[name]
            and (recipe.repairs.numbers[name].outside(values) | known).all()
        ):
            placeholders[name] = codes
    return model.replace(recipe=recipe.replace(parser=parser.replace(placeholders=placeholders)))


def _gain(
    old: Model, prepared: Array, before: Assigned, after: Assigned, fitted: Array, only_recut: bool
) -> float:
    """The fall in squared distances to the segments' means, or in the share of noise if that is larger.

    Both models are measured on the old one's axes, so that rescaling alone gains nothing.
    """
    was, now = (np.where(found.label < 0, found.runner_up, found.label)[fitted] for found in (before, after))
    prepared = np.asfortranarray(prepared[fitted])
    cost = float(((prepared - old.reference.means[was]) ** 2).sum())
    # More cuts always lie closer, which is no gain.
    closer = 1 - measure_scatter(prepared, was if only_recut else now).within / cost if cost else 0.0
    return max(closer, float(np.mean(before.label < 0) - np.mean(after.label < 0)), 0.0)
