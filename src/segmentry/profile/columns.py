"""Each column, segment by segment, in its own units."""

import numpy as np
import pandas as pd

from segmentry.clean.cleaning import Cleaning
from segmentry.clean.tails import compress
from segmentry.common.arrays import Array
from segmentry.common.vocabulary import readable
from segmentry.profile.portraits import CategoryProfile, ColumnProfile, NumberProfile
from segmentry.profile.totals import Totals
from segmentry.scale.categories import YES_NO
from segmentry.scale.recipe import Recipe

QUANTILES = [0.05, 0.25, 0.5, 0.75, 0.95]
OTHER, BLANK = "(other)", "(blank)"


def profile_columns(
    values: pd.DataFrame,
    segment: Array,
    ids: list[int],
    totals: Totals,
    fitted: Totals,
    cleaning: Cleaning,
    recipe: Recipe,
    labels: dict[str, str],
) -> list[ColumnProfile]:
    """`values` and `segment` are the sample's, which give the quantiles; the totals give the rest."""
    members = [np.flatnonzero(segment == number) for number in ids]
    profiles = []
    for name, kind in cleaning.parser.types.items():
        number = category = None
        if kind == "category":
            category = _category(
                totals.levels[name], fitted.levels[name], ids, list(cleaning.labels[name].values())
            )
            separation, standing = _category_separation(category, totals.sizes[ids]), _yes_standing(category)
        else:
            column = values[name].to_numpy()
            number = _number(column, members, totals.numbers[name], fitted.numbers[name], ids)
            if name in recipe.numbers:
                column = np.where(
                    np.isnan(column),
                    np.nan,
                    compress(recipe.repairs.apply(name, column), recipe.numbers[name].tail),
                )
            separation, standing = _number_separation(column, members)
        label = labels.get(name) or readable(name)
        profiles.append(
            ColumnProfile(
                name=name,
                label=f"days since {label}" if kind == "date" and name not in labels else label,
                type=kind,
                is_feature=name in recipe.features,
                separation=separation,
                standing=standing,
                number=number,
                category=category,
            )
        )
    return sorted(profiles, key=lambda profile: (-round(profile.separation, 9), profile.name))


def _ratio(top: Array, bottom: Array) -> Array:
    ratio: Array = np.divide(top, bottom, out=np.full(np.shape(top), np.nan), where=bottom != 0)
    return ratio


def _quantiles(values: Array) -> list[float]:
    present = values[~np.isnan(values)]
    return np.quantile(present, QUANTILES).tolist() if len(present) else [np.nan] * len(QUANTILES)


def _number(column: Array, members: list[Array], sums: Array, fitted: Array, ids: list[int]) -> NumberProfile:
    count, total, squares = sums.sum(axis=0)
    mean = total / count if count else np.nan
    return NumberProfile(
        means=_ratio(sums[ids, 1], sums[ids, 0]).tolist(),
        overall=mean,
        spread=np.sqrt(max(squares / max(count, 1) - mean**2, 0)),
        shares=_ratio(sums[ids, 1], total).tolist(),
        quantiles=[_quantiles(column[rows]) for rows in members],
        overall_quantiles=_quantiles(column),
        fitted_means=_ratio(fitted[ids, 1], fitted[ids, 0]).tolist(),
    )


def _number_separation(column: Array, members: list[Array]) -> tuple[float, list[float]]:
    present = ~np.isnan(column)
    if not present.any() or not np.ptp(column[present]):
        return 0.0, [0.0] * len(members)
    standard = np.nan_to_num((column - column[present].mean()) / column[present].std())
    counts = np.array([present[rows].sum() for rows in members])
    standing = np.array([standard[rows].sum() for rows in members]) / np.maximum(counts, 1)
    return float(counts @ standing**2 / counts.sum()), standing.tolist()


def _category(counts: Array, fitted: Array, ids: list[int], levels: list[str]) -> CategoryProfile:
    used = counts.sum(axis=0) > 0
    counts, fitted = counts[ids][:, used], fitted[ids][:, used]
    return CategoryProfile(
        levels=[level for level, kept in zip([*levels, OTHER, BLANK], used, strict=True) if kept],
        shares=(counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)).tolist(),
        overall=(counts.sum(axis=0) / counts.sum()).tolist(),
        fitted_shares=(fitted / np.maximum(fitted.sum(axis=1, keepdims=True), 1)).tolist(),
    )


def _category_separation(category: CategoryProfile, sizes: Array) -> float:
    """Goodman and Kruskal's tau, which is the same measure as a number's on the one-hot levels."""
    overall = np.array(category.overall)
    between = sizes @ ((category.shares - overall) ** 2).sum(axis=1) / sizes.sum()
    return float(between / max(1 - overall @ overall, 1e-12))


def yes_level(category: CategoryProfile) -> int | None:
    """The place of "yes", in a yes/no column."""
    keys = [level.casefold() for level in category.levels]
    pair = next((pair for pair in YES_NO if set(pair) == set(keys) - {BLANK}), None)
    return keys.index(pair[1]) if pair else None


def _yes_standing(category: CategoryProfile) -> list[float]:
    if (yes := yes_level(category)) is None:
        return [0.0] * len(category.shares)
    overall = category.overall[yes]
    return [(shares[yes] - overall) / (overall * (1 - overall)) ** 0.5 for shares in category.shares]
