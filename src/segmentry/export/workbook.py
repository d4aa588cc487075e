"""segments.xlsx."""

import math
from collections.abc import Iterable, Sequence
from datetime import datetime
from pathlib import Path

import pyarrow as pa
import xlsxwriter

from segmentry.export.findings import Findings
from segmentry.export.tables import profile_table
from segmentry.profile.rules_of_thumb import Rulebook

ASSIGNMENT_ROWS = 50_000


def write_workbook(path: Path, findings: Findings, rulebook: Rulebook, assignments: pa.Table | None) -> None:
    """`assignments` is None past ASSIGNMENT_ROWS."""
    profile = findings.profile
    names = {segment.id: segment.name for segment in profile.segments}
    labels = {column.name: column.label for column in profile.columns}
    means = profile_table(profile, list(findings.cleaning.columns))
    means.insert(1, "name", list(names.values()), allow_duplicates=True)
    with xlsxwriter.Workbook(path, {"in_memory": True}) as book:
        book.set_properties({"created": datetime(2000, 1, 1)})  # so that equal results are equal files
        bold = book.add_format({"bold": True, "bottom": 1})
        formats = {
            "%": book.add_format({"num_format": "0.0%"}),
            "#": book.add_format({"num_format": "#,##0.00"}),
        }

        def add_sheet(
            title: str, headings: Sequence[str], rows: Iterable[Sequence[object]], styles: str = ""
        ) -> None:
            sheet = book.add_worksheet(title)
            widths = [len(heading) for heading in headings]
            cell_formats = [formats.get(style) for style in styles.ljust(len(headings))]
            for place, heading in enumerate(headings):
                sheet.write_string(0, place, heading, bold)
            for line, row in enumerate(rows, 1):
                for place, cell in enumerate(row):
                    # Typed calls, since `write` would turn text into formulas and links.
                    if isinstance(cell, int | float) and math.isfinite(cell):
                        sheet.write_number(line, place, cell, cell_formats[place])
                    elif cell and not isinstance(cell, float):
                        sheet.write_string(line, place, str(cell))
                        widths[place] = max(widths[place], len(str(cell)))
            for place, width in enumerate(widths):
                sheet.set_column(place, place, min(max(width + 2, 11), 70))
            sheet.freeze_panes(1, 0)

        add_sheet(
            "Summary",
            ["segment", "name", "size", "share", "stability", "traits", "action"],
            [
                [s.id, s.name, s.size, s.share, s.stability, "; ".join(s.traits), s.action]
                for s in profile.segments
            ],
            "   %#",
        )
        add_sheet(
            "Profile", list(means), means.astype(object).to_numpy().tolist(), "   " + "#" * (means.shape[1] - 3)
        )
        add_sheet(
            "Rules",
            ["segment", "name", "rule", "precision", "coverage"],
            [
                [
                    r.segment,
                    names[r.segment],
                    " and ".join(c.text(labels) for c in r.conditions),
                    r.precision,
                    r.coverage,
                ]
                for r in rulebook.rules
            ],
            "   %%",
        )
        if assignments is not None:
            add_sheet(
                "Assignments", assignments.column_names, zip(*assignments.to_pydict().values(), strict=True)
            )
        add_sheet("About", ["item", "value"], _about(findings, assignments is not None))


def _about(findings: Findings, has_assignments: bool) -> list[Sequence[object]]:
    assessment = findings.fit.assessment
    too_many = f"This drop has over {ASSIGNMENT_ROWS:,} rows, so they are in assignments.csv only."
    return [
        ("study", findings.name),
        ("drop", findings.drop),
        ("version", findings.version),
        *([("data", "Simulated")] if findings.study.simulate else []),
        ("method", findings.model.method),
        ("verdict", f"{assessment.verdict}: {assessment.verdict_reason}"),
        *(("warning", warning) for warning in findings.profile.warnings),
        *([] if has_assignments else [("assignments", too_many)]),
    ]
