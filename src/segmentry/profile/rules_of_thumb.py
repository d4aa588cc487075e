"""For each segment, a rule of thumb of at most three conditions that a person can apply to the file."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from segmentry.clean.cleaning import Cleaning
from segmentry.common.arrays import Array
from segmentry.common.records import Record
from segmentry.common.threads import map_threads
from segmentry.common.weighing import drawn
from segmentry.model.model import Model
from segmentry.profile.conditions import Condition, as_written, condition, quotables
from segmentry.profile.disclosure import Gate

CONDITIONS = 3
RULE_ROWS, RULE_CELLS = 10_000, 400_000  # to learn from
SIMPLER_WITHIN = 0.01  # of the best F1 score
WIDE = 0.1  # a figure whose range is narrower stands alone
Z = 1.96  # for 95%

Range = tuple[float, float]
Path = list[tuple[int, bool, float]]  # each test's input, whether it is "above", and its cut


class RuleOfThumb(Record):
    """The figures are over all rows of the sample, by weight. They have a range where it is wide."""

    segment: int
    conditions: list[Condition] = []
    precision: float | None = None  # of the rows that meet it, the share in the segment
    coverage: float | None = None  # of the segment's rows, the share that meets it
    precision_range: Range | None = None
    coverage_range: Range | None = None


class Rulebook(Record):
    rules: list[RuleOfThumb]


def find_rules_of_thumb(
    sample: pd.DataFrame, cleaning: Cleaning, model: Model, threads: int, min_rows: int
) -> Rulebook:
    from sklearn.tree import DecisionTreeClassifier

    parser, gate, counts = model.recipe.parser, Gate(min_rows), cleaning.weights > 0
    sample, weights = sample[counts], cleaning.weights[counts]
    values = parser.parse(sample)
    segment = model.place_in_batches(values).segment
    if as_written(parser) != parser:
        values = as_written(parser).parse(sample)
    numbers, inputs = sorted(model.ids[:-1].tolist()), quotables(values, segment, cleaning, model, gate)
    if not inputs:
        return Rulebook(rules=[RuleOfThumb(segment=number) for number in numbers])
    distinct = np.flatnonzero(~cleaning.sampled_duplicates[counts])
    most = min(RULE_ROWS, max(RULE_CELLS // len(model.recipe.features), 2_000))
    learned = distinct[drawn(weights[distinct])][:most]
    table = np.column_stack([found.values[learned] for found in inputs]).astype(np.float64)
    # Ranks spare the tree its float32 and its fixed tolerance, so the unit of a column cannot matter.
    ranks = pd.DataFrame(table).rank(method="dense").fillna(0).to_numpy(np.float32)

    def meets(path: Path, rows: Array | slice) -> Array:
        tests = [(np.greater if up else np.less_equal)(inputs[c].values[rows], cut) for c, up, cut in path]
        met: Array = np.all(tests, axis=0)
        return met

    @cache
    def cut_at(column: int, rank: float) -> float:
        cut = _cut(table[:, column], ranks[:, column] > rank)
        if inputs[column].level is not None or gate.is_open:
            return cut
        rounder = gate.rounder(table[:, column])
        low, high = gate.quantiles(table[:, column], [0, 1], rounder)
        return rounder(min(max(cut, low), high))

    def rule_for(number: int) -> RuleOfThumb:
        member = segment[learned] == number
        # The balanced tree goes for coverage, which the plain one neglects for a small segment.
        trees = [
            DecisionTreeClassifier(
                max_depth=CONDITIONS, min_samples_leaf=min_rows, class_weight=balance, random_state=0
            ).fit(ranks, member)
            for balance in (None, "balanced")
        ]
        paths = [
            [(column, above, cut_at(column, at)) for column, above, at in path]
            for tree in trees
            for path in _paths(tree.tree_)
        ]
        scored = [
            (2 * hits / (met.sum() + member.sum()), path)
            for path in paths
            if (hits := np.sum((met := meets(path, learned)) & member)) >= min_rows
        ]
        if not scored:
            return RuleOfThumb(segment=number)
        enough = max(score for score, _ in scored) - SIMPLER_WITHIN
        best = min((path for score, path in scored if score >= enough), key=len)
        conditions = [condition(inputs[c], above, cut, parser) for c, above, cut in best]
        rule = RuleOfThumb(segment=number, conditions=conditions)
        return _measured(rule, meets(best, slice(None)), segment == number, weights, gate)

    return Rulebook(rules=map_threads(rule_for, numbers, threads))


def _measured(rule: RuleOfThumb, met: Array, member: Array, weights: Array, gate: Gate) -> RuleOfThumb:
    """A few exceptions count as the middle of what they might be, since their number tells what they hold."""

    def exceptions(rows: Array) -> tuple[float, float]:
        """Their weight, and how far off that may be."""
        if gate.too_few(rows.sum()):
            unit = weights[member].mean()
            return unit * gate.min_rows / 2, unit * (gate.min_rows / 2 - 1)
        return weights[rows].sum(), 0

    (missed, missed_blur), (strays, strays_blur) = exceptions(member & ~met), exceptions(met & ~member)
    whole, unit = weights[member].sum(), (weights[member] ** 2).sum() / weights[member].sum()
    hits = whole - missed
    return rule.replace(
        precision=float(hits / (hits + strays)),
        coverage=float(hits / whole),
        precision_range=_range(hits, hits + strays, max(missed_blur, strays_blur), unit),
        coverage_range=_range(hits, whole, missed_blur, unit),
    )


def _range(part: float, whole: float, blur: float, unit: float) -> Range | None:
    """Wilson's interval, around whatever the part may be. `unit` is the weight of an effective row."""
    shares, rows = np.clip([(part - blur) / whole, (part + blur) / whole], 0, 1), whole / unit
    margins = Z * np.sqrt(shares * (1 - shares) / rows + (Z / rows) ** 2 / 4)
    low, high = np.clip((shares + Z**2 / rows / 2 + margins * [-1, 1]) / (1 + Z**2 / rows), 0, 1).tolist()
    return (low, high) if high - low > WIDE else None


def _paths(tree: Any, node: int = 0, path: tuple[tuple[int, bool, float], ...] = ()) -> Iterator[Path]:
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
