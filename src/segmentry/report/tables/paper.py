"""A paper's claims and figures beside ours."""

import pandas as pd

from segmentry.export.report_data import ReportData
from segmentry.report.tables.look import Cell, Line, Look, fixed, table, words

UNFOLDED_FIGURES = 20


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
        f"Sizes and means here are over the fitted {report.profile.noun.many}, as in the paper.",
        "Figure",
        folded="The paper's figures and ours, side by side",
        unfolded=agreeing < len(figures) or len(figures) <= UNFOLDED_FIGURES,
    )
    return table(lines, ["Paper", "Ours", "Tolerance", "Agree"], look)
