"""Our value for each kind of figure that a study can publish. A path such as `sweep/kmeans/sse/3` names one."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from segmentry.clean.cleaning import Cleaning
from segmentry.fit.judgement import Fit
from segmentry.model.model import Model
from segmentry.reproduce.paper import Paper
from segmentry.scale.recipe import principal_components
from segmentry.sweep.evidence import Sweep
from segmentry.sweep.tables import grid_table


@dataclass
class Measures:
    cleaning: Cleaning
    sweeps: list[Sweep]
    fit: Fit
    model: Model
    sample: pd.DataFrame
    paper: Paper

    def __call__(self, path: str) -> float | None:
        """None where these settings do not produce the figure."""
        try:
            return float(self._measure(path.split("/")))
        except (LookupError, StopIteration, TypeError):
            return None

    def _measure(self, path: list[str]) -> float:
        fitted = self._fitted
        match path:
            case ["rows", "fitted"]:
                return len(fitted)
            case ["recommended_k"]:
                return self.fit.choice.recommended_k
            case ["sweep", method, index, k]:
                return float(getattr(next(e for e in self._sweep(method).evidence if e.k == int(k)), index))
            case ["tree", method, *what] if tree := self._sweep(method).candidates.dendrogram:
                return tree.widest_cut_k if what == ["longest_gap_k"] else float(tree.linkage[-int(what[1]), 2])
            case ["dbscan", eps, min_samples, what]:
                grid = grid_table(self._sweep("dbscan")).set_index(["eps", "min_samples"])
                cell = grid.loc[float(eps), int(min_samples)]
                return float(cell["sizes"].split()[int(what) - 1] if what.isdigit() else cell[what])
            case ["dbscan", "best_silhouette"]:
                return float(grid_table(self._sweep("dbscan")).query("clusters > 1")["silhouette"].max())
            case ["variance", components]:
                shares = principal_components(self.model.recipe.points(fitted), len(fitted.columns)).variance
                return sum(shares[int(component) - 1] for component in components.split("+"))
            case ["left_out", column]:
                return self.cleaning.repair_log[-1].shares[column]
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
        return next(sweep for sweep in self.sweeps if sweep.candidates.method == method)

    @cached_property
    def _fitted(self) -> pd.DataFrame:
        recipe = self.model.recipe
        values = recipe.parser.parse(self.sample)
        return values[recipe.fitted(values, self.cleaning.uncounted)]

    @cached_property
    def _segment(self) -> np.ndarray:
        return self.model.place(self._fitted).segment

    @cached_property
    def _members(self) -> dict[str, pd.DataFrame]:
        """The rows of each of the paper's segments: those of our segment with the nearest means."""
        theirs = pd.DataFrame(self.paper.segments).T
        columns = self._fitted[list(theirs)]
        ours = columns.groupby(self._segment).mean()
        return {
            alias: self._fitted[self._segment == (((ours - means) / columns.std()) ** 2).sum(axis=1).idxmin()]
            for alias, means in theirs.iterrows()
        }
