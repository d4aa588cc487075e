"""The pipeline's steps, chained in memory."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd
from threadpoolctl import threadpool_limits

from segmentry.clean.cleaning import FrameRows, clean
from segmentry.common.errors import SegmentryError
from segmentry.common.threads import available_threads
from segmentry.config.load import load_study
from segmentry.config.study import Study
from segmentry.export.findings import Findings
from segmentry.export.tables import profile_table
from segmentry.fit.fitting import fit_model
from segmentry.ingest.layout import unique_names
from segmentry.ingest.table import type_frame, wanted_types
from segmentry.ingest.typed_sources import with_index
from segmentry.model.build import build_model
from segmentry.model.lineage import Lineage
from segmentry.model.model import Model
from segmentry.profile.assignment import assign
from segmentry.profile.describe import profile
from segmentry.scale.scaling import scale
from segmentry.sweep.sweeping import sweep_method
from segmentry.sweep.tables import sweep_table
from segmentry.track.tracking import track


@dataclass(frozen=True, repr=False)
class Result:
    summary: dict[str, Any]
    assignments: pd.DataFrame
    sweep: pd.DataFrame
    profile: pd.DataFrame
    centres: pd.DataFrame
    model: Model

    def __repr__(self) -> str:
        lines = [f"  {s['id']:>2}  {s['size']:>9,}  {s['name']}" for s in self.summary["segments"]]
        return "\n".join([f"{self.summary['k']} segments, {self.summary['verdict']}", *lines])


def segment(
    frame: pd.DataFrame, settings: Mapping[str, Any] | Study | None = None, previous: Model | None = None
) -> Result:
    """Segments a table, with settings as for one study. Given the previous drop's model, it tracks that."""
    if not isinstance(frame, pd.DataFrame):
        raise SegmentryError("segment() takes a DataFrame. Read a file with read_table() first.")
    frame = with_index(frame)
    study, threads = load_study(settings), available_threads()
    if study.track.pin:
        raise SegmentryError("track.pin names a published version. Here, pass its model as `previous`.")
    lineage = Lineage(version="", drop=previous.fitted_on, previous=previous) if previous else None
    with threadpool_limits(1, "blas"):
        typed, reading = type_frame(frame, study.read, wanted_types(study.columns))
        sample, cleaning = clean(FrameRows(typed), reading, study, lineage.roles(study) if lineage else None)
        recipe, space = scale(sample, cleaning, study)
        sweeps = [sweep_method(space, method, study, threads) for method in study.methods]
        fit = fit_model(space, sweeps, study, threads, lineage.k(study) if lineage else None)
        model, tracking = build_model(sample, cleaning, recipe, fit, study, drop=""), None
        if lineage:
            model, fit, tracking = track(sample, cleaning, sweeps[0], model, fit, lineage, study, threads)
        placed, totals, _ = assign(typed, 0, cleaning, model)
        found, model = profile(sample, cleaning, model, fit, totals, tracking, study)
    identifier = cleaning.identifier
    identifiers = frame.set_axis(unique_names(frame.columns), axis=1)[identifier] if identifier else None
    order = list(cleaning.columns)
    return Result(
        summary=Findings(
            study, cleaning, sweeps, fit, model, found, tracking, sample=sample, recipe=recipe
        ).summary(),
        assignments=model.frame(placed, identifiers, frame.index),
        sweep=sweep_table(sweeps),
        profile=profile_table(found, order),
        centres=profile_table(found, order, fitted=True),
        model=model,
    )
