"""The report's figures. Each function returns a matplotlib Figure, or None if there is nothing to draw."""

from segmentry.report.figures.curves import index_curves, neighbour_distances, silhouettes
from segmentry.report.figures.features import correlations, magnitudes
from segmentry.report.figures.flows import moves
from segmentry.report.figures.grids import histograms, segment_boxes
from segmentry.report.figures.scatters import geography, segment_scatter
from segmentry.report.figures.trees import dendrograms, splits

__all__ = [
    "correlations",
    "dendrograms",
    "geography",
    "histograms",
    "index_curves",
    "magnitudes",
    "moves",
    "neighbour_distances",
    "segment_boxes",
    "segment_scatter",
    "silhouettes",
    "splits",
]
