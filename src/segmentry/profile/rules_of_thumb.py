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
from segmentry.profile.inference import Group, rate_interval

CONDITIONS = 3
RULE_ROWS, RULE_CELLS = 10_000, 400_000  # to learn from
SIMPLER_WITHIN = 0.01  # of the best F1 score
WIDE = 0.1  # a figure whose range is narrower stands alone
BLURRED = 0.02  # unless its uncounted exceptions could move it by more than this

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

    def exceptions(among: Array, rows: Array) -> Array:
        """Their weight: the least that it may be, what it counts as, and the most."""
        if gate.too_few(np.sum(among & rows)):
            heaviest = np.sort(weights[among])[-gate.min_rows :].mean() * gate.min_rows
            return np.array([0, weights[member].mean() * gate.min_rows / 2, heaviest])
        return np.full(3, weights[among & rows].sum())

    whole, unit = weights[member].sum(), (weights[member] ** 2).sum() / weights[member].sum()
    hits = whole - exceptions(member, ~met)
    meeting = hits + exceptions(~member, met)
    precision, coverage = hits / np.where(meeting > 0, meeting, 1), hits / whole
    return rule.replace(
        precision=float(precision[1]),
        coverage=float(coverage[1]),
        precision_range=_range(precision, meeting[1] / unit),
        coverage_range=_range(coverage, whole / unit),
    )


def _range(shares: Array, rows: float) -> Range | None:
    """The 95% interval around whatever the share may be, so it holds the table's own figure too."""
    least, most = max(shares.min(), 0), shares.max()
    (low, _), (_, high) = (rate_interval(Group(rows, rows, share, share)) for share in (least, most))
    if high - low <= WIDE and most - least <= BLURRED:
        return None
    if least < most:  # finer ends would tell the weights of the heaviest rows
        low, high = np.floor(100 * low) / 100, np.ceil(100 * high) / 100
    return float(low), float(high)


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
