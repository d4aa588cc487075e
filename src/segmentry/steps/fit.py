"""Chooses a clustering, judges it, and makes it a model."""

import pandas as pd

from segmentry.clean.cleaning import Cleaning
from segmentry.config.study import Study
from segmentry.fit.fitting import fit_model
from segmentry.fit.judgement import Fit
from segmentry.model.build import build_model
from segmentry.model.model import Model
from segmentry.scale.recipe import Recipe
from segmentry.scale.space import Space
from segmentry.steps.earlier import lineage_of
from segmentry.sweep.evidence import Sweep
from segmentry.track.numbering import numbers_like, renumbered


def fit_candidate(
    sample: pd.DataFrame,
    cleaning: Cleaning,
    recipe: Recipe,
    space: Space,
    sweep: list[Sweep],
    previous: Model | None,
    pinned: Model | None,
    numbered_like: Model | None,
    drop: str,
    first_free: int,
    study: Study,
    threads: int,
) -> tuple[Model, Fit]:
    lineage = lineage_of(study, previous, pinned)
    if lineage and (k := lineage.k(study)):  # `auto` chooses a method once, so that later drops compare
        fit = fit_model(space, sweep, study.with_method(lineage.in_force.method), threads, k)
    else:
        fit = fit_model(space, sweep, study, threads)
    model = build_model(sample, cleaning, recipe, fit, study, drop)
    if numbered_like and not previous:  # with a parent, the track step gives the numbers
        model = renumbered(model, numbers_like(model, numbered_like, sample, 1, first_free), numbered_like, 1)
    return model, fit
