"""Describes and names the segments, and counts who moved."""

from functools import reduce
from operator import add
from pathlib import Path

import pandas as pd

from segmentry.clean.cleaning import Cleaning
from segmentry.common.spool import Spool
from segmentry.config.study import Study
from segmentry.fit.judgement import Fit
from segmentry.model.model import Model
from segmentry.profile.describe import profile
from segmentry.profile.disclosed import rows_in_model
from segmentry.profile.disclosure import Gate
from segmentry.profile.migration import measure_migration
from segmentry.profile.placed import members, published_members
from segmentry.profile.portraits import Profile
from segmentry.profile.totals import Totals
from segmentry.track.changes import Tracking


def describe_segments(
    sample: pd.DataFrame,
    cleaning: Cleaning,
    model: Model,
    fit: Fit,
    tracking: Tracking | None,
    totals: list[Totals],
    placed: list[Spool],
    previous_version: Path | None,
    study: Study,
) -> tuple[Profile, Model]:
    found, named = profile(sample, cleaning, model, fit, reduce(add, totals), tracking, study)
    if previous_version and cleaning.identifier and (before := published_members(previous_version)):
        found = found.replace(migration=measure_migration(before, members(placed), model.next_id))
    return found, named.replace(notice=rows_in_model(named, Gate(study.report.min_rows)))
