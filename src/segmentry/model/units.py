"""Whether a column's values are in another unit than those that a model was fitted on."""

import numpy as np
import pandas as pd

from segmentry.common.wording import number
from segmentry.model.reference import Bins

ENOUGH_ROWS = 20  # for quartiles to mean something
# Amounts do not grow fivefold from one drop to the next; a column that left its whole range need only double.
UNIT_FACTOR, OUT_OF_RANGE_FACTOR = 5, 2
SHAPE_NOISE = 0.4  # by how much the logarithmic spread between the quartiles varies among small batches


def unit_factor(fitted: Bins, values: pd.Series) -> float | None:
    """The factor by which the values have plainly been multiplied, if they have.

    A list of big spenders has larger quartiles too. But its values lie closer together than the fit's did, and
    within the fit's range, whereas a new unit moves the column and keeps its shape.
    """
    sizes = values[values != 0].dropna().abs().to_numpy()
    if len(sizes) < ENOUGH_ROWS or not fitted.quartiles:
        return None
    quartiles = np.quantile(sizes, [0.25, 0.5, 0.75])
    shifts = np.log(quartiles / fitted.quartiles)
    moved = np.exp(max(shifts.min(), -shifts.max()))
    spread = np.log(fitted.quartiles[2] / fitted.quartiles[0])
    same_shape = abs(shifts[2] - shifts[0]) < SHAPE_NOISE * max(spread, 1)
    out_of_range = False
    if fitted.extent:
        least, most = fitted.extent
        out_of_range = bool(quartiles[0] > most or quartiles[2] < least)
        same_shape &= shifts[1] < 0 or sizes.max() > most
    changed = (moved >= UNIT_FACTOR and same_shape) or (moved >= OUT_OF_RANGE_FACTOR and out_of_range)
    return float(np.exp(np.median(shifts))) if changed else None


def factor_in_words(factor: float) -> str:
    return (
        f"about {number(float(f'{max(factor, 1 / factor):.2g}'))} times {'larger' if factor > 1 else 'smaller'}"
    )
