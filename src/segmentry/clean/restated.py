"""Features that repeat another in other units, and would count it twice."""

import numpy as np
import pandas as pd

from segmentry.common.names import name_key

RESTATED = 0.9999  # the correlation of a column with itself in other units
RESTATED_DATE = 0.998  # lower, since an age or a tenure is rounded to whole years or months
FEWEST_FEATURES, FEWEST_ROWS = 3, 30


def find_restated(features: pd.DataFrame) -> dict[str, str]:
    """Each repeating column, and the one that it repeats. A number is kept before a date."""
    if features.shape[1] < FEWEST_FEATURES or len(features) < FEWEST_ROWS:
        return {}
    ordered = sorted(features, key=name_key)
    dates = [name for name in ordered if features[name].dtype.kind == "M"]
    numbers = [name for name in ordered if name not in dates]
    values = pd.DataFrame(features[numbers].to_numpy(np.float64), features.index, numbers)
    centred = np.nan_to_num((values - values.mean()).to_numpy())
    centred /= np.maximum(np.linalg.norm(centred, axis=0), 1e-300)
    same = np.triu(np.abs(centred.T @ centred) > RESTATED, 1)
    pairs = [(numbers[later], numbers[same[:, later].argmax()]) for later in np.flatnonzero(same.any(axis=0))]
    for name in dates:
        days = (features[name] - pd.Timestamp(0)).dt.days.astype(np.float64)
        shared = values.columns[values[days.notna()].count() >= 0.9 * days.count()]
        with np.errstate(all="ignore"):
            close = values[shared].corrwith(days).abs()
        pairs += [
            (name, other) for other in shared if close[other] > (RESTATED if other in dates else RESTATED_DATE)
        ][:1]
        values = values.assign(**{name: days})
    # One shared outlier also gives a correlation near 1, so the ranks must agree too.
    return {
        later: first
        for later, first in pairs
        if abs(values[[later, first]].dropna().rank().corr().iloc[0, 1]) > (0.99 if later in dates else 0.999)
    }
