"""The evidence for the number of segments."""

import pandas as pd
from markupsafe import Markup

from segmentry.common.wording import counted, listed, number
from segmentry.config.methods import METHODS
from segmentry.export.report_data import ReportData, Swept
from segmentry.report.markup import macro
from segmentry.report.tables.look import Cell, Line, Look, fixed, judged, share, table, words
from segmentry.sweep.evidence import DISSOLVES, STABLE

SMALL, LARGE = 0.05, 0.35  # the shares between which marketing's usual advice puts a segment
SHOWN_PAIRS = 10
_INDICES = {
    "sse": "Within (SSE)",
    "sse_fall": "Fall",
    "between_ss": "Between",
    "silhouette": "Silhouette",
    "stability": "Stability",
    "calinski_harabasz": "Calinski-Harabasz",
    "davies_bouldin": "Davies-Bouldin",
    "gap": "Gap statistic",
    "smallest_share": "Smallest segment",
}


def indices(report: ReportData) -> dict[str, pd.DataFrame]:
    """For each method, a line per k."""
    return {sweep.method: _indices(report, sweep) for sweep in report.sweeps if sweep.evidence}


def _indices(report: ReportData, sweep: Swept) -> pd.DataFrame:
    lines = {}
    for row in sweep.evidence:
        silhouette = fixed(row.silhouette, 3)
        if row.silhouette_high and row.silhouette is not None:
            error = Markup(' <span class="quiet">± {:.3f}</span>').format(row.silhouette_high - row.silhouette)
            silhouette = silhouette._replace(text=silhouette.text + error)
        cells = [fixed(row.sse, 1), fixed(row.sse_fall, 1), fixed(row.between_ss, 1), silhouette]
        cells += [
            fixed(row.stability),
            fixed(row.calinski_harabasz, 0),
            fixed(row.davies_bouldin),
            fixed(row.gap),
        ]
        chosen = (row.k, sweep.method) == (report.k_before_edits, report.method)
        lines[row.k] = Line(str(row.k), [*cells, share(row.smallest_share)], "chosen" * chosen)
    return table(lines, _INDICES, Look("The figures for every k", corner="k"))


def density_grids(report: ReportData) -> list[pd.DataFrame]:
    """For each density method, what its settings gave."""
    return [_grid(sweep) for sweep in report.sweeps if sweep.grid]


def _grid(sweep: Swept) -> pd.DataFrame:
    grid, name = pd.DataFrame(sweep.grid), sweep.method.upper()
    several = grid[grid["clusters"] > 1]
    title = f"{name} finds no two clusters in any of {len(grid)} settings"
    if len(several):
        title = f"{name} finds two or more clusters in {len(several)} of {len(grid)} settings, "
        title += f"with a silhouette of at most {fixed(several['silhouette'].max()).text}"
    if not METHODS[sweep.method].has_radius:
        lines = {
            place: Line(
                str(place), [words(v) if isinstance(v, str) else Cell(v, number(v, 2)) for v in row.values()]
            )
            for place, row in enumerate(sweep.grid, 1)
        }
        return table(lines, {key: key.replace("_", " ") for key in grid}, Look(title, corner="setting"))

    def cell(silhouette: float, clusters: int, noise: int) -> Cell:
        text = Markup("<b>{}</b><br>{} · {:,}").format(fixed(silhouette).text, clusters, noise)
        return Cell(silhouette, text, 1.5 * silhouette)

    by_radius = {
        eps: Line(f"{eps:g}", list(map(cell, rows["silhouette"], rows["clusters"], rows["noise"])))
        for eps, rows in grid.groupby("eps")
    }
    note = (
        "Each cell gives the silhouette, then the number of clusters and the size of the noise. "
        "The silhouette counts noise as one more cluster."
    )
    columns = {size: str(size) for size in grid["min_samples"]}
    return table(by_radius, columns, Look(title, note, "eps ↓ min_samples →", "heat cells"))


def stability(report: ReportData) -> pd.DataFrame:
    sizable, lines = 1 / LARGE <= report.k <= 1 / SMALL, {}
    segments = [segment for segment in report.profile.segments if segment.id]
    for segment in segments:
        size = share(segment.share)
        if sizable and not SMALL <= round(segment.share, 2) <= LARGE:
            advice = Markup('<span class="quiet">{},</span> ').format(
                "small" if segment.share < SMALL else "large"
            )
            size = size._replace(text=advice + size.text)
        dissolves = segment.stability is not None and segment.stability < DISSOLVES
        jaccard = judged(segment.stability, [DISSOLVES, STABLE], style="bad" * dissolves)
        lines[segment.id] = Line(macro("named", segment), [jaccard, size])
    steady = sum((segment.stability or 0) >= STABLE for segment in segments)
    title = (
        f"{steady} of {counted(report.k, 'segment')} {'is' if steady == 1 else 'are'} stable under resampling"
    )
    if all(segment.stability is None for segment in segments):
        title = "The segments' stability was not measured"
    rows = report.profile.noun.many
    note = f"From {STABLE} a segment is stable, and under {DISSOLVES} it often dissolves. " + (
        f"As advice only, segments of {SMALL:.0%} to {LARGE:.0%} of the {rows} are the easiest to act on."
        if sizable
        else f"The usual advice that a segment hold {SMALL:.0%} to {LARGE:.0%} of the {rows} "
        f"cannot be met with {counted(report.k, 'segment')}."
    )
    return table(
        lines,
        {"stability": "Bootstrap Jaccard", "share": f"Share of {rows}"},
        Look(title, note, "Segment", half=True),
    )


def pairs(report: ReportData) -> pd.DataFrame | None:
    """The pairs of segments that are most alike."""
    if not report.pairs:
        return None
    lines = {}
    for pair in sorted(report.pairs, key=lambda pair: pair.distance)[:SHOWN_PAIRS]:
        numbers = sorted([pair.first, pair.second])
        chips = Markup("&nbsp;").join(macro("chip", report.segments[number]) for number in numbers)
        distance = fixed(pair.distance, 1, "bad" * (pair.distance < 1))
        column = words(report.labels.get(pair.column, pair.column))
        lines[listed(numbers)] = Line(
            chips, [column, distance, Cell(pair.gap, "yes" if pair.gap else "no")], "pairing"
        )
    apart = sum(pair.distance >= 1 for pair in report.pairs)
    title = f"{apart} of {counted(len(report.pairs), 'pair')} differ{'s' * (apart == 1)} "
    title += "by a standard deviation or more in some feature"
    note = f"These are the {SHOWN_PAIRS} closest pairs." * (len(report.pairs) > SHOWN_PAIRS)
    note += " Pairs with a segment too small to describe are left out." * any(
        segment.withheld and segment.id for segment in report.profile.segments
    )
    return table(
        lines,
        ["Differ most in", "Standard deviations", "Gap between"],
        Look(title, note.strip(), "Pair", half=True),
    )
