"""Keeps the model in force, or replaces it with the candidate under the same numbers."""

import pandas as pd

from segmentry.clean.cleaning import Cleaning
from segmentry.config.study import Study
from segmentry.fit.judgement import Fit
from segmentry.model.model import Model
from segmentry.steps.earlier import Parent, lineage_of
from segmentry.sweep.evidence import Sweep
from segmentry.track.numbering import numbers_like, renumbered
from segmentry.track.tracking import Tracked, track


def keep_or_refit(
    sample: pd.DataFrame,
    cleaning: Cleaning,
    sweep: list[Sweep],
    model: Model,
    fit: Fit,
    previous: Model,
    pinned: Model | None,
    numbered_like: Model | None,
    parent: Parent,
    first_free: int,
    study: Study,
    threads: int,
) -> Tracked:
    lineage = lineage_of(study, previous, pinned, parent, first_free)
    assert lineage
    model, fit, tracking = track(
        sample, cleaning, fit.with_sweeps(sweep)[0], model, fit, lineage, study, threads
    )
    if numbered_like and tracking.decision == "refit":
        numbers = numbers_like(model, numbered_like, sample, lineage.unused_from, first_free)
        model = renumbered(model, numbers, numbered_like, lineage.unused_from)
        events = [
            e.replace(targets=sorted(numbers.get(n, n) for n in e.targets)) for e in tracking.refit.events
        ]
        tracking = tracking.replace(refit=tracking.refit.replace(events=events))
    return Tracked(model, fit, tracking)
