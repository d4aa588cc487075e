"""For each segment, a rule of thumb of at most three conditions that a person can apply by hand."""

from collections.abc import Iterator
from functools import cache
from typing import Any, Literal

import numpy as np
import pandas as pd

from segmentry.clean.cleaning import Cleaning
from segmentry.common.arrays import Array
from segmentry.common.records import Record
from segmentry.common.threads import map_threads
from segmentry.common.vocabulary import is_year
from segmentry.common.weighing import drawn
from segmentry.model.model import Model
from segmentry.profile.disclosure import Gate, shows_values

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
    conditions: list[Condition] = []
    precision: float | None = None  # of the held-out rows that meet it, the share in the segment
    coverage: float | None = None  # of the segment's held-out rows, the share that meets it


class Rulebook(Record):
    rules: list[RuleOfThumb]
    held_out: int


def find_rules_of_thumb(
    sample: pd.DataFrame, cleaning: Cleaning, model: Model, threads: int, min_rows: int
) -> Rulebook:
    from sklearn.tree import DecisionTreeClassifier

    recipe, gate = model.recipe, Gate(min_rows)
    rows = min(RULE_ROWS, max(RULE_CELLS // len(recipe.features), 2_000))
    counts = ~cleaning.uncounted
    values = recipe.parser.parse(sample[counts][drawn(cleaning.weights[counts])][:rows])
    segment, trained = model.place(values).segment, len(values) - int(HELD_OUT * len(values))
    numbers, inputs = sorted(model.ids[:-1].tolist()), _quotable(values, segment, cleaning, model, gate)
    if not inputs:
        return Rulebook(rules=[RuleOfThumb(segment=number) for number in numbers], held_out=0)
    names, table = list(inputs), np.column_stack(list(inputs.values()))
    # Ranks spare the tree its float32 and its fixed tolerance, so the unit of a column cannot matter.
    ranks = pd.DataFrame(table[:trained]).rank(method="dense").fillna(0).to_numpy(np.float32)

    def meets(path: list[tuple[int, bool, float]]) -> Array:
        tests = [table[:, c] > cut if above else table[:, c] <= cut for c, above, cut in path]
        met: Array = np.all(tests, axis=0)
        return met

    @cache
    def cut_at(column: int, rank: float) -> float:
        cut = _cut(table[:trained, column], ranks[:, column] > rank)
        if names[column][1] is not None or gate.is_open:
            return cut
        rounder = gate.rounder(table[:, column])
        low, high = gate.quantiles(table[:, column], [0, 1], rounder)
        return rounder(min(max(cut, low), high))

    def rule_for(number: int) -> RuleOfThumb:
        member = segment == number
        # The balanced tree goes for coverage, which the plain one neglects for a small segment.
        trees = [
            DecisionTreeClassifier(
                max_depth=CONDITIONS, min_samples_leaf=min_rows, class_weight=weights, random_state=0
            ).fit(ranks, member[:trained])
            for weights in (None, "balanced")
        ]
        paths = [
            [(column, above, cut_at(column, at)) for column, above, at in path]
            for tree in trees
            for path in _paths(tree.tree_)
        ]
        paths = [path for path in paths if np.sum(meets(path) & member) >= min_rows]
        met = [meets(path)[:trained] for path in paths]
        scores = [2 * np.sum(rows & member[:trained]) / (rows.sum() + member[:trained].sum()) for rows in met]
        good = [
            path for path, score in zip(paths, scores, strict=True) if score >= max(scores) - SIMPLER_WITHIN
        ]
        if not good:
            return RuleOfThumb(segment=number)
        best = min(good, key=len)
        chosen, member = meets(best)[trained:], member[trained:]
        hits = np.sum(chosen & member)
        return RuleOfThumb(
            segment=number,
            conditions=[_condition(*names[c], above, cut) for c, above, cut in best],
            precision=hits / chosen.sum() if chosen.sum() >= min_rows else None,
            coverage=hits / member.sum() if member.sum() >= min_rows else None,
        )

    return Rulebook(rules=map_threads(rule_for, numbers, threads), held_out=len(values) - trained)


def _quotable(
    values: pd.DataFrame, segment: Array, cleaning: Cleaning, model: Model, gate: Gate
) -> dict[tuple[str, str | None], Array]:
    """The numbers, and the levels as 0 and 1, that a condition may speak of."""
    shown = {name for name in values if shows_values(cleaning.columns.get(name, model.columns[name]))}
    described = ~gate.too_few(np.bincount(segment))[segment]
    inputs: dict[tuple[str, str | None], Array] = {
        (name, None): values[name].to_numpy()
        for name in model.recipe.numbers
        if name in shown and values[name].count() > 2 * gate.depth
    }
    for name in model.recipe.categories:
        for key, label in list(cleaning.labels.get(name, {}).items())[: LEVELS * (name in shown)]:
            if (holds := (values[name] == key).to_numpy(np.float64))[described].sum() >= gate.min_rows:
                inputs[name, label] = holds
    return inputs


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
