"""Signs that rows to be scored are not what the model was fitted on, so that their segments would be wrong."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from datetime import timedelta

import pandas as pd

from segmentry.common.errors import SegmentryError
from segmentry.common.names import match_column
from segmentry.model.reference import Reference
from segmentry.model.units import ENOUGH_ROWS, factor_in_words, unit_factor
from segmentry.scale.recipe import Recipe

KEPT_ROWS = 4_000  # at most, evenly spread over the batches
BY_CHANCE = 0.001  # a blank column that is likelier than this may be one of a few unlucky rows
SLIP_SHARE = 0.02  # one date among more than fifty may be a typing slip


@dataclass
class Guards:
    """Sees the parsed rows a batch at a time, and keeps a bounded account of them."""

    recipe: Recipe
    reference: Reference
    rows: int = 0
    filled: Counter[str] = field(default_factory=Counter)
    ahead: Counter[str] = field(default_factory=Counter)  # dates after the as-of date
    days_ahead: dict[str, float] = field(default_factory=dict)  # of all but the slips among them
    kept: pd.DataFrame = field(default_factory=pd.DataFrame)
    stride: int = 1

    def copy(self) -> "Guards":
        return replace(self, filled=self.filled.copy(), ahead=self.ahead.copy(), days_ahead={**self.days_ahead})

    def add(self, values: pd.DataFrame) -> None:
        self.filled.update(values.count().to_dict())
        for name in self.recipe.parser.past:
            ahead = -values[name][values[name] < 0]
            self.ahead[name] += len(ahead)
            self.days_ahead[name] = max(
                [self.days_ahead.get(name, 0), *ahead.nlargest(len(ahead) // 50 + 1)[-1:]]
            )
        numbers = values[list(self.recipe.numbers)].iloc[-self.rows % self.stride :: self.stride]
        self.rows, self.kept = (
            self.rows + len(values),
            pd.concat([self.kept, numbers]) if self.rows else numbers,
        )
        while len(self.kept) > KEPT_ROWS:
            self.kept, self.stride = self.kept.iloc[::2], 2 * self.stride

    def check(self, dated: bool, accepted: Collection[str], as_of_option: str, accept_option: str) -> None:
        """`dated` says that the user gave the as-of date. The options are as this interface spells them."""
        problems = [
            f"{problem} If it is right as it is, pass {accept_option.format(name)}."
            for name in self.recipe.features
            if not match_column(name, accepted) and (problem := self._blank(name) or self._rescaled(name))
        ]
        problems += [] if dated else list(self._later(as_of_option))[:1]
        if problems:
            raise SegmentryError(" ".join(problems))

    def _blank(self, name: str) -> str | None:
        counts = self.reference.features[name].counts
        if self.filled[name] or self.rows < ENOUGH_ROWS or (counts[-1] / sum(counts)) ** self.rows > BY_CHANCE:
            return None
        return (
            f"'{name}' is blank or unreadable in all {self.rows:,} rows, "
            f"and the segments are built on it. Restore it."
        )

    def _rescaled(self, name: str) -> str | None:
        if self.recipe.parser.types[name] != "number":
            return None
        if not (factor := unit_factor(self.reference.features[name], self.kept[name])):
            return None
        return (
            f"The values of '{name}' are {factor_in_words(factor)} than in the fit, "
            f"so its unit or its decimal mark "
            "seems to have changed. Convert it back."
        )

    def _later(self, option: str) -> Iterator[str]:
        as_of = self.recipe.parser.as_of
        for name, days in sorted(self.days_ahead.items(), key=lambda pair: -pair[1]):
            ahead, fitted = self.ahead[name], self.reference.features[name]
            share, slips = ahead / max(self.filled[name], 1), fitted.negative / sum(fitted.counts)
            if as_of and share > 2 * slips and (ahead > 1 or share > SLIP_SHARE):
                day = as_of + timedelta(days)
                yield (
                    f"'{name}' has dates after {as_of}, the day from which the model counts back. "
                    f"Pass the day on which these rows were exported, such as {option.format(day)}."
                )
