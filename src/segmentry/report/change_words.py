"""What the notice, the tables and the figure of "What changed" say in common, so that they agree."""

from typing import NamedTuple

from segmentry.common.wording import listed, percent
from segmentry.export.report_data import ReportData
from segmentry.profile.portraits import Migration

NOTABLE_CHANGE = 0.05  # of a segment's rows; less is the usual coming and going
NAMED_CHANGES = 3


class Mark(NamedTuple):
    id: int
    name: str
    colour: int | None


def mark(report: ReportData, number: int) -> Mark:
    """A segment of this version, or else of the previous one."""
    if now := report.segments.get(number):
        return Mark(number, now.name, now.colour)
    assert report.tracking
    name = f"{report.tracking.previous_names[number]} (retired)" if number else "No segment"
    return Mark(number, name, report.tracking.previous_colours.get(number))


def side_labels(report: ReportData) -> tuple[str, str]:
    """For the previous version and this one."""
    drop = report.tracking and report.tracking.previous_drop
    return (
        (drop, report.drop)
        if drop and report.drop and drop != report.drop
        else ("the last version", "this one")
    )


def size_finding(report: ReportData) -> str | None:
    """The largest changes in the numbers of rows, among the segments that both versions have."""
    before = report.profile.previous_sizes or {}
    changes = {
        number: segment.size / before[number] - 1
        for number, segment in report.segments.items()
        if number and before.get(number)
    }
    if not changes:
        return None
    ranked = sorted(changes, key=lambda number: -abs(changes[number]))
    notable = [number for number in ranked if round(abs(changes[number]), 2) >= NOTABLE_CHANGE]
    if not notable:
        same = len(changes) == report.k == sum(map(bool, before))
        return f"No {'' if same else 'continuing '}segment grew or shrank by {percent(NOTABLE_CHANGE)} or more"
    said = [
        f"segment {number} {'grew' if changes[number] > 0 else 'shrank'} by {percent(abs(changes[number]))}"
        for number in notable[:NAMED_CHANGES]
    ]
    if others := notable[NAMED_CHANGES:]:
        said.append(f"{len(others)} more changed by up to {percent(abs(changes[others[0]]))}")
    return listed(said).capitalize()


def staying_finding(found: Migration) -> str:
    parts = [found.stayed, found.customer_changed, found.model_changed]
    if not (both := sum(filter(None, parts))):
        return "No identifier is in both drops" if parts == [0, 0, 0] else "Few identifiers are in both drops"
    stayed = percent((found.stayed or 0) / both)
    return f"{f'About {stayed}' if found.rounded else stayed} of those in both drops stayed in their segment"
