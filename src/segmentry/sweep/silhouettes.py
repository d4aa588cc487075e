"""Silhouettes in bounded time: exact on a small table, and from a sample on a large one."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from segmentry.cluster.distances import Distance
from segmentry.cluster.silhouette import silhouettes
from segmentry.common.arrays import Array

EXACT_ROWS = 10_000
MOST_TERMS = 2_500_000_000  # rows squared times axes, which binds beyond 25 axes


class Silhouette(NamedTuple):
    rows: Array  # of the leading rows
    mean: float | None
    interval: tuple[float, float] | None  # 95%, where the rows are a sample


def measure_silhouettes(
    points: Array, labellings: Sequence[Array], distance: Distance, threads: int
) -> list[Silhouette]:
    count = min([EXACT_ROWS, math.isqrt(MOST_TERMS // points.shape[1]), *map(len, labellings)])
    scores = silhouettes(points[:count], labellings, distance, threads)
    return [_summarise(rows, sampled=count < len(points)) for rows in scores]


def silhouette_notes(measured: Sequence[Silhouette], rows: int) -> list[str]:
    sampled = [len(silhouette.rows) for silhouette in measured if silhouette.interval]
    return [f"Silhouettes come from a sample of {sampled[0]:,} of the {rows:,} rows."] if sampled else []


def _summarise(rows: Array, sampled: bool) -> Silhouette:
    mean = float(rows.mean())
    if np.isnan(mean):
        return Silhouette(rows, None, None)
    reach = 1.96 * float(rows.std()) / len(rows) ** 0.5
    return Silhouette(rows, mean, (mean - reach, mean + reach) if sampled else None)
