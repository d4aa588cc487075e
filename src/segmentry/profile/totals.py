"""Sums per segment, which add up across batches and parts."""

from collections.abc import Mapping
from typing import Self

import numpy as np
import pandas as pd

from segmentry.clean.repairs import Flag
from segmentry.common.arrays import Array
from segmentry.common.records import Record


class Totals(Record):
    """Every array has a line per segment number, noise first."""

    sizes: Array
    numbers: dict[str, Array]  # of the values that are not blank: count, sum, sum of squares, count but zeros
    levels: dict[str, Array]  # the count of each known level, then of others and of blanks
    flags: Array  # the count of each flag

    @classmethod
    def of(
        cls,
        values: pd.DataFrame,
        segment: Array,
        flags: Array,
        lines: int,
        levels: Mapping[str, Mapping[str, str]],
    ) -> Self:
        def tally(codes: Array, width: int) -> Array:
            return np.bincount(segment * width + codes, minlength=lines * width).reshape(lines, width)

        segment = segment.astype(np.intp)
        numbers, counts = {}, {}
        for name, column in values.items():
            if name in levels:
                known = len(levels[name])
                found = pd.Index(list(levels[name])).get_indexer(column.cat.categories)
                counts[name] = tally(np.append(found % (known + 1), known + 1)[column.cat.codes], known + 2)
            else:
                present = column.notna().to_numpy()
                filled = np.where(present, column.to_numpy(), 0)
                terms = present, filled, filled * filled, filled != 0
                sums = [np.bincount(segment, term, lines) for term in terms]
                numbers[name] = np.column_stack(sums)
        patterns = np.arange(2 ** len(Flag))
        bits = (patterns[:, None] >> np.arange(len(Flag))) & 1
        return cls(
            sizes=np.bincount(segment, minlength=lines),
            numbers=numbers,
            levels=counts,
            flags=tally(flags, len(patterns)) @ bits,
        )

    def __add__(self, other: Self) -> Self:
        return self.replace(
            sizes=self.sizes + other.sizes,
            numbers={name: sums + other.numbers[name] for name, sums in self.numbers.items()},
            levels={name: counts + other.levels[name] for name, counts in self.levels.items()},
            flags=self.flags + other.flags,
        )

    def taking(self, other: Self, lines: Array) -> Self:
        """With the other's sums in the lines that are marked."""

        def mixed(own: dict[str, Array], others: dict[str, Array]) -> dict[str, Array]:
            return {name: np.where(lines[:, None], others[name], sums) for name, sums in own.items()}

        return self.replace(
            sizes=np.where(lines, other.sizes, self.sizes),
            numbers=mixed(self.numbers, other.numbers),
            levels=mixed(self.levels, other.levels),
        )

    def flagged(self) -> dict[str, int]:
        return {str(flag.name).lower(): int(count) for flag, count in zip(Flag, self.flags.sum(0), strict=True)}
