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
from segmentry.export.report_data import Provenance
from segmentry.export.tables import profile_table
from segmentry.model.model import Model
from segmentry.profile.placed import placed_in
from segmentry.steps.earlier import Parent
from segmentry.steps.export import Identity, findings_of
from segmentry.steps.in_memory import InMemory
from segmentry.sweep.tables import sweep_table


@dataclass(frozen=True, repr=False)
class Result:
    summary: dict[str, Any]
    assignments: pd.DataFrame
    sweep: pd.DataFrame
    profile: pd.DataFrame
    centres: pd.DataFrame
    model: Model
    _chain: InMemory = field(compare=False)

    def __repr__(self) -> str:
        lines = [f"  {s['id']:>2}  {s['size']:>9,}  {s['name']}" for s in self.summary["segments"]]
        warnings = [f"Warning: {warning}" for warning in self.summary["warnings"]]
        return "\n".join([f"{self.summary['k']} segments, {self.summary['verdict']}", *lines, *warnings])

    @property
    def rules(self) -> pd.DataFrame:
        """A rule of thumb per segment. They are found when first asked for."""
        labels = {column.name: column.label for column in self._chain.takes("export", "profile").columns}
        rows = [
            (rule.segment, " and ".join(c.text(labels) for c in rule.conditions), rule.precision, rule.coverage)
            for rule in self._chain.takes("export", "rulebook").rules
        ]
        return pd.DataFrame(rows, columns=["segment", "rule", "precision", "coverage"])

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
        return folder / "report.html"


def segment(
    frame: pd.DataFrame, settings: Mapping[str, Any] | Study | None = None, previous: Model | None = None
) -> Result:
    """Segments a table, with settings as for one study. Given the previous drop's model, it tracks that."""
    if not isinstance(frame, pd.DataFrame):
        raise SegmentryError("segment() takes a DataFrame. Read a file with read_table() first.")
    study = load_study(settings)
    if study.track.pin:
        raise SegmentryError("track.pin names a published version. Here, pass its model as `previous`.")
    provenance = Provenance(
        inputs={}, command="segmentry.segment", release=__version__, code_hash="", libraries={}
    )
    chain = InMemory(
        study,
        {
            "table": frame,
            "previous": previous,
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
        for name in ("sample", "cleaning", "recipe", "sweep", "model", "fit", "tracking", "profile")
    }
    findings = findings_of(**made, paper=None, identity=Identity(), study=study)
    [placed], columns = chain.takes("export", "placed"), list(findings.cleaning.columns)
    return Result(
        summary=findings.summary(),
        assignments=findings.model.frame(placed_in(pa.concat_tables(placed.tables())), frame),
        sweep=sweep_table(findings.sweeps),
        profile=profile_table(findings.profile, columns),
        centres=profile_table(findings.profile, columns, fitted=True),
        model=findings.model,
        _chain=chain,
    )
