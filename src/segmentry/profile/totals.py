"""Sums per segment, which add up across batches and parts."""

from collections.abc import Collection, Mapping
from typing import Self

import numpy as np
import pandas as pd

from segmentry.clean.repairs import Flag
from segmentry.common.arrays import Array
from segmentry.common.records import Record

COUNT, SUM, SQUARES, NOT_ZERO, WEIGHT, NOT_ZERO_WEIGHT = range(6)  # the columns of `Totals.numbers`
LARGEST = 1_000  # 0.1% of a million rows


class Totals(Record):
    """Every array but `largest` has a line per segment number, noise first."""

    sizes: Array
    counted: Array  # the rows whose weight is not zero. The counts below are of these.
    weights: Array
    squared_weights: Array
    # Of the values that are not blank: their count, sum, sum of squares and count but for zeros, then the
    # weight behind each of the two counts. The sums are weighted.
    numbers: dict[str, Array]
    levels: dict[str, Array]  # the count of each known level, then of others and of blanks
    level_weights: dict[str, Array]
    flags: Array  # the count of each flag
    # By category outcome and number, for each level: the weighted sum, and the count but for zeros.
    stakes: dict[str, dict[str, Array]]
    largest: dict[str, Array]  # the LARGEST terms of each number's sum, in descending order

    @classmethod
    def of(
        cls,
        values: pd.DataFrame,
        segment: Array,
        flags: Array,
        lines: int,
        levels: Mapping[str, Mapping[str, str]],
        weights: Array | None = None,
        outcomes: Collection[str] = (),
    ) -> Self:
        def tally(codes: Array, width: int, by: Array | None = None) -> Array:
            return np.bincount(segment * width + codes, by, lines * width).reshape(lines, width)

        def rows_and_weight(codes: Array, width: int) -> tuple[Array, Array]:
            if weights is None:
                return (rows := tally(codes, width)), rows
            return tally(codes, width, weights > 0).astype(np.int64), tally(codes, width, weights)

        segment = segment.astype(np.intp)
        numbers, counts, level_weights, largest = {}, {}, {}, {}
        outcome_codes = {name: _codes(values[name], levels[name]) for name in outcomes if name in levels}
        stakes: dict[str, dict[str, Array]] = {name: {} for name in outcome_codes}
        for name, column in values.items():
            if name in levels:
                codes = _codes(column, levels[name])
                counts[name], level_weights[name] = rows_and_weight(codes, len(levels[name]) + 2)
            else:
                present = column.notna().to_numpy()
                filled = np.where(present, column.to_numpy(), 0)
                weighted = filled if weights is None else filled * weights
                sums = [np.bincount(segment, term, lines) for term in (weighted, weighted * filled)]
                # A column each for blanks, zeros and other values.
                rows, weight = rows_and_weight(present.astype(np.intp) + (filled != 0), 3)
                numbers[name] = np.column_stack(
                    [rows[:, 1:].sum(axis=1), *sums, rows[:, 2], weight[:, 1:].sum(axis=1), weight[:, 2]]
                )
                largest[name] = _largest(weighted)
                for outcome, codes in outcome_codes.items():
                    terms = [tally(codes, len(levels[outcome]) + 2, by) for by in (weighted, weighted != 0)]
                    stakes[outcome][name] = np.stack(terms, axis=-1)
        counted, weight = rows_and_weight(np.zeros_like(segment), 1)
        patterns = np.arange(2 ** len(Flag))
        bits = (patterns[:, None] >> np.arange(len(Flag))) & 1
        return cls(
            sizes=np.bincount(segment, minlength=lines),
            counted=counted[:, 0],
            weights=weight[:, 0],
            squared_weights=np.bincount(segment, None if weights is None else weights**2, lines),
            stakes=stakes,
            largest=largest,
            numbers=numbers,
            levels=counts,
            level_weights=level_weights,
            flags=tally(flags, len(patterns)) @ bits,
        )

    def __add__(self, other: Self) -> Self:
        return self.replace(
            sizes=self.sizes + other.sizes,
            counted=self.counted + other.counted,
            weights=self.weights + other.weights,
            level_weights={name: sums + other.level_weights[name] for name, sums in self.level_weights.items()},
            numbers={name: sums + other.numbers[name] for name, sums in self.numbers.items()},
            levels={name: counts + other.levels[name] for name, counts in self.levels.items()},
            flags=self.flags + other.flags,
            squared_weights=self.squared_weights + other.squared_weights,
            stakes={
                outcome: {name: sums + other.stakes[outcome][name] for name, sums in own.items()}
                for outcome, own in self.stakes.items()
            },
            largest={name: _largest(np.append(own, other.largest[name])) for name, own in self.largest.items()},
        )

    @property
    def effective(self) -> Array:
        """Kish's effective number of rows."""
        rows: Array = self.weights * (self.weights / np.where(self.counted, self.squared_weights, 1))
        return rows

    def taking(self, other: Self, lines: Array) -> Self:
        """With the other's sums in the lines that are marked."""

        def mixed(own: dict[str, Array], others: dict[str, Array]) -> dict[str, Array]:
            return {name: np.where(lines[:, None], others[name], sums) for name, sums in own.items()}

        return self.replace(
            sizes=np.where(lines, other.sizes, self.sizes),
            counted=np.where(lines, other.counted, self.counted),
            weights=np.where(lines, other.weights, self.weights),
            level_weights=mixed(self.level_weights, other.level_weights),
            numbers=mixed(self.numbers, other.numbers),
            levels=mixed(self.levels, other.levels),
        )

    def flagged(self) -> dict[str, int]:
        return {str(flag.name).lower(): int(count) for flag, count in zip(Flag, self.flags.sum(0), strict=True)}


def _codes(column: pd.Series, levels: Collection[str]) -> Array:
    found = pd.Index(list(levels)).get_indexer(column.cat.categories)
    codes: Array = np.append(found % (len(levels) + 1), len(levels) + 1)[column.cat.codes]
    return codes


def _largest(terms: Array) -> Array:
    if len(terms) > LARGEST:
        # The first rows set a floor, which spares sorting nearly all the others.
        first = np.sort(terms[: 10 * LARGEST])[-LARGEST:]
        later = terms[10 * LARGEST :]
        terms = np.append(first, later[later > first[0]])
    return np.sort(terms)[::-1][:LARGEST].copy()
