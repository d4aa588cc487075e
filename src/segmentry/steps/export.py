"""Writes a version's folder: its tables, model and workbook, and the data for its report."""

from functools import partial
from pathlib import Path

import pandas as pd

from segmentry.clean.cleaning import Cleaning
from segmentry.common.records import Record
from segmentry.common.spool import Spool
from segmentry.config.load import read_yaml
from segmentry.config.study import Study
from segmentry.export.files import write_version
from segmentry.export.findings import Findings
from segmentry.export.prepared_files import write_prepared
from segmentry.export.report_data import Provenance
from segmentry.fit.judgement import Fit
from segmentry.model.model import Model
from segmentry.prepare.records import Prepared, joined_files
from segmentry.profile.placed import assignment_tables
from segmentry.profile.portraits import Profile
from segmentry.profile.rules_of_thumb import Rulebook
from segmentry.reproduce.measures import Measures
from segmentry.reproduce.paper import compare, read_paper
from segmentry.scale.recipe import Recipe
from segmentry.sweep.evidence import Sweep
from segmentry.track.changes import Tracking


class Identity(Record):
    """Which version this is. A result of the Python API is none."""

    study: str | None = None
    drop: str | None = None
    version: str | None = None
    provenance: Provenance | None = None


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
    findings = findings_of(
        sample, cleaning, recipe, sweep, model, fit, tracking, profile, paper, identity, study, prepared
    )
    version.mkdir(exist_ok=True)
    write_version(version, findings, rulebook, partial(assignment_tables, model, placed))
    write_prepared(version, prepared, customers, joined_files(joined))


def findings_of(
    sample: pd.DataFrame,
    cleaning: Cleaning,
    recipe: Recipe,
    sweep: list[Sweep],
    model: Model,
    fit: Fit,
    tracking: Tracking | None,
    profile: Profile,
    paper: Path | None,
    identity: Identity,
    study: Study,
    prepared: Prepared,
) -> Findings:
    sweep = fit.with_sweeps(sweep)
    labels = {column.name: column.label for column in profile.columns}
    tracking = tracking and tracking.worded(labels, profile.noun.many)
    figures = read_paper(read_yaml(paper)) if paper else None
    comparison = compare(figures, Measures(cleaning, sweep, fit, model, sample, figures)) if figures else None
    return Findings(
        study,
        cleaning,
        sweep,
        fit,
        model,
        profile,
        tracking,
        comparison,
        identity.study,
        identity.drop,
        identity.version,
        sample=sample,
        recipe=recipe,
        prepared=prepared,
        provenance=identity.provenance,
    )
