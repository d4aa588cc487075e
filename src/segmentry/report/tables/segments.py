"""What the segments are like. A column per segment number, and one for all rows."""

import math

import pandas as pd

from segmentry.common.wording import counted, listed, percent, quoted
from segmentry.export.report_data import ReportData
from segmentry.profile.portraits import ColumnProfile
from segmentry.report.markup import macro
from segmentry.report.tables.comparison import is_yes_or_no, level_lines, number_line
from segmentry.report.tables.look import Cell, Line, Look, table

RANKED_FEATURES = 20
HARDLY = 0.02  # of a column's variation


def _by_segment(report: ReportData, lines: dict[str, Line], title: str, note: str) -> pd.DataFrame | None:
    if not lines:
        return None
    noun = report.profile.noun
    headings = {
        number: macro("segment_heading", segment, len(report.segments))
        for number, segment in report.segments.items()
    }
    if any(math.isnan(cell.value) for line in lines.values() for cell in line.cells) and report.min_rows > 1:
        note += " A dash or a range stands where a figure would tell about fewer than "
        note += f"{noun.counted(report.min_rows)}."
    if not report.compares:
        title = "Too few segments are large enough to compare"
    look = Look(title, note, style="heat profile", key=macro("table_legend", report.profile.segments))
    return table(lines, {**headings, "all": macro("all_heading", noun)}, look)


def _left_unsaid(columns: list[ColumnProfile]) -> str:
    """What of these columns has no line."""
    note = " In a yes/no column, the rest is no." * any(
        c.category and is_yes_or_no(c.category) for c in columns
    )
    hidden = [column.label for column in columns if not (column.number or column.category)]
    return note + f" The values of {listed(hidden)} are not shown; see the columns' roles." * bool(hidden)


def _mean_lines(columns: list[ColumnProfile]) -> dict[str, Line]:
    return {c.name: number_line(c, [*c.number.means, c.number.overall]) for c in columns if c.number}


def _averages(report: ReportData, lines: dict[str, Line]) -> pd.DataFrame | None:
    leading, noun = [quoted(report.labels[name]) for name in lines], report.profile.noun
    title = f"Among the numbers, the segments differ most in {listed(leading[: min(2, len(leading) - 1)])}"
    if len(leading) == 1:
        title = f"The segments by {leading[0]}"
    hidden = sum(segment.size for segment in report.profile.segments if segment.withheld)
    note = macro("shades", noun) + f" Means are over all {noun.counted(report.profile.assigned - hidden)}"
    note += " of the segments that are described" * bool(hidden)
    note += f", and medians over a sample of {report.sampled:,}." if report.is_sampled else "."
    note += " Medians are rounded." * (report.min_rows > 1)
    return _by_segment(report, lines, title, note + " Blanks are not counted.")


def means(report: ReportData) -> pd.DataFrame | None:
    return _averages(report, _mean_lines(report.profile.features))


def medians(report: ReportData) -> pd.DataFrame | None:
    lines = {
        column.name: number_line(column, [five[2] for five in [*found.quantiles, found.overall_quantiles]])
        for column in report.profile.features
        if (found := column.number)
    }
    return _averages(report, lines)


def level_shares(report: ReportData) -> pd.DataFrame | None:
    features = report.profile.features
    if not (categories := [column for column in features if column.category]):
        return None
    opening = "Among the categories, the mix differs most in" if categories[1:] else "The segments by"
    note = f"The share of each segment's {report.profile.noun.many} at each level."
    note += _left_unsaid([column for column in features if column.category or column.type == "category"])
    return _by_segment(report, level_lines(categories), f"{opening} {quoted(categories[0].label)}", note)


def described(report: ReportData) -> pd.DataFrame | None:
    """The columns that were not clustered on."""
    others = [column for column in report.profile.columns if not column.is_feature]
    if not (columns := [column for column in others if column.number or column.category]):
        return None
    title = f"The segments account for under {HARDLY:.0%} of the variation in each of these other columns"
    if columns[0].separation >= HARDLY:
        label = quoted(columns[0].label)
        title = f"Of the columns that were not clustered on, {label} differs most"
        title = title if columns[1:] else f"The segments by {label}, which was not clustered on"
    note = "Means of numbers and shares of levels. These columns had no part in forming the segments."
    return _by_segment(report, _mean_lines(columns) | level_lines(columns), title, note + _left_unsaid(others))


def separation(report: ReportData) -> pd.DataFrame | None:
    """The share of each feature's variation that lies between segments."""
    if not report.compares:
        return None
    features = report.profile.features
    lines = {
        column.name: Line(column.label, [Cell(column.separation, macro("share_bar", column.separation))])
        for column in features[:RANKED_FEATURES]
    }
    first = features[0]
    title = f"The segments account for {percent(first.separation)} of the variation in {quoted(first.label)}"
    note = "The share of each feature's variation that lies between segments, on the scale that is clustered."
    if rest := len(features) - len(lines):
        note += f" The list leaves out {counted(rest, 'feature')} with no more than these."
    return table(lines, ["Separation"], Look(title, note, style="shares ranked", half=True))
