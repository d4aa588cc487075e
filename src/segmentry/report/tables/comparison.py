"""Lines that compare groups of rows, shaded by how far each is from all rows, which come last."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
from markupsafe import Markup

from segmentry.common.wording import asking, percent_range, shortened
from segmentry.profile.portraits import CategoryProfile, ColumnProfile, Share
from segmentry.profile.questions import brief_labels
from segmentry.report.tables.look import Cell, Line

FULL_SHADE = 1.5  # standard deviations
SHOWN_LEVELS = 8
LONGEST_LEVEL = 40  # letters, beside its question on a chart's axis


def abridged(columns: list[ColumnProfile]) -> list[ColumnProfile]:
    """With long questions and answers cut to the words that tell them apart."""
    labels = brief_labels({column.name: column.label for column in columns})
    return [
        column.replace(
            label=labels[column.name],
            category=(found := column.category)
            and found.replace(levels=[*brief_levels(found.levels).values()]),
        )
        for column in columns
    ]


def brief_levels(levels: Iterable[str]) -> dict[str, str]:
    return shortened({level: level for level in levels}, LONGEST_LEVEL)


def number_line(column: ColumnProfile, values: Sequence[float]) -> Line:
    assert column.number
    quantiles = column.number.overall_quantiles
    # A few extremes inflate the standard deviation, and would wash out the shades. Without a tail it is at most
    # half the range, so a small count keeps its own.
    spread = np.fmin(column.number.spread, (quantiles[4] - quantiles[0]) / 2 or np.inf)
    *groups, overall = values
    cells = [
        Cell(value, column.text(value), (value - overall) / (FULL_SHADE * spread or 1)) for value in groups
    ]
    heading = f"{column.label} (scale 1–{column.steps})" if column.steps else column.label
    return Line(heading, [*cells, Cell(overall, column.text(overall), style="quiet")])


def share_line(column: ColumnProfile, level: str, shares: Sequence[Share], first: bool) -> Line:
    """A share that is only known to lie in a range is NaN in the frame, and that range on the page."""
    overall = sum(shares[-1]) / 2
    spread = FULL_SHADE * max(overall * (1 - overall), 0.04) ** 0.5
    cells = [
        Cell(
            least if least == most else math.nan,
            percent_range(least, most, shares),
            ((least + most) / 2 - overall) / spread,
        )
        for least, most in shares
    ]
    heading = Markup('<span class="quiet">{}</span> {}').format(asking(column.label), level)
    return Line(heading, [*cells[:-1], cells[-1]._replace(shade=None, style="quiet")], "first" * first)


def is_yes_or_no(category: CategoryProfile) -> bool:
    """And never blank."""
    return category.yes is not None and len(category.levels) == 2


def level_lines(columns: list[ColumnProfile]) -> dict[str, Line]:
    """Every level has a line, or is pooled in one that says so. In a yes/no column, no is the rest."""
    lines: dict[str, Line] = {}
    for column in columns:
        if not (category := column.category):
            continue
        shares = np.array([*category.shares, category.overall]).swapaxes(0, 1)
        if is_yes_or_no(category):
            levels = {"yes": shares[category.yes]}
        elif len(shares) > SHOWN_LEVELS + 1:
            levels = dict(zip(category.levels[:SHOWN_LEVELS], shares, strict=False))
            levels[f"{len(shares) - SHOWN_LEVELS} more levels"] = shares[SHOWN_LEVELS:].sum(axis=0).clip(max=1)
        else:
            levels = dict(zip(category.levels, shares, strict=True))
        for place, (level, own) in enumerate(levels.items()):
            lines[f"{column.name}={level}"] = share_line(column, level, own.tolist(), bool(lines) and not place)
    return lines
