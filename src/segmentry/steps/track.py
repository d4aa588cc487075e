"""Keeps the model in force, or replaces it with the candidate under the same numbers."""

import pandas as pd

from segmentry.clean.cleaning import Cleaning
from segmentry.clean.prepared_rows import table_of
from segmentry.common.spool import Spool
from segmentry.config.study import Study
from segmentry.fit.judgement import Fit
from segmentry.ingest.reading import Reading
from segmentry.model.model import Model
from segmentry.prepare.records import Prepared
from segmentry.steps.earlier import Parent, lineage_of, with_outcomes
from segmentry.sweep.evidence import Sweep
from segmentry.track.changes import Tracking
from segmentry.track.parts import is_same_fit
from segmentry.track.published import Editing, Publisher
from segmentry.track.rows import Drop
from segmentry.track.tracking import track


def keep_or_refit(
    rows: list[Spool],
    reading: list[Reading],
    prepared: Prepared,
    customers: Spool,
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
    fresh, drop = model, Drop(sample, cleaning, table_of(rows, reading, prepared, customers))
    publisher = Publisher(
        drop, study, editing, seen and with_outcomes(seen, study), lineage.in_force, first_free
    )
    model, tracking, replaced, events = track(fit.with_sweeps(sweep)[0], fresh, fit, lineage, study, publisher)
    if as_seen := publisher.as_seen(lineage.unused_from):
        if not is_same_fit(as_seen, model):
            decision = "keep" if is_same_fit(as_seen, replaced) else "refit"
            tracking = tracking.replace(
                decision=decision, reason="The edits are made on the version that was published."
            )
        model = as_seen
    elif tracking.decision == "refit":
        model, numbers = publisher.numbered(model, numbered_like, lineage.unused_from)
        events = [event.replace(targets=sorted(numbers.get(n, n) for n in event.targets)) for event in events]
    model, fit = publisher.finished(model, fresh, fit, threads, is_kept=tracking.decision == "keep")
    return model, fit, publisher.told(tracking, replaced, model, events)
