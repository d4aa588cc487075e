"""The column that says how many cases each row stands for."""

import numpy as np
import pandas as pd

from segmentry.clean.sample import Rows
from segmentry.common.arrays import Array
from segmentry.common.errors import SegmentryError
from segmentry.common.names import require_column
from segmentry.common.wording import counted

SETTING = "columns.case_weight"


def weight_column(rows: Rows, columns: list[str], setting: str | None) -> str | None:
    """Checks every row's weight. Weights that are all the same weigh nothing, and give None."""
    if setting is None:
        return None
    name = require_column(setting, columns, SETTING)
    weights = (_as_numbers(batch[name]) for batch in rows.batches([name]))
    found = np.array(
        [(np.sum(~np.isfinite(w)), np.sum(w < 0), w.min(initial=np.inf), w.max(initial=0)) for w in weights]
    )
    unreadable, negative = found[:, :2].sum(axis=0).astype(int).tolist()
    if unreadable or negative:
        fault, count = ("blank or not a number", unreadable) if unreadable else ("negative", negative)
        raise SegmentryError(
            f"The weight '{name}' ({SETTING}) is {fault} in {counted(count, 'row')}. "
            "Give every row a number, and 0 where it should not count."
        )
    lightest, heaviest = found[:, 2].min(), found[:, 3].max()
    if not heaviest:
        raise SegmentryError(f"The weight '{name}' ({SETTING}) is 0 in every row, so nothing is left to fit.")
    return name if lightest < heaviest else None


def weights_of(frame: pd.DataFrame, column: str | None) -> Array:
    return _as_numbers(frame[require_column(column, frame, SETTING)]) if column else np.ones(len(frame))


def _as_numbers(cells: pd.Series) -> Array:
    if cells.dtype.kind in "mM":
        return np.full(len(cells), np.nan)
    numbers = cells if cells.dtype.kind in "fiub" else pd.to_numeric(cells.astype(object), errors="coerce")
    weights: Array = numbers.to_numpy(np.float64, na_value=np.nan)
    return weights
