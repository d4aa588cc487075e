"""Describes and names the segments, and counts who moved."""

from collections.abc import Iterator
from functools import reduce
from operator import add
from pathlib import Path

import pandas as pd
import pyarrow as pa

from segmentry.clean.cleaning import Cleaning
from segmentry.common.arrays import Array
from segmentry.common.spool import Spool
from segmentry.config.study import Study
from segmentry.fit.judgement import Fit
from segmentry.model.model import Model
from segmentry.prepare.records import Prepared
from segmentry.profile.describe import profile
from segmentry.profile.disclosed import rows_in_model
from segmentry.profile.disclosure import Gate
from segmentry.profile.migration import measure_migration
from segmentry.profile.placed import count_segments, members, published_members, published_sizes
from segmentry.profile.portraits import Profile
from segmentry.profile.totals import Totals
from segmentry.track.changes import Tracking


def describe_segments(
    prepared: Prepared,
    earlier: Spool,
    sample: pd.DataFrame,
    cleaning: Cleaning,
    model: Model,
    fit: Fit,
    tracking: Tracking | None,
    totals: list[Totals],
    placed: list[Spool],
    previous_version: Path | None,
    study: Study,
    threads: int,
) -> tuple[Profile, Model]:
    model = model.replace(preparation=prepared.preparation)
    found, named = profile(sample, cleaning, model, fit, reduce(add, totals), tracking, study)
    if previous_version:
        found = _beside_previous(found, previous_version, placed, cleaning)
    if prepared.earlier:
        from segmentry.profile.backtest import backtest

        then = pa.concat_tables(earlier.tables()).to_pandas(use_threads=False)
        found = found.replace(backtest=backtest(then, prepared, named, study, threads))
    if tracking and tracking.moves_rows:
        found = _with_previous_model(found, placed)
    return found, named.replace(notice=rows_in_model(named, Gate(study.report.min_rows)))


def _beside_previous(found: Profile, version: Path, placed: list[Spool], cleaning: Cleaning) -> Profile:
    sizes = published_sizes(version), {segment.id: segment.size for segment in found.segments}
    others = cleaning.columns.keys() - {cleaning.identifier}
    before = published_members(version, others) if cleaning.identifier else None
    migration = measure_migration(before, members(placed), sizes) if before else None
    return found.replace(previous_sizes=sizes[0], migration=migration)


def _with_previous_model(found: Profile, placed: list[Spool]) -> Profile:
    def batches() -> Iterator[tuple[Array, Array]]:
        for table in (table for part in placed for table in part.tables(["segment", "by_previous"])):
            yield table["segment"].to_numpy(), table["by_previous"].to_numpy()

    return found.replace(
        by_previous_model=count_segments(would for _, would in batches()),
        moved_by_refit=sum(int((now != would).sum()) for now, would in batches()),
    )
