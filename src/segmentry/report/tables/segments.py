"""What the segments are like. A column per segment number, and one for all rows."""

import math

import pandas as pd

from segmentry.common.wording import listed, percent
from segmentry.export.report_data import ReportData
from segmentry.profile.portraits import ColumnProfile
from segmentry.report.markup import macro
from segmentry.report.tables.comparison import level_lines, number_line
from segmentry.report.tables.look import Cell, Line, Look, table

RANKED_FEATURES = 20
HARDLY = 0.02  # of a column's variation


def _by_segment(report: ReportData, lines: dict[str, Line], title: str, note: str) -> pd.DataFrame | None:
    if not lines:
        return None
    headings = {
        number: macro("segment_heading", segment, len(report.segments))
        for number, segment in report.segments.items()
    }
    if any(math.isnan(cell.value) for line in lines.values() for cell in line.cells) and report.min_rows > 1:
        note += f" A dash or a range stands where a figure would tell about fewer than {report.min_rows} rows."
    if not report.compares:
        title = "Too few segments are large enough to compare"
    return table(lines, {**headings, "all": "All rows"}, Look(title, note, style="heat profile"))


def _mean_lines(columns: list[ColumnProfile]) -> dict[str, Line]:
    return {c.name: number_line(c, [*c.number.means, c.number.overall]) for c in columns if c.number}


def _averages(report: ReportData, lines: dict[str, Line]) -> pd.DataFrame | None:
    title = (
        f"Among the numbers, the segments differ most in {listed(report.labels[n] for n in list(lines)[:2])}"
    )
    hidden = sum(segment.size for segment in report.profile.segments if segment.withheld)
    note = macro("shades") + f" Means are over all {report.profile.assigned - hidden:,} "
    note += "rows of the segments that are described" if hidden else "assigned rows"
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
    categories = [column for column in report.profile.features if column.category]
    title = f"Among the categories, the mix differs most in {categories[0].label}" if categories else ""
    return _by_segment(
        report, level_lines(categories), title, "The share of each segment's rows that has each level."
    )


def described(report: ReportData) -> pd.DataFrame | None:
    """The columns that were not clustered on."""
    columns = [c for c in report.profile.columns if not c.is_feature and (c.number or c.category)]
    title = "The columns that were not clustered on hardly differ between segments"
    if columns and columns[0].separation >= HARDLY:
        title = f"Of the columns that were not clustered on, {columns[0].label} differs most"
    note = "Means of numbers and shares of levels. These columns had no part in forming the segments."
    return _by_segment(report, _mean_lines(columns) | level_lines(columns), title, note)


def separation(report: ReportData) -> pd.DataFrame | None:
    """The share of each feature's variation that lies between segments."""
    if not report.compares:
        return None
    features = report.profile.features
    lines = {
        column.name: Line(column.label, [Cell(column.separation, macro("share_bar", column.separation))])
        for column in features[:RANKED_FEATURES]
    }
    title = (
        f"The segments account for {percent(features[0].separation)} of the variation in {features[0].label}"
    )
    note = "The share of each feature's variation that lies between segments, on the scale that is clustered."
    note += f" The other {len(features) - len(lines)} features have less." if len(features) > len(lines) else ""
    return table(lines, ["Separation"], Look(title, note, style="shares ranked", half=True))
