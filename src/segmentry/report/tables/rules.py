"""A rule of thumb per segment, and how well it does."""

import math

import pandas as pd
from markupsafe import Markup

from segmentry.export.report_data import ReportData
from segmentry.report.markup import macro
from segmentry.report.tables.look import Cell, Line, Look, share, table, words


def rules_of_thumb(report: ReportData) -> pd.DataFrame:
    lines = {}
    for rule in report.rules_of_thumb:
        segment, text = report.segments[rule.segment], words(" and ".join(rule.conditions))
        written = Markup('<br><span class="quiet">and</span> ').join(rule.conditions)
        none = words("Too few to describe." if segment.withheld else "No short rule was found.", "quiet")
        cells = [
            _figure(rule.precision, rule.precision_range, "precision"),
            _figure(rule.coverage, rule.coverage_range, "coverage"),
        ]
        lines[segment.id] = Line(
            macro("named", segment), [text._replace(text=written) if written else none, *cells]
        )
    return table(lines, ["Rule", "Precision", "Coverage"], Look("", _note(report), "Segment", "rules"))


def _figure(value: float | None, ends: tuple[float, float] | None, style: str) -> Cell:
    cell = share(value, style)
    if not ends:
        return cell
    low, high = math.floor(100 * ends[0] + 1e-9), math.ceil(100 * ends[1] - 1e-9)  # outwards, so it still holds
    return cell._replace(text=Markup('{} <span class="quiet">({}–{}%)</span>').format(cell.text, low, high))


def _note(report: ReportData) -> str:
    profile = report.profile
    rows = f"all {profile.noun.counted(profile.assigned)}"
    if report.is_sampled:
        rows = f"a sample of {profile.noun.counted(report.sampled)}"
    note = f"Both figures are over {rows}{', by weight' * bool(profile.case_weight)}. "
    note += f"Columns are named as in {'customers.parquet' if report.transactions else 'the file'}. "
    note += "A blank number or date meets no condition."
    if any(rule.precision_range or rule.coverage_range for rule in report.rules_of_thumb):
        note += f" A range in brackets holds the figure for these {profile.noun.many}, and with 95% confidence "
        note += "that for others like them."
    if report.min_rows > 1:
        note += f" Fewer than {report.min_rows} exceptions are not counted exactly."
    return note
