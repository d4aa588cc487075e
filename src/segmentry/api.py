"""The pipeline's chain of steps, run in memory."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from segmentry import __version__
from segmentry.common.errors import SegmentryError
from segmentry.common.home import REPORT_NOTEBOOK
from segmentry.config.load import load_study
from segmentry.config.study import Study
from segmentry.export.findings import Findings, Identity
from segmentry.export.report_data import Provenance
from segmentry.export.tables import outcomes_table, profile_table
from segmentry.model.model import Model
from segmentry.prepare.defaults import with_defaults
from segmentry.prepare.records import ROW, joined_files
from segmentry.profile.placed import placed_in
from segmentry.steps.earlier import Parent
from segmentry.steps.in_memory import InMemory
from segmentry.sweep.tables import sweep_table


@dataclass(frozen=True, repr=False)
class Result:
    summary: dict[str, Any]
    assignments: pd.DataFrame
    sweep: pd.DataFrame
    profile: pd.DataFrame
    centres: pd.DataFrame
    outcomes: pd.DataFrame
    model: Model
    customers: pd.DataFrame | None  # the prepared table, where there is a preparation
    _chain: InMemory = field(compare=False)

    def __repr__(self) -> str:
        lines = [f"  {s['id']:>2}  {s['size']:>9,}  {s['name']}" for s in self.summary["segments"]]
        lines += [f"Sizes are weighted by {name}." for name in [self.summary["case_weight"]] if name]
        warnings = [f"Warning: {warning}" for warning in self.summary["warnings"]]
        return "\n".join([f"{self.summary['k']} segments, {self.summary['verdict']}", *lines, *warnings])

    @property
    def rules(self) -> pd.DataFrame:
        """A rule of thumb per segment. They are found when first asked for."""
        labels = self._chain.takes("export", "profile").labels
        figures = ["precision", "coverage", "precision_range", "coverage_range"]
        rows = [
            {**dict(rule), "rule": " and ".join(condition.text(labels) for condition in rule.conditions)}
            for rule in self._chain.takes("export", "rulebook").rules
        ]
        return pd.DataFrame(rows, columns=["segment", "rule", *figures])

    def write(self, folder: str | Path) -> Path:
        """The files of a version, in a new or empty folder but outside any history.

        Returns the report's path.
        """
        folder = Path(folder)
        folder.mkdir(parents=True, exist_ok=True)
        if any(folder.iterdir()):
            raise SegmentryError(f"{folder} is not empty. Name a new folder.")
        self._chain.run("export", version=folder)
        self._chain.run("report", version=folder, executed=folder / "report.ipynb", page=folder / "report.html")
        self._chain.run("workbook", version=folder, book=folder / "segments.xlsx")
        self._chain.run("slides", version=folder, deck=folder / "slides.pptx")
        return folder / "report.html"


def segment(
    frame: pd.DataFrame, settings: Mapping[str, Any] | Study | None = None, previous: Model | None = None
) -> Result:
    """Segments a table, with settings as for one study. Given the previous drop's model, it tracks that."""
    if not isinstance(frame, pd.DataFrame):
        raise SegmentryError("segment() takes a DataFrame. Read a file with read_table() first.")
    study = load_study(settings)
    study = study.keeping_method(previous.shaping) if previous else study
    if study.track.pin:
        raise SegmentryError("track.pin names a published version. Here, pass its model as `previous`.")
    if study.prepare.transactions and study.prepare.transactions.every:
        raise SegmentryError(
            "prepare.transactions.every makes a history of versions. Use `segmentry run` for it."
        )
    joined = [join.path.expanduser().absolute() for join in study.prepare.join]
    study = study.model_copy(update={"prepare": study.prepare.without_folders()})
    provenance = Provenance(
        inputs={}, command="segmentry.segment", release=__version__, code_hash="", libraries={}
    )
    chain = InMemory(
        study,
        {
            "table": frame,
            "joined": joined,
            "previous": previous,
            **dict.fromkeys(["exports", "period", "rows_were", "editing"]),
            "notebook": Path(study.report.notebook or REPORT_NOTEBOOK).absolute(),
            "sha256": None,
            "drop": "",
            "parent": previous and Parent(drop=previous.fitted_on),
            "first_free": 0,
            "identity": Identity(provenance=provenance),
            "title": study.title or "Segments",
        },
    )
    made = {
        name: chain.takes("export", name)
        for name in ("sample", "cleaning", "recipe", "sweep", "model", "fit", "tracking", "profile", "prepared")
    }
    findings = Findings(**made, study=with_defaults(study, made["prepared"]))
    [placed], columns = chain.takes("export", "placed"), list(findings.cleaning.columns)
    model, places = (
        findings.model.replace(joined=joined_files(joined)),
        placed_in(pa.concat_tables(placed.tables())),
    )
    customers = None
    if model.preparation:
        from segmentry.model.raw import assignments_of

        customers = pa.concat_tables(chain.takes("export", "customers").tables()).to_pandas()
        assignments = assignments_of(model, places, customers, frame)
        del customers[ROW]
    else:
        assignments = model.frame(places, frame)
    return Result(
        summary=findings.summary(),
        assignments=assignments,
        sweep=sweep_table(findings.sweeps),
        profile=profile_table(findings.profile, columns),
        centres=profile_table(findings.profile, columns, fitted=True),
        outcomes=outcomes_table(findings.profile),
        model=model,
        customers=customers,
        _chain=chain,
    )
