"""Tables of columns against groups, shaded by how far each cell is from the average."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from segmentry.arrays import Array
from segmentry.profile.columns import yes_level
from segmentry.profile.results import ColumnProfile
from segmentry.wording import number, percent

FULL_SHADE = 1.5  # standard deviations
SHOWN_LEVELS = 8


class Line(NamedTuple):
    label: str
    overall: str
    cells: list[str]
    shades: list[float]
    group: str = ""  # the column, where the label is one of its levels


def _number_line(label: str, values: Array, overall: float, spread: float) -> Line:
    # One number of decimals along the line, so that its cells compare at a glance.
    largest = float(np.nanmax(np.abs([*values, overall, 0])))
    decimals = int(np.clip(2 - np.floor(np.log10(largest)), 0, 6)) if largest else 0
    if spread > 0:
        decimals = max(decimals, int(np.clip(-np.floor(np.log10(spread / 5)), 0, 6)))

    def text(value: float) -> str:
        return (
            f"{value:,.{decimals}f}".replace("-", "−")
            if 1e-5 < largest < 1e9 and value == value
            else number(value)
        )

    return Line(
        label,
        text(overall),
        list(map(text, values)),
        ((values - overall) / (FULL_SHADE * spread or 1)).tolist(),
    )


def _share_line(label: str, shares: Array, overall: float, group: str = "") -> Line:
    shades = (shares - overall) / (FULL_SHADE * max(overall * (1 - overall), 0.04) ** 0.5)
    return Line(label, percent(overall), [percent(share) for share in shares], shades.tolist(), group)


def number_lines(columns: list[ColumnProfile], medians: bool = False) -> list[Line]:
    return [
        _number_line(
            column.label,
            np.array(found.quantiles)[:, 2] if medians else np.array(found.means),
            found.overall_quantiles[2] if medians else found.overall,
            # A few extremes inflate the standard deviation, and would wash out the shades.
            min(found.spread, (found.overall_quantiles[4] - found.overall_quantiles[0]) / 3 or np.inf),
        )
        for column in columns
        if (found := column.number)
    ]


def category_lines(columns: list[ColumnProfile]) -> list[Line]:
    lines = []
    for column in columns:
        if not (category := column.category):
            continue
        shares, yes = np.array(category.shares), yes_level(category)
        places = range(min(len(category.levels), SHOWN_LEVELS)) if yes is None else [yes]
        lines += [
            _share_line(category.levels[p], shares[:, p], category.overall[p], column.label) for p in places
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
            lines.append(_number_line(column.label, means(cells.to_numpy()), cells.mean(), cells.std()))
            continue
        keys = list(levels[column.name])
        for key in keys[: 1 if len(keys) == 2 else 3]:
            held = (cells == key).to_numpy(np.float64)
            lines.append(_share_line(levels[column.name][key], means(held), held.mean(), column.label))
    return (sizes[order] / len(labels)).tolist(), lines
