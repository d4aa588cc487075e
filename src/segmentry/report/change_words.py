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


def size_finding(report: ReportData, with_events: bool = False) -> str | None:
    """The largest changes in size.

    The notice lists the segments that came and went; a heading needs them too.
    """
    if not (before := report.profile.previous_sizes):
        return None
    now = {number: segment.size for number, segment in report.segments.items() if number}
    events = [
        f"segment{'s' * (len(numbers) > 1)} {listed(numbers)} {'are' if len(numbers) > 1 else 'is'} {fate}"
        for fate, numbers in [
            ("new", sorted(now.keys() - before.keys())),
            ("gone", sorted(before.keys() - now.keys() - {0})),
        ]
        if numbers
    ]
    refilled = [
        f"segment {number} is no longer empty" for number in now if now[number] and before.get(number) == 0
    ]
    changes = {number: size / before[number] - 1 for number, size in now.items() if before.get(number)}
    ranked = sorted(changes, key=lambda number: -abs(changes[number]))
    notable = [number for number in ranked if round(abs(changes[number]), 2) >= NOTABLE_CHANGE]
    said = [
        f"segment {number} {'grew' if changes[number] > 0 else 'shrank'} by {percent(abs(changes[number]))}"
        for number in notable[:NAMED_CHANGES]
    ]
    if others := notable[NAMED_CHANGES:]:
        said.append(f"{len(others)} more changed by up to {percent(abs(changes[others[0]]))}")
    if changes and not notable:
        which = "other " * bool(events or refilled)
        said = [f"no {which}segment grew or shrank by {percent(NOTABLE_CHANGE)} or more"]
    return "; ".join(filter(None, [listed(events * with_events + refilled), listed(said)])).capitalize() or None


def staying_finding(found: Migration) -> str:
    parts = [found.stayed, found.customer_changed, found.model_changed]
    if not (both := sum(filter(None, parts))):
        return "No identifier is in both drops" if parts == [0, 0, 0] else "Few identifiers are in both drops"
    stayed = percent((found.stayed or 0) / both)
    return f"{f'About {stayed}' if found.rounded else stayed} of those in both drops stayed in their segment"
