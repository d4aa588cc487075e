"""This drop's sample as one model sees it, and the model judged on it."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import pandas as pd

from segmentry.clean.case_weights import weights_of
from segmentry.clean.cleaning import Cleaning
from segmentry.clean.sample import Rows as Table
from segmentry.common.arrays import Array
from segmentry.config.study import Study
from segmentry.fit.assess import assess
from segmentry.fit.groups import Groups
from segmentry.fit.judgement import Fit
from segmentry.fit.sizes import Counted
from segmentry.model.model import Model
from segmentry.scale.recipe import Recipe
from segmentry.scale.space import Space


class Drop(NamedTuple):
    sample: pd.DataFrame
    cleaning: Cleaning
    table: Table  # read only to check a size limit beyond the sample


class Rows:
    def __init__(self, recipe: Recipe, drop: Drop) -> None:
        self.recipe, self.cleaning, self._table = recipe, drop.cleaning, drop.table
        self._counts = drop.cleaning.weights > 0
        self.sample = drop.sample[self._counts]

    @cached_property
    def values(self) -> pd.DataFrame:
        return self.recipe.parser.parse_what_is_there(self.sample)

    @cached_property
    def counted(self) -> Counted:
        whole = self._whole if len(self._counts) < self.cleaning.reading.rows else None
        return Counted(self.recipe.points(self.values), self.cleaning.weights[self._counts], whole)

    def _whole(self) -> Iterator[tuple[Array, Array]]:
        for frame in self._table.batches():
            weights = weights_of(frame, self.cleaning.case_weight)
            yield self.recipe.points(self.recipe.parser.parse_what_is_there(frame)), weights

    @cached_property
    def space(self) -> Space:
        fitted = self.recipe.fitted(self.values, self.cleaning.sampled_duplicates[self._counts])
        return self.recipe.space(self.values[fitted], self.cleaning.weights[self._counts][fitted])

    def judged(self, model: Model, fit: Fit, threads: int) -> Fit:
        """The fit, describing this model in place of the fresh one."""
        study = Study.model_validate(model.shaping)
        groups = Groups(self.space, study, threads)
        assessment = assess(self.space, model.method, model.assigner, model.params, groups, study, threads)
        return fit.replace(assigner=model.assigner, params=model.params, assessment=assessment)
