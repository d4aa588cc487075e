"""The track step: compare the candidate with the model in force, and publish one of them."""

from datetime import date
from typing import NamedTuple

import numpy as np
import pandas as pd

from segmentry.clean.cleaning import Cleaning
from segmentry.clean.parse import Parser
from segmentry.common.arrays import Array
from segmentry.common.errors import SegmentryError
from segmentry.common.names import match_column
from segmentry.config.study import Study
from segmentry.fit.assess import assess
from segmentry.fit.gaps import find_gaps
from segmentry.fit.judgement import Fit
from segmentry.model.lineage import Lineage
from segmentry.model.model import Model, measure_rows
from segmentry.sweep.evidence import Sweep
from segmentry.sweep.indices import measure_scatter
from segmentry.track.changes import Refit, Tracking
from segmentry.track.decide import decide
from segmentry.track.drift import measure_drift
from segmentry.track.match import match_segments


class Tracked(NamedTuple):
    model: Model
    fit: Fit
    tracking: Tracking


def track(
    sample: pd.DataFrame,
    cleaning: Cleaning,
    sweep: Sweep,
    candidate: Model,
    fit: Fit,
    lineage: Lineage,
    study: Study,
    threads: int,
) -> Tracked:
    old = _without_private_names(lineage.in_force.dated(cleaning.parser.as_of), cleaning)
    if not lineage.pinned:
        old = _with_new_placeholders(old, cleaning.parser)
    if lineage.pinned and (
        unused := [name for name in old.recipe.features if name not in cleaning.parser.types]
    ):
        raise SegmentryError(
            f"The pinned model needs '{unused[0]}', which this drop or its settings leave out."
        )
    rows = sample[~cleaning.sampled_duplicates]
    values, new_values = old.recipe.parser.parse_what_is_there(rows), candidate.recipe.parser.parse(rows)
    drift = measure_drift(old, values)

    # In its old unit, a rescaled column still tells which segment is which.
    restored = values.assign(**{name: values[name] / factor for name, factor in drift.units.items()})
    before, _ = measure_rows(old.recipe, old.assigner, restored)
    after = candidate.assigner.assign(candidate.recipe.points(new_values)).label
    matching = match_segments(old, before.label, old.is_far(before), after, fit.assigner.k, lineage.next_id)
    candidate = candidate.replace(
        segments=matching.segments, next_id=max(lineage.unused_from, *(s.id + 1 for s in matching.segments))
    )

    current = old.assigner.assign(old.recipe.points(values)) if drift.units else before
    fitted = candidate.recipe.fitted(new_values, np.zeros(len(rows), bool))
    same_k = [found.labels for found in sweep.candidates.clusterings if found.k == old.assigner.k]
    refit = Refit(
        k=fit.assigner.k,
        gain=_gain(old, values[fitted], current.label[fitted], same_k[0] if same_k else after[fitted]),
        moved=np.mean(old.ids[current.label] != candidate.ids[after]),
        events=matching.events,
    )
    changed = [name for name, value in study.shaping().items() if old.shaping.get(name, value) != value]
    left_out = [
        name for name, column in cleaning.columns.items() if column.personal and column.role != "feature"
    ]
    personal = [name for name in old.recipe.features if match_column(name, left_out)]
    replace, reason = decide(study.track, changed, personal, drift, refit, fit.assessment.verdict == "natural")
    tracking = Tracking(
        previous=lineage.version,
        previous_drop=lineage.drop,
        previous_names={segment.id: segment.name or f"Segment {segment.id}" for segment in old.segments},
        decision="refit" if replace else "keep",
        reason=reason,
        added_columns=[name for name in cleaning.columns if not match_column(name, lineage.previous.columns)],
        removed_columns=[name for name in lineage.previous.columns if not match_column(name, cleaning.columns)],
        drift=drift,
        refit=refit,
    )
    if replace:
        return Tracked(candidate, fit, tracking)
    space = old.recipe.space(values[old.recipe.fitted(values, np.zeros(len(rows), bool))])
    its_study = Study.model_validate(old.shaping)
    assessment = assess(space, old.assigner, old.params, find_gaps(space, study.seed), its_study, threads)
    kept = old.replace(next_id=lineage.unused_from, columns=cleaning.columns)
    return Tracked(
        kept,
        fit.replace(assigner=old.assigner, params=old.params, assessment=assessment, agreement=None),
        tracking,
    )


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


def _gain(old: Model, values: pd.DataFrame, labels: Array, rival: Array) -> float:
    """By how much squared distances would fall if the centres moved, or the rival's clusters took over."""
    count = len(rival)
    prepared = np.asfortranarray(old.assigner.distance.prepare(old.recipe.points(values[:count])))
    placed = labels[:count] >= 0
    if not placed.any():
        return 0.0
    prepared, labels, rival = prepared[placed], labels[:count][placed], rival[placed]
    cost = float(((prepared - old.reference.means[labels]) ** 2).sum())
    best = min(measure_scatter(prepared, labels).within, measure_scatter(prepared, rival).within)
    return 1 - best / cost if cost else 0.0
