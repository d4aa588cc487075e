"""Outcomes by segment."""

import pandas as pd

from segmentry.common.wording import listed
from segmentry.export.report_data import ReportData
from segmentry.profile.outcomes import CONFIDENCE, Outcome
from segmentry.report.markup import macro
from segmentry.report.tables.look import Cell, Line, Look, count, table, words


def outcomes(report: ReportData) -> list[pd.DataFrame]:
    """A frame per outcome, with a line per segment. Those that are not on the cards are folded."""
    return [_table(report, outcome) for outcome in report.profile.outcomes]


def _table(report: ReportData, outcome: Outcome) -> pd.DataFrame:
    lines = {}
    for found in outcome.estimates:
        cells = [
            Cell(found.value, outcome.value_text(found)),
            *map(Cell, (found.low, found.high), outcome.end_texts(found)),
            Cell(found.lift, outcome.lift_text(found) or "–"),
            *[count(found.at_stake)] * bool(outcome.amount),
            words(found.stands or "–"),
            words(listed((other or "noise" for other in found.differs_from), most=12) or "–"),
        ]
        lines[found.segment] = Line(macro("named", report.segments[found.segment]), cells)
    columns = {
        "value": "Rate" if outcome.is_rate else "Mean",
        "low": "Low",
        "high": "High",
        "lift": "Lift",
        **({"at_stake": outcome.stake_heading} if outcome.amount else {}),
        "stands": "Against the rest",
        "differs_from": "Differs from",
    }
    many = report.profile.noun.many
    note = (
        f"Low and high bound a {CONFIDENCE:.0%} interval. Lift compares a segment with all {many}. "
        "A difference is named only if it is more than chance, allowing for the number of comparisons."
    )
    if outcome.amount:
        note += f" {outcome.stake_heading} sums {outcome.amount} over the {many} with “{outcome.level}”."
    look = Look(outcome.headline, note + " Blanks are not counted.", "Segment")
    return table(lines, columns, look if outcome.leads else look._replace(folded=outcome.headline, title=""))
