"""Amounts whose currency differs from row to row, as a column beside them says."""

from collections.abc import Mapping

import pandas as pd

from segmentry.clean.cells import is_text
from segmentry.clean.column import Column
from segmentry.common.errors import SegmentryError
from segmentry.common.names import match_column
from segmentry.common.vocabulary import MONEY, NOT_A_TOTAL, named, words
from segmentry.config.table import ColumnSettings
from segmentry.ingest.notation import Notations
from segmentry.ingest.units import CURRENCY_CODES, OTHER_CODES

_CODES = frozenset(f"{CURRENCY_CODES}|{OTHER_CODES}".lower().split("|"))


def check_currencies(
    frame: pd.DataFrame, columns: Mapping[str, Column], notations: Notations, settings: ColumnSettings
) -> None:
    """An amount that names its own currency, in its header or its cells, has been converted."""
    amounts = [
        name
        for name, column in sorted(columns.items())
        if (column.role, column.type, column.form) == ("feature", "number", "plain")
        and named(name, MONEY)
        and not named(name, NOT_A_TOTAL)
        and not (_CODES.intersection(words(name)) or (name in notations and notations[name].unit))
    ]
    listed = [*settings.ignore, *settings.describe, *(settings.features or [])]
    for name in sorted(columns) if amounts else []:
        if columns[name].type != "category" or not is_text(frame[name]) or match_column(name, listed):
            continue
        levels = {str(level).lower() for level in frame[name].dropna().unique()}
        if len(levels) > 1 and levels <= _CODES:
            first, second, *_ = sorted(map(str.upper, levels))
            raise SegmentryError(
                f"Column '{name}' names several currencies, such as {first} and {second}, so '{amounts[0]}' "
                f"may mix them. Convert the amounts to one. If they are in one, "
                f"list '{name}' in columns.describe."
            )
