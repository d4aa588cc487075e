"""Chooses a clustering, judges it, and makes it a model."""

import pandas as pd

from segmentry.clean.cleaning import Cleaning
from segmentry.clean.prepared_rows import table_of
from segmentry.common.spool import Spool
from segmentry.config.study import Study
from segmentry.fit.fitting import fit_model, fit_rival
from segmentry.fit.judgement import Fit
from segmentry.ingest.reading import Reading
from segmentry.model.build import build_model
from segmentry.model.model import Model
from segmentry.prepare.records import Prepared
from segmentry.scale.recipe import Recipe
from segmentry.scale.space import Space
from segmentry.steps.earlier import lineage_of, with_outcomes
from segmentry.sweep.evidence import Sweep
from segmentry.track.published import Editing, Publisher
from segmentry.track.rows import Drop, Rows


def fit_candidate(
    rows: list[Spool],
    reading: list[Reading],
    prepared: Prepared,
    customers: Spool,
    sample: pd.DataFrame,
    cleaning: Cleaning,
    recipe: Recipe,
    space: Space,
    sweep: list[Sweep],
    previous: Model | None,
    pinned: Model | None,
    numbered_like: Model | None,
    seen: Model | None,
    drop: str,
    first_free: int,
    editing: Editing | None,
    study: Study,
    threads: int,
) -> tuple[Model, Fit]:
    lineage = lineage_of(study, previous, pinned)
    data = Drop(sample, cleaning, table_of(rows, reading, prepared, customers))
    counted = Rows(recipe, data).counted if study.fit.min_share else None
    if lineage and (k := lineage.k(study)):  # `auto` chooses a method once, so that later drops compare
        fit = fit_rival(space, sweep, study.with_fit(method=lineage.in_force.method), threads, k, counted)
    else:
        fit = fit_model(space, sweep, study, threads, counted=counted)
    model = build_model(sample, cleaning, recipe, fit, study, drop)
    if previous:  # the track step gives the numbers, and makes the edits
        return model, fit
    publisher = Publisher(data, study, editing, seen and with_outcomes(seen, study), None, first_free)
    fitted = publisher.as_seen(1) or publisher.numbered(model, numbered_like, 1)[0]
    return publisher.finished(fitted, model, fit, threads)
