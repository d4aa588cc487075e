"""Silhouettes in bounded time: exact on a small table, and from a sample on a large one."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from segmentry.cluster.distances import Distance
from segmentry.cluster.silhouette import silhouettes
from segmentry.common.arrays import Array
from segmentry.common.threads import chunks

EXACT_ROWS = 10_000
MOST_TERMS = 2_500_000_000  # rows squared times axes, which binds beyond 25 axes
BLOCKS = 10  # for the interval, which then adds a tenth to the time


class Silhouette(NamedTuple):
    rows: Array  # of the leading rows
    mean: float | None
    interval: tuple[float, float] | None  # 95%, where the rows are a sample


def measure_silhouettes(
    points: Array, labellings: Sequence[Array], distance: Distance, threads: int
) -> list[Silhouette]:
    count = min([EXACT_ROWS, math.isqrt(MOST_TERMS // points.shape[1]), *map(len, labellings)])
    scores = silhouettes(points[:count], labellings, distance, threads)
    if count == len(points):
        return [_summarise(rows, None) for rows in scores]
    # A row's silhouette depends on the other sampled rows too, so the spread of the rows' own values
    # understates the error. Blocks that are scored apart from each other show all of it.
    blocks = chunks(count, -(-count // BLOCKS))
    apart = [silhouettes(points[rows], [own[rows] for own in labellings], distance, threads) for rows in blocks]
    means = np.array([[rows.mean() for rows in block] for block in apart])
    reaches = stdtrit(len(blocks) - 1, 0.975) * means.std(axis=0, ddof=1) / np.sqrt(len(blocks))
    return [_summarise(rows, float(reach)) for rows, reach in zip(scores, reaches, strict=True)]


def silhouette_notes(measured: Sequence[Silhouette], rows: int) -> list[str]:
    sampled = [len(found.rows) for found in measured if found.mean is not None and len(found.rows) < rows]
    return [f"Silhouettes come from a sample of {sampled[0]:,} of the {rows:,} rows."] if sampled else []


def _summarise(rows: Array, reach: float | None) -> Silhouette:
    mean = float(rows.mean())
    if np.isnan(mean):
        return Silhouette(rows, None, None)
    return Silhouette(rows, mean, None if reach is None or np.isnan(reach) else (mean - reach, mean + reach))
