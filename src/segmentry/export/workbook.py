"""segments.xlsx."""

import math
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import pyarrow as pa
import xlsxwriter

from segmentry.common.wording import weighted_note
from segmentry.export.file_time import NO_TIME
from segmentry.export.report_data import ReportData
from segmentry.export.tables import described_table, profile_table
from segmentry.profile.outcomes import Outcome

ASSIGNMENT_ROWS = 50_000
OUTCOME_HEADINGS = [
    *("outcome", "segment", "name", "value", "low", "high", "lift"),
    *("against the rest", "differs from", "sum with a yes", "amount", "counted as yes", "range"),
]
RANGE_HEADINGS = ["precision, low", "precision, high", "coverage, low", "coverage, high"]


class _Rate(float):
    """A percentage, in a column that also holds means."""


def write_workbook(path: Path, report: ReportData, assignments: pa.Table | None) -> None:
    """`assignments` is None past ASSIGNMENT_ROWS."""
    profile = report.profile
    names = {segment.id: segment.name for segment in profile.segments}
    order = list(report.roles)
    with xlsxwriter.Workbook(path, {"in_memory": True}) as book:
        book.set_properties({"created": NO_TIME})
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
                        own = formats["%"] if isinstance(cell, _Rate) else cell_formats[place]
                        sheet.write_number(line, place, cell, own)
                    elif cell and not isinstance(cell, float):
                        sheet.write_string(line, place, str(cell))
                        widths[place] = max(widths[place], len(str(cell)))
            for place, width in enumerate(widths):
                sheet.set_column(place, place, min(max(width + 2, 11), 70))
            sheet.freeze_panes(1, 0)

        add_sheet(
            "Summary",
            [
                "segment",
                "name",
                "rows" if profile.case_weight else "size",
                "share",
                "stability",
                "traits",
                "action",
            ],
            [
                [s.id, s.name, s.size, s.share, s.stability, "; ".join(s.traits), s.action]
                for s in profile.segments
            ],
            "   %#",
        )
        if profile.outcomes:
            add_sheet("Outcomes", OUTCOME_HEADINGS, _outcomes(profile.outcomes, names), "   ####  #")
        tables = {"Profile": profile_table(profile, order), "Described": described_table(profile, order)}
        for title, means in tables.items():
            if means is not None:
                means.insert(1, "name", list(names.values()), allow_duplicates=True)
                lines = means.astype(object).to_numpy().tolist()
                add_sheet(title, list(means), lines, "   " + "#" * (means.shape[1] - 3))
        add_sheet(
            "Rules",
            ["segment", "name", "rule", "precision", "coverage", *RANGE_HEADINGS],
            [
                [
                    *(r.segment, names[r.segment], " and ".join(r.conditions), r.precision, r.coverage),
                    *(end for ends in (r.precision_range, r.coverage_range) for end in ends or (None, None)),
                ]
                for r in report.rules_of_thumb
            ],
            "   %%%%%%",
        )
        if assignments is not None:
            add_sheet(
                "Assignments", assignments.column_names, zip(*assignments.to_pydict().values(), strict=True)
            )
        add_sheet("About", ["item", "value"], _about(report, assignments is not None))


def _outcomes(outcomes: list[Outcome], names: dict[int, str]) -> Iterator[Sequence[object]]:
    for outcome in outcomes:
        for found in outcome.estimates:
            figures = [found.value, found.low, found.high]
            yield [
                *(outcome.name, found.segment, names[found.segment]),
                *(_Rate(figure) if outcome.is_rate and figure is not None else figure for figure in figures),
                *(found.lift, found.stands, ", ".join(map(str, found.differs_from))),
                *(found.at_stake, outcome.amount, outcome.level),
                found.within and outcome.value_text(found),
            ]


def _about(report: ReportData, has_assignments: bool) -> list[Sequence[object]]:
    too_many = f"This drop has over {ASSIGNMENT_ROWS:,} rows, so they are in assignments.csv only."
    withheld = f"Figures that would describe fewer than {report.min_rows} rows are blank (report.min_rows)."
    return [
        ("study", report.study),
        ("drop", report.drop),
        ("version", report.version),
        *([("data", "Simulated")] if report.simulated else []),
        *([("weights", weighted_note(name))] if (name := report.profile.case_weight) else []),
        ("method", report.method),
        *([("edits", report.edits)] if report.edits else []),
        ("verdict", f"{report.verdict}: {report.verdict_reason}"),
        *(
            ("outcome", f"{found.headline}. {found.finding}")
            for found in report.profile.outcomes
            if found.leads
        ),
        *(("warning", warning) for warning in report.profile.warnings),
        *([("withheld", withheld)] if report.min_rows > 1 else []),
        (
            "assignments",
            "That sheet has a line per row: remove it before sharing." if has_assignments else too_many,
        ),
    ]
