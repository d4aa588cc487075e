"""Keeps the model in force, or replaces it with the candidate under the same numbers."""

import pandas as pd

from segmentry.clean.cleaning import Cleaning
from segmentry.config.study import Study
from segmentry.fit.judgement import Fit
from segmentry.model.model import Model
from segmentry.steps.earlier import Parent, lineage_of, with_outcomes
from segmentry.sweep.evidence import Sweep
from segmentry.track.changes import Tracking
from segmentry.track.parts import is_same_fit
from segmentry.track.published import Editing, Publisher
from segmentry.track.tracking import track


def keep_or_refit(
    sample: pd.DataFrame,
    cleaning: Cleaning,
    sweep: list[Sweep],
    model: Model,
    fit: Fit,
    previous: Model,
    pinned: Model | None,
    numbered_like: Model | None,
    seen: Model | None,
    parent: Parent,
    first_free: int,
    editing: Editing | None,
    study: Study,
    threads: int,
) -> tuple[Model, Fit, Tracking]:
    lineage = lineage_of(study, previous, pinned, parent, first_free)
    assert lineage
    publisher = Publisher(
        sample, cleaning, study, editing, seen and with_outcomes(seen, study), lineage.in_force
    )
    model, tracking, replaced, events = track(
        sample, cleaning, fit.with_sweeps(sweep)[0], model, fit, lineage, study, publisher
    )
    if as_seen := publisher.as_seen():
        if not is_same_fit(as_seen, model):
            decision = "keep" if is_same_fit(as_seen, replaced) else "refit"
            tracking = tracking.replace(
                decision=decision, reason="The edits are made on the version that was published."
            )
        model = as_seen
    elif tracking.decision == "refit":
        model, numbers = publisher.numbered(model, numbered_like, lineage.unused_from, first_free)
        events = [event.replace(targets=sorted(numbers.get(n, n) for n in event.targets)) for event in events]
    model, fit = publisher.finished(model, fit, threads, is_kept=tracking.decision == "keep")
    return model, fit, publisher.told(tracking, replaced, model, events)
