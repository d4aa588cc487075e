"""Comparisons: with the previous version, and with a paper."""

import pandas as pd
from markupsafe import Markup

from segmentry.common.wording import counted, number, percent
from segmentry.export.report_data import ReportData
from segmentry.report.markup import macro
from segmentry.report.tables.look import Cell, Line, Look, count, fixed, share, table, words

SHOWN_SHIFTS = 25
UNFOLDED_FIGURES = 20


def drift(report: ReportData) -> pd.DataFrame | None:
    if not report.tracking:
        return None
    shifts, drifted, lines = report.tracking.drift.features, report.tracking.drift.drifted, {}
    for name, shift in sorted(shifts.items(), key=lambda pair: -pair[1].psi)[:SHOWN_SHIFTS]:
        chance = Cell(shift.p_value, "<0.001") if shift.p_value < 0.001 else fixed(shift.p_value, 3)
        change = words("real but small") if shift.significant else words("within chance", "quiet")
        cells = [fixed(shift.psi, 3), chance, words("drifted", "bad") if shift.drifted else change]
        lines[name] = Line(report.labels.get(name, name), cells)
    note = (
        "The population stability index (PSI) compares this drop with the rows that the previous model was "
        "fitted on. A feature has drifted when its PSI is at least 0.1 and p is under 0.001 divided by the "
        "number of features."
    ) + f" The {SHOWN_SHIFTS} largest are shown." * (len(shifts) > SHOWN_SHIFTS)
    title = f"{counted(len(drifted), 'feature')} drifted" if drifted else "No feature drifted"
    return table(lines, ["PSI", "p", "Change"], Look(title, note, "Feature", half=True))


def size_changes(report: ReportData) -> pd.DataFrame | None:
    """The shares of the previous model's segments, when it was fitted and on this drop."""
    if not (tracking := report.tracking):
        return None
    found, lines = tracking.drift, dict[int | str, Line]()
    for segment, shares in sorted(found.shares.items()):
        mark = macro("chip", report.segments[segment]) if segment in report.segments else f"{segment} (retired)"
        heading = Markup("{} {}").format(mark, tracking.previous_names[segment])
        lines[segment] = Line(heading, list(map(share, shares)))
    far = [share(found.far[0]), share(found.far[1], "bad" * found.far_rose)]
    lines["far"] = Line("Far from every segment", far, "first")
    sizes = "changed in size" if found.segments.significant else "kept their sizes"
    title = f"The previous model's segments {sizes}"
    return table(lines, ["When fitted", "This drop"], Look(title, corner="Segment", half=True))


def migration(report: ReportData) -> pd.DataFrame | None:
    """From each segment of the previous version to each of this one."""
    if not (found := report.profile.migration):
        return None

    def cell(rows: int | None, of: int = 0) -> Cell:
        return (
            Cell(None, f"<{report.min_rows}") if rows is None else count(rows, 0.7 * rows / of if of else None)
        )

    def said(rows: int | None) -> str:
        return f"fewer than {report.min_rows}" if rows is None else number(rows)

    lines: dict[int | str, Line] = {}
    for source, counts, left in zip(found.sources, found.counts, found.leavers, strict=True):
        heading = (
            macro("named", report.segments[source]) if source in report.segments else f"{source} (retired)"
        )
        lines[source] = Line(heading, [*(cell(rows, sum(filter(None, counts))) for rows in counts), cell(left)])
    lines["joined"] = Line("Joined", [*map(cell, found.joiners), Cell(None, "")], "first")
    parts = [found.stayed, found.customer_changed, found.model_changed]
    title = "No identifier is in both drops" if parts == [0, 0, 0] else "Few identifiers are in both drops"
    if both := sum(filter(None, parts)):
        stayed = percent((found.stayed or 0) / both)
        title = (
            f"{f'About {stayed}' if found.rounded else stayed} of those in both drops stayed in their segment"
        )
    note = f"{said(found.joined).capitalize()} joined and {said(found.left)} left."
    if parts[1:] != [0, 0]:
        note += f" Of those who moved, {said(found.customer_changed)} did so because their own values changed, "
        note += f"and {said(found.model_changed)} only because the model did."
    note += f" Counts are rounded to multiples of {report.min_rows}." * found.rounded
    headings = {target: macro("chip", report.segments[target]) for target in found.targets}
    return table(lines, {**headings, "left": "Left"}, Look(title, note, "From ↓ to →", "heat"))


def _tick(fine: bool | None, yes: str = "yes", no: str = "no", style: str = "") -> Cell:
    if fine is None:
        return Cell(None, "–", style=style)
    return Cell(fine, f"✓ {yes}" if fine else f"✗ {no}", style=f"{style} {'good' if fine else 'bad'}")


def paper_claims(report: ReportData) -> pd.DataFrame | None:
    if not report.comparison or not (claims := report.comparison.claims):
        return None
    lines = {
        claim.label: Line(
            claim.label, [_tick(claim.holds, "holds", "not supported", "text"), words(claim.finding)]
        )
        for claim in claims
    }
    title = "None of its claims is contradicted by the data"
    if failing := sum(claim.holds is False for claim in claims):
        title = (
            f"{failing} of its {len(claims)} claims {'does' if failing == 1 else 'do'} not hold on its own data"
        )
    return table(lines, ["Holds", "We find"], Look(title, corner="The paper says", style="claims"))


def paper_figures(report: ReportData) -> pd.DataFrame | None:
    if not report.comparison:
        return None
    figures, lines = report.comparison.figures, {}
    for figure in figures:
        values = [fixed(value, figure.decimals) for value in (figure.published, figure.ours)]
        tolerance = Cell(figure.tolerance, figure.tolerance, style="quiet")
        lines[figure.label] = Line(figure.label, [*values, tolerance, _tick(figure.agrees)])
    agreeing = sum(figure.agrees for figure in figures)
    look = Look(
        f"{agreeing} of its {len(figures)} figures are reproduced",
        "Sizes and means here are over the fitted rows, as in the paper.",
        "Figure",
        folded="The paper's figures and ours, side by side",
        unfolded=agreeing < len(figures) or len(figures) <= UNFOLDED_FIGURES,
    )
    return table(lines, ["Paper", "Ours", "Tolerance", "Agree"], look)
