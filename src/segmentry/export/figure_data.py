"""What the report's figures need from the rows, taken through the gate."""

from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd

from segmentry.clean.tails import has_long_tail
from segmentry.cluster.clustering import Candidates
from segmentry.common.arrays import Array
from segmentry.common.names import require_column
from segmentry.common.weighing import drawn
from segmentry.export.findings import Findings
from segmentry.export.report_data import Correlations, Distribution, Feature, Scatter, Split
from segmentry.profile.assignment import model_values
from segmentry.profile.columns import without_withheld
from segmentry.profile.outlines import bars, dots
from segmentry.sweep.agreement import cross_table

# More would not be read. Each limit keeps the features that separate most.
DRAWN_FEATURES, COMPARED_FEATURES = 36, 20
MOST_ROWS = 20_000  # behind a scatter plot or a correlation; more would change neither
MOST_DOTS = 4_000  # more would hide one another, except on a map


class FigureData:
    def __init__(self, findings: Findings) -> None:
        self.findings, self.gate, self.profile = findings, findings.gate, findings.profile
        sample, cleaning, model = findings.sample, findings.cleaning, findings.model
        counts = cleaning.weights > 0
        sample = sample[counts]
        self.values = cleaning.parser.parse(sample)
        self.model_values = model_values(sample, self.values, cleaning, model)
        self.segment = model.place_in_batches(self.model_values).segment
        self.fitted = findings.recipe.fitted(self.values, cleaning.sampled_duplicates[counts])
        self.swept = self.fitted.copy()
        self.swept[self.fitted] = drawn(cleaning.weights[counts][self.fitted])
        self.described = ~np.isin(self.segment, [found.id for found in self.profile.segments if found.withheld])
        self.members = [np.flatnonzero(self.segment == found.id) for found in self.profile.segments]

    @cached_property
    def numbers(self) -> dict[str, Array]:
        """The number features to draw, the most separating first, blank where they are withheld."""
        shown = [c.name for c in self.profile.features if c.number and c.name in self.findings.recipe.numbers]
        return {name: self._shown(name) for name in shown[:DRAWN_FEATURES]}

    @cached_property
    def cleaned(self) -> dict[str, Array]:
        """The same over the fitted rows, filled and bounded."""
        cleaned = {}
        for name, shown in self.numbers.items():
            withheld = ~self.described | (np.isnan(shown) & self.values[name].notna().to_numpy())
            cleaned[name] = np.where(withheld, np.nan, self.findings.recipe.repairs.apply(name, shown))[
                self.fitted
            ]
        return cleaned

    def _shown(self, name: str) -> Array:
        if not (number := self.profile.column(name).number):
            return np.full(len(self.values), np.nan)
        values = self.values[name].to_numpy()
        if number.dwarfed:
            values = np.where(self.gate.dwarfing(values, self.members), np.nan, values)
        return without_withheld(values, self.members, number.means, number.nearly_zero)

    def scales(self) -> dict[str, list[str]]:
        """The answers of each ordered scale, lowest first. One that too few rows gave is not quoted."""
        scales = {}
        for name, answers in self.findings.cleaning.parser.scales.items():
            if self.profile.column(name).number:
                steps = self.values[name][self.described].dropna().to_numpy(int)
                rare = self.gate.too_few(np.bincount(steps, minlength=len(answers) + 1))[1:]
                scales[name] = np.where(rare, "(rare)", answers).tolist()
        return scales

    def features(self) -> dict[str, Feature]:
        changed = any(not np.array_equal(self.numbers[n], c, equal_nan=True) for n, c in self.cleaned.items())
        return {
            name: Feature(
                before=before,
                after=self._distribution(name, self.cleaned[name]) if changed else None,
                skewed=has_long_tail(self.cleaned[name][~np.isnan(self.cleaned[name])]),
            )
            for name in self.values
            if name in self.numbers and (before := self._distribution(name, self.numbers[name]))
        }

    def _distribution(self, name: str, values: Array) -> Distribution | None:
        # Rounded as before cleaning, which gives one row's value to many others as their bound or fill.
        box = self.gate.quantiles(values, [0, 0.25, 0.5, 0.75, 1], self.gate.rounder(self.numbers[name]))
        return (
            None if np.isnan(box[0]) else Distribution(box=box, bars=bars(self.gate, values, box[0], box[-1]))
        )

    def correlations(self) -> Correlations | None:
        compared = list(self.cleaned)[:COMPARED_FEATURES]
        values = pd.DataFrame({n: self.cleaned[n][:MOST_ROWS] for n in self.values if n in compared})
        values = values.loc[:, values.min() < values.max()].dropna(how="all")
        matrix = values.corr(min_periods=2 * self.gate.depth + 1).round(2)
        if np.isnan(matrix.to_numpy()[np.triu_indices(len(matrix), 1)]).all():
            return None
        return Correlations(names=list(values), matrix=matrix.to_numpy().tolist(), rows=len(values))

    def scatters(self) -> list[Scatter]:
        recipe, settings = self.findings.model.recipe, self.findings.study.profile
        rows = np.flatnonzero(self.swept & self.described)[:MOST_ROWS]
        plotted, found = rows[: MOST_DOTS * self.gate.min_rows], []

        def add(kind: str, names: list[str], points: Array, rows: Array, **more: list[float]) -> None:
            spots, centres = dots(self.gate, points, self.segment[rows])
            if spots:
                fields = {"kind": kind, "columns": names, "dots": spots, "centres": centres, "rows": len(rows)}
                found.append(Scatter.model_validate(fields | more))

        def add_columns(kind: str, names: list[str], rows: Array) -> None:
            add(kind, names, np.column_stack([self._shown(name)[rows] for name in names]), rows)

        if settings.longitude and settings.latitude:
            names = [require_column(n, self.values, "profile") for n in (settings.longitude, settings.latitude)]
            add_columns("geography", names, rows)
        if len(recipe.numbers) == 2 == len(recipe.features) and set(recipe.features) <= set(self.values):
            add_columns("features", recipe.features, plotted)
        elif len(recipe.sources) > 1 and len(rows) > 2:
            from sklearn.decomposition import PCA

            axes = recipe.axes(self.model_values.iloc[rows])
            if np.ptp(axes, axis=0).any():
                pca = PCA(2, random_state=0).fit(axes)
                leaders = [recipe.sources[place] for place in np.abs(pca.components_).argmax(axis=1)]
                variance = pca.explained_variance_ratio_.round(3).tolist()
                add("components", leaders, pca.transform(axes[: len(plotted)]), plotted, variance=variance)
        return found

    def splits(self, candidates: Candidates) -> list[Split]:
        splits = []
        for coarser, found in pairwise([*candidates.clusterings[:1], *candidates.clusterings]):
            flows, rows = cross_table(coarser.labels, found.labels)[1:, 1:], len(found.labels)
            splits.append(
                Split(
                    k=found.k,
                    sizes=(flows.sum(axis=0) / rows).round(4).tolist(),
                    segments=cross_table(found.labels, self.segment[self.swept])[1:, 1:]
                    .argmax(axis=1)
                    .tolist(),
                    flows=(flows * ~self.gate.too_few(flows) / rows).round(4).tolist(),
                )
            )
        return splits
