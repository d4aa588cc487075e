"""The scale step: learn the rest of the recipe, and place the fitted rows with it."""

import re

import numpy as np
import pandas as pd

from segmentry.clean.cells import spelling
from segmentry.clean.cleaning import MIN_ROWS, Cleaning
from segmentry.clean.parse import UNTICKED, Parser
from segmentry.clean.personal import E_MAIL
from segmentry.clean.tails import compress, learn_tail, sparse_spread
from segmentry.clean.ticks import split_options
from segmentry.common.arrays import Array
from segmentry.common.errors import SegmentryError
from segmentry.common.names import name_key, require_column
from segmentry.common.threads import map_threads
from segmentry.common.weighing import copied
from segmentry.config.clustering import MATCHING_DISTANCES
from segmentry.config.study import Study
from segmentry.config.table import ScaleSettings
from segmentry.scale.categories import CategoryAxes, learn_codes, learn_option_codes
from segmentry.scale.category_weight import ROWS, category_weights
from segmentry.scale.recipe import NumberAxis, Recipe, principal_components
from segmentry.scale.space import Space

MAX_AXES = 5_000


def scale(sample: pd.DataFrame, cleaning: Cleaning, study: Study, threads: int = 1) -> tuple[Recipe, Space]:
    settings, repairs = study.scale, cleaning.repairs
    parser = cleaning.parser.only(cleaning.having("feature"))
    recipe = Recipe(parser=parser, repairs=repairs, numbers={}, categories={})
    values = parser.parse(sample)
    fitted = recipe.fitted(values, cleaning.uncounted)
    values, case_weights = values[fitted], cleaning.weights[fitted]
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
    copies, tamed = copied(case_weights), settings.transform == "auto" and settings.method != "none"
    columns = {name: values[name].to_numpy() for name in names if name in repairs.numbers}
    answers = {name: _answers(name, sample[name], parser) for name in columns}

    def learn_axis(name: str) -> tuple[NumberAxis, float]:
        """With its standard deviation once it is scaled."""
        cleaned = repairs.apply(name, columns[name])[copies]
        tail = learn_tail(cleaned) if tamed else None
        compressed = compress(cleaned, tail)
        centre, spread = _centre_and_spread(compressed, settings)
        if tamed and settings.method == "zscore":
            spread = max(spread, sparse_spread(compressed))
        axis = NumberAxis(
            tail=tail, centre=centre, spread=spread, weight=weights.get(name, 1), spellings=answers[name]
        )
        return axis, compressed.std() / spread

    learned = dict(zip(columns, map_threads(learn_axis, columns, threads), strict=True))
    numbers = {name: axis for name, (axis, _) in learned.items()}
    spreads = [spread for _, spread in learned.values()]

    step = (float(np.median(spreads)) if any(spreads) else 1) or 1
    keys = {
        name: values[name] if cleaning.columns[name].personal else _without_stray_addresses(values[name])
        for name in names
        if name not in numbers
    }
    single = pd.DataFrame({name: keys[name] for name in keys if name not in parser.separators})
    codes = learn_codes(single, settings.rare_share, binary=study.fit.distance in MATCHING_DISTANCES)
    for name, separator in parser.separators.items():
        codes[name] = learn_option_codes(keys[name], separator, settings.rare_share)
    categories = {
        name: CategoryAxes(
            levels=levels,
            codes=one_hot,
            spellings=_spellings(name, sample[name], parser, levels),
            weight=weights.get(name, 1),
            separator=parser.separators.get(name, ""),
        )
        for name in keys
        for levels, one_hot in [codes[name]]
    }
    recipe = recipe.replace(numbers=numbers, categories=categories)
    if len(recipe.sources) > MAX_AXES:
        raise SegmentryError(
            f"The features make {len(recipe.sources):,} numbers and levels; the limit is {MAX_AXES:,}. "
            "Choose fewer with columns.features, or raise scale.rare_share."
        )
    lengths = _category_weights(recipe, values, settings)
    categories = {
        name: axes.replace(codes=axes.codes * (lengths[name] * step) * axes.weight)
        for name, axes in categories.items()
    }
    recipe = recipe.replace(categories=categories)
    space = recipe.space(values, case_weights)
    if not np.ptp(space.axes, axis=0).any():
        raise SegmentryError("No usable column: after cleaning, every row has the same values.")
    if settings.pca:
        projection = principal_components(space.cases.copies() if space.cases else space.axes, settings.pca)
        recipe = recipe.replace(projection=projection)
        space = recipe.space(values, case_weights)
    return recipe, space


def _category_weights(recipe: Recipe, values: pd.DataFrame, settings: ScaleSettings) -> dict[str, float]:
    if settings.category_weight != "auto":
        return dict.fromkeys(recipe.categories, settings.category_weight)
    questions = {
        name: list(codes[:, None]) if axes.separator else [codes]
        for name, axes in recipe.categories.items()
        for codes in [axes.encode(values[name][:ROWS])]
    }
    return category_weights(questions, len(recipe.numbers))


def _without_stray_addresses(keys: pd.Series) -> pd.Series:
    """An e-mail address that slipped into another column must not be stored as one of its levels."""
    return keys.cat.remove_categories([key for key in keys.cat.categories if re.search(E_MAIL, key)])


def _spellings(name: str, cells: pd.Series, parser: Parser, levels: list[str]) -> dict[str, str]:
    texts = set(map(spelling, cells.dropna().unique()))
    if separator := parser.separators.get(name):
        texts = {option for text in texts for option in split_options(text, separator)}
    if name in parser.ticks:
        texts |= {"0"} if name in parser.coded else set(UNTICKED)
    keys, known = {text: parser.level_key(name, text) for text in sorted(texts)}, set(levels)
    return {text: key for text, key in keys.items() if key in known}


def _answers(name: str, cells: pd.Series, parser: Parser) -> dict[str, float]:
    if name not in parser.scales:
        return {}
    texts = {*map(spelling, cells.dropna().unique()), *parser.scales[name], *parser.merge.get(name, {})}
    return {text: step for text in sorted(texts) if not np.isnan(step := parser.step(name, text))}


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
