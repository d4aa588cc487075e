"""Every file of a version but its report and its manifest."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path

import pyarrow as pa
import yaml

from segmentry.config.study import DENSITY_METHODS
from segmentry.errors import SegmentryError
from segmentry.export.assignments import write_assignments
from segmentry.export.spreadsheet_text import write_frame
from segmentry.export.sql import model_sql
from segmentry.export.tables import grid_table, profile_table, sweep_table
from segmentry.export.workbook import ASSIGNMENT_ROWS, write_workbook
from segmentry.outcome import Outcome
from segmentry.profile.rules import Rulebook
from segmentry.threads import map_threads


def write_version(
    folder: Path, outcome: Outcome, rulebook: Rulebook, assignments: Callable[[], Iterator[pa.Table]]
) -> None:
    order = list(outcome.cleaning.columns)
    write_frame(profile_table(outcome.profile, order), folder / "profile.csv")
    write_frame(profile_table(outcome.profile, order, fitted=True), folder / "centres.csv")
    write_frame(sweep_table(outcome.sweeps), folder / "sweep.csv")
    for sweep in outcome.sweeps:
        if sweep.candidates.method in DENSITY_METHODS:
            write_frame(grid_table(sweep), folder / f"{sweep.candidates.method}.csv")
    outcome.model.save(folder / "model.json")
    try:
        sql = model_sql(outcome.model)
    except SegmentryError as reason:
        sql = f"-- {reason}\n"
    settings = outcome.study.model_dump(mode="json", exclude_defaults=True, exclude={"data", "published"})
    texts = {
        "model.sql": sql,
        "config.yaml": yaml.safe_dump(
            {"studies": {outcome.name: settings}}, sort_keys=False, allow_unicode=True
        ),
        "summary.json": json.dumps(outcome.summary(), indent=1, ensure_ascii=False),
    }
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8")
    small = outcome.profile.assigned <= ASSIGNMENT_ROWS
    write_workbook(
        folder / "segments.xlsx", outcome, rulebook, pa.concat_tables(assignments()) if small else None
    )
    map_threads(
        lambda name: write_assignments(assignments(), folder / name),
        ["assignments.csv", "assignments.parquet"],
        2,
    )
