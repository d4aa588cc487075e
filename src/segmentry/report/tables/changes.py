"""This version beside the previous one."""

from functools import partial

import pandas as pd

from segmentry.common.wording import counted, number, percent
from segmentry.export.report_data import ReportData
from segmentry.profile.portraits import Migration
from segmentry.report.change_words import mark, side_labels, size_finding
from segmentry.report.markup import macro
from segmentry.report.tables.look import Cell, Line, Look, count, judged, share, table, words
from segmentry.track.changes import Shift

SHOWN_SHIFTS = 25
CHANCE = 0.05  # the usual p, from which a reader would put a shift down to chance


def drift(report: ReportData) -> pd.DataFrame | None:
    if not report.tracking:
        return None
    shifts, drifted, lines = report.tracking.drift.features, report.tracking.drift.drifted, {}
    ranked = sorted(shifts.items(), key=lambda pair: (pair[0] not in drifted, -pair[1].psi))
    for name, shift in ranked[:SHOWN_SHIFTS]:
        chance = Cell(shift.p_value, "<0.001") if shift.p_value < 0.001 else judged(shift.p_value, [CHANCE], 3)
        change = words("new unit", "bad") if name in report.tracking.drift.units else _reading(shift)
        cells = [judged(shift.psi, [0.1], 3), chance, change]
        lines[name] = Line(report.labels.get(name, name), cells)
    note = (
        f"The population stability index (PSI) compares this drop with the {report.profile.noun.many} that the "
        "previous model was fitted on. A shift counts as real when p is under 0.001 divided by the number of "
        f"features, and as drift when its PSI is also at least 0.1. Other shifts with p under {CHANCE} "
        "may be real, but are too uncertain to act on."
    ) + f" The {SHOWN_SHIFTS} largest are shown." * (len(shifts) > SHOWN_SHIFTS)
    title = f"{counted(len(drifted), 'feature')} drifted" if drifted else "No feature drifted"
    return table(lines, ["PSI", "p", "Change"], Look(title, note, "Feature", half=True))


def _reading(shift: Shift) -> Cell:
    if shift.significant:
        return words("drifted", "bad") if shift.drifted else words("real but small")
    return words("may be real") if shift.p_value < CHANCE else words("within chance", "quiet")


def size_changes(report: ReportData) -> pd.DataFrame | None:
    """The previous version's published sizes beside this one's."""
    if (before := report.profile.previous_sizes) is None:
        return None
    now, noun = _published(report), report.profile.noun
    lines: dict[int | str, Line] = {}
    for segment in _noise_last({*before, *now}):
        cells = [*_size(before, segment), *_size(now, segment), _change(before.get(segment), now.get(segment))]
        lines[segment] = Line(macro("named", mark(report, segment)), cells)
    was, rows = sum(before.values()), sum(now.values())
    lines["all"] = Line(
        f"All {noun.many}",
        [count(was), Cell(None, ""), count(rows), Cell(None, ""), _change(was, rows)],
        "first",
    )
    columns = {
        "rows_before": "Before",
        "share_before": "Share",
        "rows": "Now",
        "share": "Share",
        "change": "Change",
    }
    labels = side_labels(report)
    look = Look(
        size_finding(report, with_events=True) or "The sizes, before and now",
        f"As published for {labels[0]} and for {labels[1]}. The change is in the number of {noun.many}."
        + f" Unlike the cards, this section counts {noun.many} without their weights."
        * bool(report.profile.case_weight),
        "Segment",
        "sizes",
        half=report.profile.migration is not None,
    )
    return table(lines, columns, look)


def previous_model(report: ReportData) -> pd.DataFrame | None:
    """The sizes that the replaced model would have given this drop."""
    if not (report.tracking and (would := report.profile.by_previous_model)):
        return None
    now, moved, noun = _published(report), report.profile.moved_by_refit, report.profile.noun
    lines = {
        segment: Line(macro("named", mark(report, segment)), [*_size(would, segment), *_size(now, segment)])
        for segment in _noise_last({*would, *now})
    }
    note = (
        f"The first two columns are not published anywhere: they are this drop's {noun.many} "
        "under the previous model. "
        f"It would have put {noun.counted(moved)} ({percent(moved / report.profile.assigned)}) in "
        f"another segment"
    )
    if found := report.profile.migration:
        own = _said(found.model_changed, found, report.min_rows)
        note += f", counting those who joined. Of those in both drops, the refit alone moved {own}"
    columns = {"rows_if_kept": "If kept", "share_if_kept": "Share", "rows": "Published", "share": "Share"}
    return table(
        lines,
        columns,
        Look("What the previous model would have said", f"{note}.", "Segment", "sizes", half=True),
    )


def _published(report: ReportData) -> dict[int, int]:
    return {number: segment.size for number, segment in report.segments.items()}


def _noise_last(numbers: set[int]) -> list[int]:
    return sorted(numbers, key=lambda number: (not number, number))


def _size(sizes: dict[int, int], segment: int) -> list[Cell]:
    rows = sizes.get(segment)
    return [count(rows), share(rows and rows / sum(sizes.values()), "quiet")]


def _change(before: int | None, now: int | None) -> Cell:
    if not before:
        return Cell(None, "new" if before is None and now else "–")
    change = (now or 0) / before - 1
    return Cell(
        change, "gone" if now is None else f"{'+' * (change > 0)}{'−' * (change < 0)}{percent(abs(change))}"
    )


def migration(report: ReportData) -> pd.DataFrame | None:
    """From each segment of the previous version to each of this one."""
    if not (found := report.profile.migration):
        return None

    def cell(rows: int | None, of: int = 0) -> Cell:
        return (
            Cell(None, f"<{report.min_rows}") if rows is None else count(rows, 0.7 * rows / of if of else None)
        )

    lines: dict[int | str, Line] = {}
    for source, counts, left in zip(found.sources, found.counts, found.leavers, strict=True):
        cells = [*(cell(rows, sum(filter(None, counts))) for rows in counts), cell(left)]
        lines[source] = Line(macro("named", mark(report, source)), cells)
    lines["joined"] = Line("Joined", [*map(cell, found.joiners), Cell(None, "")], "first")
    headings = {target: macro("chip", report.segments[target]) for target in found.targets}
    return table(lines, {**headings, "left": "Left"}, _moves_look(found, report.min_rows))


def _said(rows: int | None, found: Migration, min_rows: int) -> str:
    if rows is None:
        return f"fewer than {min_rows}"
    return f"{'about ' * found.rounded}{number(rows)}" if rows else "none"


def _moves_look(found: Migration, min_rows: int) -> Look:
    said = partial(_said, found=found, min_rows=min_rows)
    title = f"{said(found.joined).capitalize()} joined and {said(found.left)} left"
    notes = []
    if found.model_changed != 0:
        notes.append(
            f"Of those in both drops, {said(found.customer_changed)} moved because their own values changed, "
            f"and {said(found.model_changed)} only because the model did."
        )
    elif found.customer_changed != 0:
        notes.append(
            f"Of those in both drops, {said(found.customer_changed)} moved, "
            f"all because their own values changed."
        )
    if found.rounded:
        notes.append(
            f"Counts are rounded to multiples of {min_rows}, so they may not add up to the sizes above."
        )
    if found.skips_rows:
        notes.append("A repeated identifier counts once here, by its first row, and a blank one not at all.")
    return Look(title, " ".join(notes), "From ↓ to →", "heat")
