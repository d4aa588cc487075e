"""The distributions that a model was fitted on, kept so that later drops can be compared with them."""

import numpy as np
import pandas as pd

from segmentry.common.arrays import Array, Listed
from segmentry.common.records import Record
from segmentry.scale.recipe import Recipe

DECILES = np.arange(1, 10) / 10


class Bins(Record):
    edges: list[float] = []  # of a number; a category has a bin per level
    counts: list[int]  # the last is for blanks
    quartiles: list[float] = []  # of the sizes of the values other than zero
    extent: tuple[float, float] | None = None  # powers of two around those sizes, so that no row's value shows
    negative: int = 0  # values; in a date column, those after the as-of date


class Reference(Record):
    features: dict[str, Bins]
    sizes: list[int]  # per fitted cluster
    far: int  # rows
    rows: int
    means: Listed  # per fitted cluster, where the distances are measured


def count_in_bins(recipe: Recipe, name: str, values: pd.Series, edges: list[float]) -> Array:
    if name in recipe.categories:
        return recipe.categories[name].counts(values)
    numbers = values.to_numpy()
    slots = np.where(np.isnan(numbers), len(edges) + 1, np.searchsorted(edges, numbers, "right"))
    return np.bincount(slots, minlength=len(edges) + 2)


def learn_bins(recipe: Recipe, name: str, values: pd.Series) -> Bins:
    if name in recipe.categories:
        return Bins(counts=count_in_bins(recipe, name, values, []).tolist())
    present = np.sort(values.dropna().to_numpy())
    deciles = np.quantile(present, DECILES, method="lower")
    # A value that many rows share, such as zero, gets a bin of its own.
    spikes = [np.nextafter(edge, np.inf) for edge in deciles if np.mean(present == edge) > 0.05]
    edges = np.unique([*deciles, *spikes]).tolist()
    counts = [*np.diff([0, *present.searchsorted(edges), len(present)]).tolist(), len(values) - len(present)]
    sizes = np.abs(present[present != 0])
    if not len(sizes):
        return Bins(edges=edges, counts=counts)
    extent = 2 ** np.floor(np.log2(sizes.min())), 2 ** np.ceil(np.log2(sizes.max()))
    return Bins(
        edges=edges,
        counts=counts,
        quartiles=np.quantile(sizes, [0.25, 0.5, 0.75]).tolist(),
        extent=extent,
        negative=np.sum(present < 0),
    )
