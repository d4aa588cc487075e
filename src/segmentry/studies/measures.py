"""Our value for each kind of figure that a study can publish. A path such as `sweep/kmeans/sse/3` names one."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from segmentry.export.tables import grid_table
from segmentry.outcome import Outcome
from segmentry.scale.recipe import principal_components
from segmentry.studies.published import Published
from segmentry.sweep.results import Sweep


@dataclass
class Measures:
    outcome: Outcome
    sample: pd.DataFrame
    published: Published

    def __call__(self, path: str) -> float | None:
        """None where these settings do not produce the figure."""
        try:
            return float(self._measure(path.split("/")))
        except (LookupError, StopIteration, TypeError):
            return None

    def _measure(self, path: list[str]) -> float:
        outcome, fitted = self.outcome, self._fitted
        match path:
            case ["rows", "fitted"]:
                return outcome.profile.fitted
            case ["recommended_k"]:
                return outcome.fit.choice.recommended_k
            case ["sweep", method, index, k]:
                return float(getattr(next(e for e in self._sweep(method).evidence if e.k == int(k)), index))
            case ["tree", method, *what] if tree := self._sweep(method).candidates.dendrogram:
                return (
                    tree.longest_gap_k if what == ["longest_gap_k"] else float(tree.linkage[-int(what[1]), 2])
                )
            case ["dbscan", eps, min_samples, what]:
                grid = grid_table(self._sweep("dbscan")).set_index(["eps", "min_samples"])
                cell = grid.loc[float(eps), int(min_samples)]
                return float(cell["sizes"].split()[int(what) - 1] if what.isdigit() else cell[what])
            case ["dbscan", "best_silhouette"]:
                return float(grid_table(self._sweep("dbscan")).query("clusters > 1")["silhouette"].max())
            case ["variance", components]:
                shares = principal_components(outcome.model.recipe.points(fitted), len(fitted.columns)).variance
                return sum(shares[int(component) - 1] for component in components.split("+"))
            case ["left_out", column]:
                return outcome.cleaning.ledger[-1].shares[column]
            case ["mean", column]:
                return float(fitted[column].mean())
            case ["segment", alias, "size"]:
                return len(self._members[alias])
            case ["segment", alias, column]:
                return float(self._members[alias][column].mean())
            case ["segment", alias, "spread", column]:
                return float(self._members[alias][column].std())
            case ["segment", alias, "median_ratio", top, bottom]:
                return float((self._members[alias][top] / self._members[alias][bottom]).median())
            case ["segments", "high", high, "low", low]:
                offsets = fitted.groupby(self._segment).mean() - fitted.mean()
                clear = 0.1 * fitted.std()
                return int(((offsets[high] > clear[high]) & (offsets[low] < -clear[low])).sum())
        raise KeyError(path)

    def _sweep(self, method: str) -> Sweep:
        return next(sweep for sweep in self.outcome.sweeps if sweep.candidates.method == method)

    @cached_property
    def _fitted(self) -> pd.DataFrame:
        recipe = self.outcome.model.recipe
        values = recipe.parser.parse(self.sample)
        return values[recipe.fitted(values, self.outcome.cleaning.sampled_duplicates)]

    @cached_property
    def _segment(self) -> np.ndarray:
        return self.outcome.model.place(self._fitted).segment

    @cached_property
    def _members(self) -> dict[str, pd.DataFrame]:
        """Each published segment's rows: those of our segment with the nearest means."""
        theirs = pd.DataFrame(self.published.segments).T
        columns = self._fitted[list(theirs)]
        ours = columns.groupby(self._segment).mean()
        return {
            alias: self._fitted[self._segment == (((ours - means) / columns.std()) ** 2).sum(axis=1).idxmin()]
            for alias, means in theirs.iterrows()
        }
