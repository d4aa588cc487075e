"""A rule of thumb per segment, and how well it does."""

import pandas as pd
from markupsafe import Markup

from segmentry.common.wording import counted
from segmentry.export.report_data import ReportData
from segmentry.report.markup import macro
from segmentry.report.tables.look import Line, Look, share, table, words


def rules_of_thumb(report: ReportData) -> pd.DataFrame:
    lines = {}
    for rule in report.rules_of_thumb:
        segment, text = report.segments[rule.segment], words(" and ".join(rule.conditions))
        written = Markup('<br><span class="quiet">and</span> ').join(rule.conditions)
        none = words("Too few rows to describe." if segment.withheld else "No short rule was found.", "quiet")
        cells = [share(rule.precision, "precision"), share(rule.coverage, "coverage")]
        lines[segment.id] = Line(
            macro("named", segment), [text._replace(text=written) if written else none, *cells]
        )
    note = (
        f"Both figures are measured on {counted(report.held_out, 'row')} that the rules were not learned from. "
        "A blank number meets no condition."
    )
    return table(lines, ["Rule", "Precision", "Coverage"], Look("", note, "Segment", "rules"))
