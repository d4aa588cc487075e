"""The scale step: learn the rest of the recipe, and place the fitted rows with it."""

import numpy as np
import pandas as pd

from segmentry.clean.cleaning import MIN_ROWS, Cleaning
from segmentry.clean.parse import spelling
from segmentry.clean.tails import compress, learn_tail, sparse_spread
from segmentry.common.arrays import Array
from segmentry.common.errors import SegmentryError
from segmentry.common.names import name_key, require_column
from segmentry.config.study import MATCHING_DISTANCES, ScaleSettings, Study
from segmentry.scale.categories import CategoryAxes, learn_codes
from segmentry.scale.recipe import NumberAxis, Recipe, principal_components
from segmentry.scale.space import Space

MAX_AXES = 5_000


def scale(sample: pd.DataFrame, cleaning: Cleaning, study: Study) -> tuple[Recipe, Space]:
    settings, repairs = study.scale, cleaning.repairs
    parser = cleaning.parser.only(cleaning.having("feature"))
    recipe = Recipe(parser=parser, repairs=repairs, numbers={}, categories={})
    values = parser.parse(sample)
    values = values[recipe.fitted(values, cleaning.sampled_duplicates)]
    if len(values) < MIN_ROWS:
        raise SegmentryError(
            f"Too few rows: cleaning leaves {len(values)} of {len(sample):,} to fit. "
            "Fill blanks (clean.blanks) or clip outliers (clean.outliers.action) instead of dropping them."
        )
    weights = {
        require_column(name, parser.types, "columns.weights"): weight
        for name, weight in study.columns.weights.items()
    }
    # Axes go by name, so that the file's order of columns changes no sum.
    names = sorted(parser.types, key=name_key)
    numbers, spreads = {}, []
    for name in (name for name in names if name in repairs.numbers):
        cleaned = repairs.apply(name, values[name].to_numpy())
        tamed = settings.transform == "auto" and settings.method != "none"
        tail = learn_tail(cleaned) if tamed else None
        compressed = compress(cleaned, tail)
        centre, spread = _centre_and_spread(compressed, settings)
        if tamed and settings.method == "zscore":
            spread = max(spread, sparse_spread(compressed))
        numbers[name] = NumberAxis(tail=tail, centre=centre, spread=spread, weight=weights.get(name, 1))
        spreads.append(compressed.std() / spread)

    step = settings.category_weight * (float(np.median(spreads)) if any(spreads) else 1) or 1
    keys = values[[name for name in names if name not in numbers]]
    codes = learn_codes(keys, settings.rare_share, binary=study.fit.distance in MATCHING_DISTANCES)
    categories = {
        name: CategoryAxes(
            levels=levels,
            codes=one_hot * step * weights.get(name, 1),
            spellings={
                text: parser.level_key(name, text)
                for text in sorted(map(spelling, sample[name].dropna().unique()))
            },
            numeric=sample[name].dtype.kind in "fiu",
            weight=weights.get(name, 1),
        )
        for name, (levels, one_hot) in codes.items()
    }
    recipe = recipe.replace(numbers=numbers, categories=categories)
    if len(recipe.sources) > MAX_AXES:
        raise SegmentryError(
            f"The features make {len(recipe.sources):,} numbers and levels; the limit is {MAX_AXES:,}. "
            "Choose fewer with columns.features, or raise scale.rare_share."
        )
    space = recipe.space(values)
    if not np.ptp(space.axes, axis=0).any():
        raise SegmentryError("No usable column: after cleaning, every row has the same values.")
    if settings.pca:
        projection = principal_components(space.axes, settings.pca)
        recipe = recipe.replace(projection=projection)
        space = space.replace(components=projection.apply(space.axes))
    return recipe, space


def _centre_and_spread(values: Array, settings: ScaleSettings) -> tuple[float, float]:
    if settings.method == "none":
        return 0.0, 1.0
    if values.min() == values.max():
        return float(values[0]), 1.0
    if settings.method == "minmax":
        return float(values.min()), float(np.ptp(values))
    if settings.method == "robust":
        first, median, third = np.percentile(values, [25, 50, 75])
        # A column that is mostly one value has no interquartile range.
        return float(median), float(third - first or values.std())
    return float(values.mean()), float(values.std()) or 1.0
