"""The report, a section to a method. The notebook calls them in turn."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from segmentry.config.methods import METHODS
from segmentry.report import structure_plots
from segmentry.report.comparison import candidate_lines, category_lines, number_lines
from segmentry.report.distributions import histogram, magnitude_boxes, segment_boxes
from segmentry.report.index_plots import index_plots
from segmentry.report.maps import segment_maps
from segmentry.report.markup import render, stylesheet
from segmentry.report.methods_text import methods_paragraph
from segmentry.report.view import View
from segmentry.runner.order import Order
from segmentry.runner.stored import Stored
from segmentry.sweep.tables import grid_table

CANDIDATE_FEATURES, CORRELATED_FEATURES, DRAWN_FEATURES, CORRELATED_ROWS = 20, 20, 36, 20_000
SMALL, LARGE = 0.05, 0.35


class Html(str):
    def _repr_html_(self) -> str:
        return str(self)

    def __repr__(self) -> str:
        return "(shown as HTML)"


class Report:
    def __init__(self, order_file: str) -> None:
        self._order = Order.load(Path(order_file))
        self._stored = Stored(self._order)
        self._findings = self._stored.findings
        self._view = View(self._findings, self._stored.sample, self._stored.recipe)

    def _render(self, template: str, **values: object) -> Html:
        return Html(render(template, **vars(self._findings), view=self._view, **values))

    def overview(self) -> Html:
        return Html(str(stylesheet()) + self._render("overview"))

    def changes(self) -> Html:
        return self._render("changes") if self._findings.tracking else Html()

    def segments(self) -> Html:
        profile = self._findings.profile
        features, described = profile.features, [column for column in profile.columns if not column.is_feature]
        ids = [segment.id for segment in profile.segments]
        return self._render(
            "segments",
            means=number_lines(features),
            medians=number_lines(features, medians=True),
            mixes=category_lines(features),
            described=described,
            described_lines=[*number_lines(described), *category_lines(described)],
            boxes=[boxes for column in features[:DRAWN_FEATURES] if (boxes := segment_boxes(column, ids))],
            maps=segment_maps(self._view),
        )

    def rules(self) -> Html:
        return self._render("rules", rulebook=self._stored.rulebook)

    def evidence(self) -> Html:
        findings, view = self._findings, self._view
        by_k = [sweep for sweep in findings.sweeps if not METHODS[sweep.candidates.method].finds_k]
        grids = [sweep for sweep in findings.sweeps if METHODS[sweep.candidates.method].finds_k]
        structure = [
            structure_plots.silhouette_plot(view),
            *(structure_plots.split_plot(view, sweep.candidates) for sweep in by_k[:1]),
            *(structure_plots.dendrogram(sweep.candidates) for sweep in by_k),
            *(structure_plots.neighbour_plot(sweep.candidates) for sweep in grids[:1]),
        ]
        values, features = view.values[view.swept], findings.profile.features[:CANDIDATE_FEATURES]
        return self._render(
            "evidence",
            by_k=by_k,
            grids={sweep.candidates.method: grid_table(sweep).to_dict("records") for sweep in grids},
            indices=index_plots(findings.sweeps, len(findings.model.segments)),
            structure=[picture for picture in structure if picture],
            candidates={
                found.k: candidate_lines(values, found.labels, features, findings.cleaning.labels)
                for sweep in by_k[:1]
                for found in sweep.candidates.clusterings[1:]
            },
            bounds=(SMALL, LARGE),
        )

    def paper(self) -> Html:
        return self._render("paper") if self._findings.comparison else Html()

    def data(self) -> Html:
        view = self._view
        ranked = [
            column.name for column in self._findings.profile.features if column.name in view.recipe.numbers
        ]
        names = [name for name in view.values if name in ranked[:DRAWN_FEATURES]]
        before = view.values[names]
        after = pd.DataFrame(
            {name: view.recipe.repairs.apply(name, before[name].to_numpy()[view.swept]) for name in names}
        )
        changed = not np.array_equal(before.to_numpy(), after.to_numpy()) and bool(names)
        numbers = view.values.select_dtypes("number")
        return self._render(
            "data",
            statistics=numbers.describe().T.to_dict("index") if numbers.shape[1] else {},
            magnitudes=magnitude_boxes(before, after, view.labels)[: 1 + changed] if names else [],
            histograms={
                name: [
                    histogram(frame[name].to_numpy(), self._findings.profile.column(name))
                    for frame in (before, after)[: 1 + changed]
                ]
                for name in names
            },
            undrawn=len(ranked) - len(names),
            skewed=[view.labels[name] for name in names if before[name].skew() > 1],
            correlations=_correlations(after[[name for name in names if name in ranked[:CORRELATED_FEATURES]]]),
        )

    def provenance(self) -> Html:
        return self._render("provenance", order=self._order, paragraph=methods_paragraph(self._findings))


def _correlations(values: pd.DataFrame) -> dict[str, Any] | None:
    values = values[:CORRELATED_ROWS]
    values = values.loc[:, values.min() < values.max()]
    if values.shape[1] < 2:
        return None
    matrix = np.corrcoef(values, rowvar=False)
    first, second = np.unravel_index(np.abs(np.triu(matrix, 1)).argmax(), matrix.shape)
    names = list(values)
    return {
        "names": names,
        "matrix": matrix.tolist(),
        "top": (names[first], names[second], matrix[first, second]),
        "rows": len(values),
    }
