"""The assigner in SQL: a cost per centre, and the segment of the lowest."""

import numpy as np

from segmentry.cluster.assigner import CentreAssigner, Fork, editable
from segmentry.cluster.distances import Distance
from segmentry.common.arrays import Array
from segmentry.common.errors import SegmentryError
from segmentry.export.sql.features import Features
from segmentry.export.sql.stages import Stage, double, total
from segmentry.model.model import Model

NO_SQL = (
    "Only a centre-based model (kmeans, tied, lca or ward) can be written as SQL; use `segmentry score` for {}."
)


def segment_sql(model: Model, features: Features) -> str:
    """The number of the nearest centre's segment; where that was split, of the nearest part."""
    edited = editable(model.assigner)
    k, splits = edited.k, edited.splits

    def choice(fork: Fork) -> str:
        if not isinstance(fork.assigner, CentreAssigner):
            raise SegmentryError(NO_SQL.format(model.method))
        costs = [features.stages.named(Stage.COST, cost) for cost in _costs(features, fork.assigner)]
        *ends, last = (str(model.segments[to].id) if to < k else choice(splits[to - k]) for to in fork.leads)
        branches = "".join(f"\n      WHEN {cost} THEN {end}" for cost, end in zip(costs, ends, strict=False))
        return f"CASE LEAST({', '.join(costs)}){branches}\n      ELSE {last} END" if ends else last

    return choice(edited.fitted)


def _costs(features: Features, assigner: CentreAssigner) -> list[str]:
    """Per centre, an expression that is lowest for the nearest one."""
    recipe, distance, centres = features.recipe, assigner.distance, assigner.centres
    # A row's coordinates are `axes @ matrix + offset`.
    matrix, offset = np.eye(len(recipe.sources)), np.zeros(len(recipe.sources))
    if projection := recipe.projection:
        matrix, offset = projection.loadings, -projection.mean @ projection.loadings
    matrix, offset = distance.prepare(matrix), distance.prepare(offset[None])[0]
    handicaps = 0 if assigner.offsets is None else assigner.offsets
    if distance.is_euclidean or distance.metric == "cosine":
        # The row's own length is the same for every centre, which leaves a linear score.
        lengths = ((centres**2).sum(axis=1) + handicaps) / 2 * distance.is_euclidean
        return [
            features.weighted(-matrix @ c, length - offset @ c)
            for c, length in zip(centres, lengths, strict=True)
        ]
    coordinates = [
        features.stages.named(Stage.AXIS, features.weighted(weights, shift))
        for weights, shift in zip(matrix.T, offset, strict=True)
    ]
    return [_distance(coordinates, centre, distance) for centre in centres]


def _distance(coordinates: list[str], centre: Array, distance: Distance) -> str:
    pairs = list(zip(coordinates, map(double, centre), strict=True))
    match distance.metric:
        case "cityblock":
            return total(f"ABS({v} - {c})" for v, c in pairs)
        case "minkowski":
            return total(f"POWER(ABS({v} - {c}), {double(distance.p)})" for v, c in pairs)
        case "chebyshev":
            return f"GREATEST({', '.join(f'ABS({v} - {c})' for v, c in pairs)}, 0e0)"
        case "hamming":
            return total(f"CASE WHEN ABS({v} - {c}) > 1e-9 THEN 1 ELSE 0 END" for v, c in pairs)
        case _:
            present = [f"CASE WHEN {v} <> 0 THEN 1e0 ELSE 0e0 END" for v, _ in pairs]
            shared = total(term for term, value in zip(present, centre, strict=True) if value)
            extra = total(term for term, value in zip(present, centre, strict=True) if not value)
            size = np.count_nonzero(centre)
            return f"({size} + {extra} - ({shared})) / GREATEST({size} + {extra}, 1e0)"
