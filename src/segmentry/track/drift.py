"""How a drop differs from the rows that the model in force was fitted on."""

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from segmentry.common.arrays import Array
from segmentry.model.model import Model, measure_rows
from segmentry.model.reference import count_in_bins
from segmentry.model.units import unit_factor
from segmentry.track.changes import Drift, Shift

FALSE_ALARMS = 0.001  # shared among the features
FEWEST_EXPECTED = 10
FAR_RISE = 0.02


def compare_counts(before: Array, after: Array, tests: int = 1) -> Shift:
    """The population stability index, and Pearson's test that chance alone explains it."""
    table = np.array([before, after], np.float64)
    thin = table.sum(axis=0) < FEWEST_EXPECTED
    table = np.column_stack([table[:, ~thin], table[:, thin].sum(axis=1)])
    table = table[:, table.sum(axis=0) > 0]
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    p_value = float(chdtrc(max(table.shape[1] - 1, 1), ((table - expected) ** 2 / expected).sum()))
    old, new = (table + 0.5) / (table + 0.5).sum(axis=1, keepdims=True)
    return Shift(
        psi=((new - old) * np.log(new / old)).sum(), p_value=p_value, significant=p_value < FALSE_ALARMS / tests
    )


def measure_drift(model: Model, values: pd.DataFrame) -> Drift:
    reference, rows = model.reference, len(values)
    features = {
        name: compare_counts(
            np.array(bins.counts),
            count_in_bins(model.recipe, name, values[name], bins.edges),
            len(values.columns),
        )
        for name, bins in reference.features.items()
    }
    units = {
        name: factor
        for name, bins in reference.features.items()
        if features[name].drifted and model.columns[name].type == "number"
        if (factor := unit_factor(bins, values[name]))
    }
    assigned, _ = measure_rows(model.recipe, model.assigner, values)
    sizes = np.bincount(assigned.label + 1, minlength=len(model.segments) + 1)
    before = np.array([reference.rows - sum(reference.sizes), *reference.sizes])
    far = int(model.is_far(assigned).sum())
    far_shift = compare_counts(
        np.array([reference.far, reference.rows - reference.far]), np.array([far, rows - far])
    )
    return Drift(
        features=features,
        units=units,
        segments=compare_counts(before, sizes),
        far=(reference.far / reference.rows, far / rows),
        far_rose=far_shift.significant and far / rows - reference.far / reference.rows >= FAR_RISE,
    )


def in_old_units(values: pd.DataFrame, drift: Drift) -> pd.DataFrame:
    """In its old unit, a rescaled column still tells which segment is which."""
    return values.assign(**{name: values[name] / factor for name, factor in drift.units.items()})
