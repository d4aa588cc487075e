"""The report's tables. Each function returns a DataFrame, or None if there is nothing to show.

A withheld figure is NaN. The title and the looks travel in the frame's `attrs`, which `show` reads.
"""

from segmentry.report.tables.by_outcome import outcomes
from segmentry.report.tables.candidates import candidates, candidates_side_by_side
from segmentry.report.tables.changes import drift, migration, previous_model, size_changes
from segmentry.report.tables.data import repairs, repairs_by_column, roles, statistics
from segmentry.report.tables.evidence import density_grids, indices, pairs, stability
from segmentry.report.tables.orders import backtest, rfm_bands, waterfall
from segmentry.report.tables.paper import paper_claims, paper_figures
from segmentry.report.tables.rules import rules_of_thumb
from segmentry.report.tables.segments import described, level_shares, means, medians, separation

__all__ = [
    "backtest",
    "candidates",
    "candidates_side_by_side",
    "density_grids",
    "described",
    "drift",
    "indices",
    "level_shares",
    "means",
    "medians",
    "migration",
    "outcomes",
    "pairs",
    "paper_claims",
    "paper_figures",
    "previous_model",
    "repairs",
    "repairs_by_column",
    "rfm_bands",
    "roles",
    "rules_of_thumb",
    "separation",
    "size_changes",
    "stability",
    "statistics",
    "waterfall",
]
