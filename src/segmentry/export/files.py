"""Every file of a version but its report, workbook, slides and its manifest."""

import json
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow as pa
import yaml

from segmentry.common.errors import SegmentryError
from segmentry.common.progress import with_progress
from segmentry.config.methods import METHODS
from segmentry.export.assignments import write_assignments
from segmentry.export.findings import Findings
from segmentry.export.gather import gather_report
from segmentry.export.report_data import REPORT_DATA
from segmentry.export.spreadsheet_text import write_frame
from segmentry.export.sql import model_sql
from segmentry.export.tables import outcomes_table, profile_table
from segmentry.profile.rules_of_thumb import Rulebook
from segmentry.sweep.tables import grid_table, sweep_table


def write_version(
    folder: Path, findings: Findings, rulebook: Rulebook, assignments: Callable[[], Iterator[pa.Table]]
) -> None:
    # Arrow writes the rows without Python's lock, so on another core than all the rest.
    with ThreadPoolExecutor(2) as pool:
        csv = with_progress(assignments(), "writing the assignments", findings.cleaning.reading.rows)
        written = pool.map(
            write_assignments,
            [csv, assignments()],
            [folder / "assignments.csv", folder / "assignments.parquet"],
        )
        _write_summaries(folder, findings, rulebook)
        list(written)


def _write_summaries(folder: Path, findings: Findings, rulebook: Rulebook) -> None:
    report, order = gather_report(findings, rulebook), list(findings.cleaning.columns)
    report.save(folder / REPORT_DATA)
    write_frame(profile_table(findings.profile, order), folder / "profile.csv")
    write_frame(profile_table(findings.profile, order, fitted=True), folder / "centres.csv")
    if findings.profile.outcomes:
        write_frame(outcomes_table(findings.profile), folder / "outcomes.csv")
    write_frame(sweep_table(findings.sweeps), folder / "sweep.csv")
    for sweep in findings.sweeps:
        if METHODS[sweep.candidates.method].finds_k:
            write_frame(grid_table(sweep), folder / f"{sweep.candidates.method}.csv")
    findings.model.save(folder / "model.json")
    try:
        sql = model_sql(findings.model)
    except SegmentryError as reason:
        sql = f"-- {reason}\n"
    settings = findings.study.model_dump(mode="json", exclude_defaults=True)
    texts = {
        "model.sql": sql,
        "config.yaml": yaml.safe_dump(
            {"studies": {findings.identity.study: settings}}, sort_keys=False, allow_unicode=True
        ),
        "summary.json": json.dumps(findings.summary(), indent=1, ensure_ascii=False),
    }
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8")
