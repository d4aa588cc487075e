"""A fit as a model, its segments numbered from the largest."""

import numpy as np
import pandas as pd

from segmentry.clean.cleaning import Cleaning
from segmentry.cluster.assigner import Assigner, NeighbourAssigner
from segmentry.common.arrays import Array
from segmentry.config.study import Study
from segmentry.fit.judgement import Fit
from segmentry.model.model import Model, Segment, measure_rows
from segmentry.model.reference import Reference, learn_bins
from segmentry.scale.recipe import Recipe

PROBED_ROWS = 1_000  # enough for a 99th percentile
ROUNDING = 1e-9


def build_model(
    sample: pd.DataFrame, cleaning: Cleaning, recipe: Recipe, fit: Fit, study: Study, drop: str
) -> Model:
    assigner = fit.assigner
    values = recipe.parser.parse(sample[~cleaning.uncounted])
    assigned, _ = measure_rows(recipe, assigner, values)
    members = [assigned.label == cluster for cluster in range(assigner.k)]
    sizes = [int(rows.sum()) for rows in members]
    far = [
        _far_threshold(_as_strangers(assigner, c, assigned.remoteness[rows])) for c, rows in enumerate(members)
    ]
    prepared = assigner.distance.prepare(recipe.points(values))
    reference = Reference(
        features={name: learn_bins(recipe, name, values[name]) for name in recipe.features},
        sizes=sizes,
        far=len(values)
        - sum(int(np.sum(assigned.remoteness[r] <= f)) for r, f in zip(members, far, strict=True)),
        rows=len(values),
        means=np.array([prepared[rows].sum(axis=0) / max(rows.sum(), 1) for rows in members]),
    )
    weights = cleaning.weights[~cleaning.uncounted]
    ranks = np.argsort(np.argsort([-weights[rows].sum() for rows in members], kind="stable")).tolist()
    return Model(
        method=fit.method,
        params=fit.params,
        fitted_on=drop,
        segments=[Segment(id=rank + 1, colour=rank) for rank in ranks],
        next_id=assigner.k + 1,
        columns=cleaning.columns,
        shaping=study.shaping(),
        recipe=recipe,
        assigner=assigner,
        far=far,
        reference=reference,
    )


def _as_strangers(assigner: Assigner, cluster: int, remoteness: Array) -> Array:
    """A row that the model holds lies at no distance from it, so it counts with that to its nearest
    neighbour.
    """
    if (
        not isinstance(assigner, NeighbourAssigner)
        or len(held := assigner.exemplars[assigner.labels == cluster]) < 2
    ):
        return remoteness
    spacing = np.partition(assigner.distance.between(held[:PROBED_ROWS], held), 1)[:, 1]
    return np.concatenate([remoteness[remoteness > ROUNDING], spacing])


def _far_threshold(remoteness: Array) -> float:
    """Beyond both the 99th percentile and Tukey's fence."""
    if not len(remoteness):
        return 0.0
    first, third, last = np.quantile(remoteness, [0.25, 0.75, 0.99])
    # The slack keeps rounding from flagging a cluster of equal rows.
    return float(max(last, third + 1.5 * (third - first))) + ROUNDING
