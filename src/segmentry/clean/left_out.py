"""Warnings about numbers and answers that take no part, which a reader would otherwise not miss."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from segmentry.clean.cells import is_text, level_counts
from segmentry.clean.column import Column
from segmentry.clean.guess import FEATURE_LEVELS
from segmentry.clean.parse import Parser
from segmentry.clean.scales import is_no_answer
from segmentry.common.names import match_column
from segmentry.common.vocabulary import is_key_name
from segmentry.common.wording import counted, listed
from segmentry.config.table import ColumnSettings

# A number with a short unit or sign. Letters in front make a code, such as K17, unless decimals follow.
_DIGITS = r"\d+((,\d\d)*([,.' ]\d{3})+)?([.,]\d+)?"
_NUMBER = rf"\W{{0,3}}{_DIGITS}[^\d@]{{0,8}}|\D{{1,4}}{_DIGITS}[.,]\d+"


def unused_numbers(
    frame: pd.DataFrame, columns: Mapping[str, Column], settings: ColumnSettings
) -> Iterator[str]:
    """A sentence for each reason why columns of mostly numbers are not used as numbers."""
    told = [
        settings.id or "",
        settings.case_weight or "",
        *settings.ignore,
        *settings.describe,
        *settings.outcomes,
        *settings.types,
    ]
    by_reason: dict[str, list[str]] = {}
    for name, column in columns.items():
        cells = frame[name]
        as_levels = column.role == "describe" and is_text(cells) and cells.nunique() > FEATURE_LEVELS
        expected = match_column(name, told) or (column.role == "id" and is_key_name(name))
        if (as_levels or not column.used) and not expected and _mostly_numbers(cells):
            why = f"It is taken for the identifier. {column.why}" if column.role == "id" else column.why
            by_reason.setdefault(why, []).append(f"'{name}'")
    for why, found in by_reason.items():
        subject = f"{listed(found, most=len(found))} {'holds' if len(found) == 1 else 'hold'}"
        yield f"{subject} numbers that the segments do not use. {why} If that is wrong, set columns.features."


def unplaced_answers(frame: pd.DataFrame, parser: Parser) -> Iterator[str]:
    for name in parser.scales:
        counts = level_counts(frame[name])
        rows = sum(
            n for level, n in counts.items() if np.isnan(parser.step(name, level)) and not is_no_answer(level)
        )
        if rows:
            yield (
                f"In '{name}', answers that are not on its scale count as blank ({counted(rows, 'row')}). "
                "Place them with columns.order or columns.merge."
            )


def _mostly_numbers(cells: pd.Series) -> bool:
    """But not a constant or a row number, which nobody would miss."""
    if is_text(cells):
        return cells.nunique() > 1 and bool(cells.dropna().astype("str").str.fullmatch(_NUMBER).mean() > 0.5)
    if cells.dtype.kind == "M" or not cells.min() < cells.max():
        return False
    return not (cells.min() in (0, 1) and cells.max() - cells.min() + 1 == cells.nunique() == len(cells))
