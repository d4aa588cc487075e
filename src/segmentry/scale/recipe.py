"""The recipe: parse, fill, bound, encode and scale. It is learned once and applied everywhere."""

import numpy as np
import pandas as pd

from segmentry.clean.parse import Parser
from segmentry.clean.repairs import Flag, Repairs
from segmentry.clean.tails import compress
from segmentry.cluster.questions import Question
from segmentry.common.arrays import Array, Listed
from segmentry.common.records import Record
from segmentry.common.weighing import are_equal, drawn
from segmentry.scale.categories import CategoryAxes
from segmentry.scale.space import Cases, Space


class NumberAxis(Record):
    tail: float | None
    centre: float
    spread: float
    weight: float
    spellings: dict[str, float] = {}  # of an ordered scale: each answer as written and its step, for SQL


class Projection(Record):
    mean: Listed
    loadings: Listed  # axes by components
    variance: list[float]  # the share that each component holds

    def apply(self, axes: Array) -> Array:
        # Unlike BLAS, einsum gives a row the same bits in a batch of any size.
        projected: Array = np.einsum("ij,jk->ik", axes - self.mean, self.loadings)
        return projected


class Recipe(Record):
    parser: Parser
    repairs: Repairs
    numbers: dict[str, NumberAxis]
    categories: dict[str, CategoryAxes]
    projection: Projection | None = None

    @property
    def features(self) -> list[str]:
        return list(self.parser.types)

    @property
    def sources(self) -> list[str]:
        """The column behind each axis."""
        one_hot = [name for name, axes in self.categories.items() for _ in range(axes.codes.shape[1])]
        return [*self.numbers, *one_hot]

    @property
    def questions(self) -> list[Question]:
        found = [
            Question(axes=[at], is_ordered=name in self.parser.scales) for at, name in enumerate(self.numbers)
        ]
        start = len(found)
        for category in self.categories.values():
            found += category.questions(start)
            start += category.codes.shape[1]
        return found

    def axes(self, values: pd.DataFrame, clip: bool = True) -> Array:
        """Parsed values as scaled numbers, then one-hot codes."""
        return np.ascontiguousarray(self._axes_by_column(values, clip))

    def _axes_by_column(self, values: pd.DataFrame, clip: bool) -> Array:
        axes = np.empty((len(self.sources), len(values)))
        for row, (name, axis) in enumerate(self.numbers.items()):
            cleaned = self.repairs.apply(name, values[name].to_numpy(), clip)
            np.subtract(compress(cleaned, axis.tail), axis.centre, out=axes[row])
            axes[row] /= axis.spread
            axes[row] *= axis.weight
        start = len(self.numbers)
        for name, category in self.categories.items():
            width = category.codes.shape[1]
            axes[start : start + width] = category.encode(values[name])
            start += width
        return axes.T

    def points(self, values: pd.DataFrame, clip: bool = True) -> Array:
        axes = self.axes(values, clip)
        return self.projection.apply(axes) if self.projection else axes

    def points_to_assign(self, values: pd.DataFrame, clip: bool = True) -> Array:
        """The same, left in the column order that they are made in and that assigners read."""
        return self.points(values, clip) if self.projection else self._axes_by_column(values, clip)

    def flags(self, values: pd.DataFrame) -> Array:
        flags = self.repairs.flags(values[self.features])
        for name, category in self.categories.items():
            flags[category.unseen(values[name])] |= Flag.UNSEEN_LEVEL.value
        return flags

    def fitted(self, values: pd.DataFrame, uncounted: Array) -> Array:
        """Which rows a fit uses."""
        kept: Array = ~uncounted & (self.repairs.left_out(self.repairs.flags(values[self.features])) == 0)
        return kept

    def space(self, values: pd.DataFrame, case_weights: Array | None = None) -> Space:
        if case_weights is not None and not are_equal(case_weights):
            cases = Cases(points=self.points(values), weights=case_weights)
            return self.space(values[drawn(case_weights)]).replace(cases=cases)
        axes, sources = self.axes(values), self.sources
        filled = np.zeros(axes.shape, bool)
        for axis, name in enumerate(self.numbers):
            if self.repairs.numbers[name].fill != 0:  # a blank that means none is as good as a value
                filled[:, axis] = values[name].isna()
        return Space(
            axes=axes,
            filled=filled if filled.any() else None,
            sources=sources,
            questions=self.questions,
            is_number=[name in self.numbers for name in sources],
            weights=[(self.numbers.get(name) or self.categories[name]).weight for name in sources],
            components=self.projection.apply(axes) if self.projection else None,
        )


def principal_components(axes: Array, keep: int | float) -> Projection:
    """`keep` is a number of components, or the share of the variance that they must hold."""
    from sklearn.decomposition import PCA

    count = min(keep, *axes.shape) if isinstance(keep, int) else keep
    found = PCA(count, svd_solver="covariance_eigh").fit(axes)
    return Projection(
        mean=found.mean_, loadings=found.components_.T, variance=found.explained_variance_ratio_.tolist()
    )
