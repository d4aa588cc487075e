"""For each segment, a rule of at most three conditions that a person can apply by hand."""

from collections.abc import Iterator
from typing import Any, Literal

import numpy as np
import pandas as pd

from segmentry.clean.cleaning import Cleaning
from segmentry.common.arrays import Array
from segmentry.common.records import Record
from segmentry.common.threads import map_threads
from segmentry.common.vocabulary import is_year
from segmentry.model.model import Model

CONDITIONS = 3
RULE_ROWS, RULE_CELLS = 10_000, 400_000
HELD_OUT = 0.3
LEVELS = 12
SIMPLER_WITHIN = 0.01  # of the best F1 score


class Condition(Record):
    column: str
    test: Literal["≤", ">", "is", "is not"]
    value: float | str

    def text(self, labels: dict[str, str]) -> str:
        value = self.value
        if not isinstance(value, str):
            value = f"{value:{'' if is_year(self.column, value) else ','}.15g}".replace("-", "−")
        return f"{labels[self.column]} {self.test} {value}"


class RuleOfThumb(Record):
    segment: int
    conditions: list[Condition]
    precision: float | None  # of the held-out rows that meet it, the share in the segment
    coverage: float | None  # of the segment's held-out rows, the share that meets it


class Rulebook(Record):
    rules: list[RuleOfThumb]
    held_out: int


def find_rules_of_thumb(sample: pd.DataFrame, cleaning: Cleaning, model: Model, threads: int) -> Rulebook:
    from sklearn.tree import DecisionTreeClassifier

    recipe = model.recipe
    rows = min(RULE_ROWS, max(RULE_CELLS // len(recipe.features), 2_000))
    values = recipe.parser.parse(sample[~cleaning.sampled_duplicates][:rows])
    segment, trained = model.place(values).segment, len(values) - int(HELD_OUT * len(values))
    inputs: dict[tuple[str, str | None], Array] = {
        (name, None): values[name].to_numpy() for name in recipe.numbers
    }
    for name in recipe.categories:
        for key, label in list(cleaning.labels.get(name, {}).items())[:LEVELS]:
            inputs[name, label] = (values[name] == key).to_numpy(np.float64)
    names, table = list(inputs), np.column_stack(list(inputs.values()))
    # Ranks spare the tree its float32 and its fixed tolerance, so the unit of a column cannot matter.
    ranks = pd.DataFrame(table[:trained]).rank(method="dense").fillna(0).to_numpy(np.float32)

    def meets(path: list[tuple[int, bool, float]]) -> Array:
        tests = [table[:, c] > cut if above else table[:, c] <= cut for c, above, cut in path]
        met: Array = np.all(tests, axis=0)
        return met

    def rule_for(number: int) -> RuleOfThumb:
        member = segment == number
        # The balanced tree goes for coverage, which the plain one neglects for a small segment.
        trees = [
            DecisionTreeClassifier(max_depth=CONDITIONS, class_weight=weights, random_state=0).fit(
                ranks, member[:trained]
            )
            for weights in (None, "balanced")
        ]
        paths = [
            [
                (column, above, _cut(table[:trained, column], ranks[:, column] > at))
                for column, above, at in path
            ]
            for tree in trees
            for path in _paths(tree.tree_)
        ]
        met = [meets(path)[:trained] for path in paths]
        scores = [2 * np.sum(rows & member[:trained]) / (rows.sum() + member[:trained].sum()) for rows in met]
        good = [
            path for path, score in zip(paths, scores, strict=True) if score >= max(scores) - SIMPLER_WITHIN
        ]
        if not good:
            return RuleOfThumb(segment=number, conditions=[], precision=None, coverage=None)
        best = min(good, key=len)
        chosen, member = meets(best)[trained:], member[trained:]
        hits = np.sum(chosen & member)
        return RuleOfThumb(
            segment=number,
            conditions=[_condition(*names[c], above, cut) for c, above, cut in best],
            precision=hits / chosen.sum() if chosen.any() else None,
            coverage=hits / member.sum() if member.any() else None,
        )

    return Rulebook(
        rules=map_threads(rule_for, sorted(model.ids[:-1].tolist()), threads), held_out=len(values) - trained
    )


def _paths(
    tree: Any, node: int = 0, path: tuple[tuple[int, bool, float], ...] = ()
) -> Iterator[list[tuple[int, bool, float]]]:
    """The tests that lead to each node. A later test on the same side of a column replaces an earlier one."""
    if path:
        yield list({(column, above): (column, above, at) for column, above, at in path}.values())
    if tree.children_left[node] >= 0:
        for child, above in [(tree.children_left[node], False), (tree.children_right[node], True)]:
            yield from _paths(tree, child, (*path, (int(tree.feature[node]), above, tree.threshold[node])))


def _cut(values: Array, above: Array) -> float:
    """The roundest number that parts the rows almost as the tree does."""
    below = values[~above & ~np.isnan(values)]
    exact = below.max() if len(below) else values[above].min() - 1
    middle = (exact + values[above].min()) / 2
    rounded = (float(f"{start:.{digits}g}") for digits in range(1, 16) for start in (exact, middle))
    return next(cut for cut in (*rounded, exact) if np.mean((values > cut) != above) <= 0.003)


def _condition(column: str, level: str | None, above: bool, cut: float) -> Condition:
    if level is None:
        return Condition(column=column, test=">" if above else "≤", value=cut)
    return Condition(column=column, test="is" if above else "is not", value=level)
