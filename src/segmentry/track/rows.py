"""This drop's sample as one model sees it, and the model judged on it."""

from functools import cached_property

import pandas as pd

from segmentry.clean.cleaning import Cleaning
from segmentry.config.study import Study
from segmentry.fit.assess import assess
from segmentry.fit.groups import Groups
from segmentry.fit.judgement import Fit
from segmentry.fit.sizes import Counted
from segmentry.model.model import Model
from segmentry.scale.recipe import Recipe
from segmentry.scale.space import Space


class Rows:
    def __init__(self, recipe: Recipe, sample: pd.DataFrame, cleaning: Cleaning) -> None:
        self.recipe, self.cleaning, self._counts = recipe, cleaning, cleaning.weights > 0
        self.sample = sample[self._counts]

    @cached_property
    def values(self) -> pd.DataFrame:
        return self.recipe.parser.parse_what_is_there(self.sample)

    @cached_property
    def counted(self) -> Counted:
        is_sample = len(self._counts) < self.cleaning.reading.rows
        return Counted(self.recipe.points(self.values), self.cleaning.weights[self._counts], is_sample)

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
