"""The track step: compare the candidate with the model in force, and publish one of them."""

from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from segmentry.cluster.assigner import Assigned, Assigner
from segmentry.common.arrays import Array
from segmentry.common.errors import SegmentryError
from segmentry.common.names import match_column
from segmentry.common.weighing import drawn
from segmentry.config.study import Study
from segmentry.fit.judgement import Fit
from segmentry.model.build import build_model
from segmentry.model.lineage import Lineage
from segmentry.model.model import Model, measure_rows
from segmentry.scale.space import Cases
from segmentry.sweep.evidence import Sweep
from segmentry.sweep.indices import measure_scatter
from segmentry.track.candidate import Candidate, choose_candidate, weighed
from segmentry.track.changes import NAME_WITHHELD, Drift, Event, Refit, Tracking
from segmentry.track.decide import decide
from segmentry.track.drift import in_old_units, measure_drift
from segmentry.track.inherited import in_force, personal_features, without_private_names
from segmentry.track.match import Matching, match_segments, recognised
from segmentry.track.numbering import under_merged_numbers
from segmentry.track.published import Publisher, published_events
from segmentry.track.rows import Rows
from segmentry.track.structure import real_changes


class Tracked(NamedTuple):
    model: Model
    tracking: Tracking
    replaced: Model  # the one that was in force, with its edits
    events: list[Event]  # among the fitted segments


def track(
    sweep: Sweep, fresh: Model, fit: Fit, lineage: Lineage, study: Study, publisher: Publisher
) -> Tracked:
    """`fresh` and `fit` are what this drop gives on its own. The model that results has no edits yet."""
    sample, cleaning, _ = publisher.drop
    published, unique = in_force(lineage, cleaning), sample[~cleaning.uncounted]
    old, old_rows, new_rows = published.without_edits(), publisher.rows(published), publisher.rows(fresh)
    values, new_values = old.recipe.parser.parse_what_is_there(unique), fresh.recipe.parser.parse(unique)
    drift = measure_drift(old, values)
    restored = in_old_units(values, drift)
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

    changed, personal = study.changed_since(old.shaping), personal_features(old, cleaning)
    real = real_changes(old, prepared, kin.label, follow(fit.assigner)[0], fit.assessment)
    candidate = Candidate(fit.assigner, fit.params)
    if not (changed or personal):
        questions = fresh.recipe.questions
        candidate = choose_candidate(old, fit, sweep, points[swept], kin.label[swept], real, study, questions)
        if cleaning.case_weight and candidate.assigner is not fit.assigner:
            candidate = weighed(
                fit.method, candidate, Cases(points=points[fitted], weights=weights[fitted]), study, questions
            )
        if study.fit.min_share:
            limited = new_rows.counted.limited(candidate.assigner, study.fit.min_share)
            candidate = candidate._replace(assigner=limited) if limited else Candidate(fit.assigner, fit.params)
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

    @cache
    def refitted() -> Model:
        model = fresh
        if candidate.assigner is not fit.assigner:
            own = fit.replace(assigner=candidate.assigner, params=candidate.params)
            model = build_model(sample, cleaning, fresh.recipe, own, study, fresh.fitted_on)
        next_id = max(lineage.unused_from, *(segment.id + 1 for segment in matching.segments))
        return model.replace(segments=under_merged_numbers(matching.segments, published), next_id=next_id)

    kept = old.replace(next_id=lineage.unused_from, columns=cleaning.columns)
    if_kept = publisher.edited(kept, old_rows)
    if study.edit:  # what a refit would bring is told, and weighed, in the segments that the user has
        if_refitted = publisher.edited(refitted(), new_rows)
        was = if_kept.place_in_batches(restored).segment
        now = if_refitted.ids[if_refitted.assigner.assign(points).label]
        events = published_events(if_kept, was, if_refitted, now, matching.events)
        refit = refit.replace(k=if_refitted.assigner.k, moved=float(np.mean(was != now)), events=events)
    natural, undersized = fit.assessment.verdict == "natural", _undersized(if_kept, old_rows, drift, study)
    replace, reason = decide(study.track, changed, personal, drift, refit, natural, undersized)
    if replace and fit.unmet and not _meets_settings(candidate.assigner, new_rows, study):
        if changed or personal or study.track.refit == "always":
            raise SegmentryError(fit.unmet)
        replace, reason = False, f"{reason} But no refit meets the settings. {fit.unmet}"
    earlier = [*published.segments, *without_private_names(lineage.previous, cleaning).segments]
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
    return Tracked(refitted() if replace else kept, tracking, published, matching.events if replace else [])


def _meets_settings(assigner: Assigner, rows: Rows, study: Study) -> bool:
    shares = rows.counted.shares(assigner)
    return study.fit.k in ("auto", assigner.k) and bool(shares.min() >= (study.fit.min_share or 0))


def _undersized(model: Model, rows: Rows, drift: Drift, study: Study) -> list[int]:
    """Segments below `fit.min_share` by more than chance.

    One that was fitted at the limit often dips under it.
    """
    if not (share := study.fit.min_share) or drift.units:
        return []
    # Chance had a part in the rows that set the border, as it has in these.
    doubt = rows.counted.doubt(share) * np.sqrt(1 + len(rows.sample) / model.reference.rows)
    return sorted(model.ids[:-1][rows.counted.shares(model.assigner) < share - doubt].tolist())


def _fitted(model: Model, values: pd.DataFrame) -> Array:
    return model.recipe.fitted(values, np.zeros(len(values), bool))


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
