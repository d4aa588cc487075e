"""Tables of columns against groups, shaded by how far each cell is from the average."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from segmentry.common.arrays import Array
from segmentry.common.wording import percent
from segmentry.profile.columns import yes_level
from segmentry.profile.portraits import ColumnProfile

FULL_SHADE = 1.5  # standard deviations
SHOWN_LEVELS = 8


class Line(NamedTuple):
    label: str
    overall: str
    cells: list[str]
    shades: list[float]
    group: str = ""  # the column, where the label is one of its levels


def _number_line(column: ColumnProfile, values: Array, overall: float, spread: float) -> Line:
    shades = (values - overall) / (FULL_SHADE * spread or 1)
    return Line(column.label, column.text(overall), [column.text(value) for value in values], shades.tolist())


def _share_line(label: str, shares: Array, overall: float, group: str = "") -> Line:
    shades = (shares - overall) / (FULL_SHADE * max(overall * (1 - overall), 0.04) ** 0.5)
    return Line(label, percent(overall), [percent(share) for share in shares], shades.tolist(), group)


def number_lines(columns: list[ColumnProfile], medians: bool = False) -> list[Line]:
    return [
        _number_line(
            column,
            np.array(found.quantiles)[:, 2] if medians else np.array(found.means),
            found.overall_quantiles[2] if medians else found.overall,
            # A few extremes inflate the standard deviation, and would wash out the shades.
            min(found.spread, (found.overall_quantiles[4] - found.overall_quantiles[0]) / 3 or np.inf),
        )
        for column in columns
        if (found := column.number)
    ]


def category_lines(columns: list[ColumnProfile]) -> list[Line]:
    lines: list[Line] = []
    stated: set[bytes] = set()
    for column in columns:
        if not (category := column.category):
            continue
        shares, yes = np.array(category.shares), yes_level(category)
        places: Sequence[int] = range(min(len(category.levels), SHOWN_LEVELS)) if yes is None else [yes]
        # A level that marks the same rows as an earlier one, such as "No internet service", is shown once.
        places = [place for place in places if len(places) < 3 or shares[:, place].tobytes() not in stated]
        stated.update(level.tobytes() for level in shares.T)
        lines += [
            _share_line(
                "yes" if p == yes else category.levels[p], shares[:, p], category.overall[p], column.label
            )
            for p in places
        ]
        if len(category.levels) > SHOWN_LEVELS:
            rest = f"{len(category.levels) - SHOWN_LEVELS} more"
            lines.append(
                _share_line(
                    rest, shares[:, SHOWN_LEVELS:].sum(1), sum(category.overall[SHOWN_LEVELS:]), column.label
                )
            )
    return lines


def candidate_lines(
    values: pd.DataFrame, labels: Array, columns: list[ColumnProfile], levels: dict[str, dict[str, str]]
) -> tuple[list[float], list[Line]]:
    """For a clustering that was not published: its clusters' shares, largest first, and their means."""
    sizes = np.bincount(labels)
    order, lines = np.argsort(-sizes, kind="stable"), []

    def means(column: Array) -> Array:
        present = ~np.isnan(column)
        counts = np.bincount(labels, present)
        found: Array = (np.bincount(labels, np.nan_to_num(column)) / np.where(counts, counts, np.nan))[order]
        return found

    for column in columns:
        cells = values[column.name][: len(labels)]
        if column.number:
            lines.append(_number_line(column, means(cells.to_numpy()), cells.mean(), cells.std()))
            continue
        keys = list(levels[column.name])
        for key in keys[: 1 if len(keys) == 2 else 3]:
            held = (cells == key).to_numpy(np.float64)
            lines.append(_share_line(levels[column.name][key], means(held), held.mean(), column.label))
    return (sizes[order] / len(labels)).tolist(), lines
