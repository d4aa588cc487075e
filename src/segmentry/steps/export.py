"""Writes a version's folder: its tables and model, and the data for its report."""

from functools import partial
from pathlib import Path

import pandas as pd

from segmentry.clean.cleaning import Cleaning
from segmentry.common.spool import Spool
from segmentry.config.study import Study
from segmentry.export.files import write_version
from segmentry.export.findings import Findings, Identity
from segmentry.export.prepared_files import write_prepared
from segmentry.fit.judgement import Fit
from segmentry.model.model import Model
from segmentry.prepare.records import Prepared, joined_files
from segmentry.profile.placed import assignment_tables
from segmentry.profile.portraits import Profile
from segmentry.profile.rules_of_thumb import Rulebook
from segmentry.scale.recipe import Recipe
from segmentry.sweep.evidence import Sweep
from segmentry.track.changes import Tracking


def export_version(
    sample: pd.DataFrame,
    cleaning: Cleaning,
    recipe: Recipe,
    sweep: list[Sweep],
    model: Model,
    fit: Fit,
    tracking: Tracking | None,
    profile: Profile,
    paper: Path | None,
    placed: list[Spool],
    rulebook: Rulebook,
    prepared: Prepared,
    customers: Spool,
    joined: list[Path],
    version: Path,
    identity: Identity,
    study: Study,
) -> None:
    findings = Findings(
        sample, cleaning, recipe, sweep, model, fit, tracking, profile, prepared, study, identity, paper
    )
    version.mkdir(exist_ok=True)
    write_prepared(version, prepared, customers, joined_files(joined))
    write_version(version, findings, rulebook, partial(assignment_tables, model, placed))
