"""Each column, segment by segment, in its own units."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from segmentry.clean.cleaning import Cleaning
from segmentry.clean.tails import compress
from segmentry.common.arrays import Array
from segmentry.common.vocabulary import NO, YES, is_term
from segmentry.profile.disclosure import Gate, shows_values
from segmentry.profile.portraits import CategoryProfile, ColumnProfile, NumberProfile
from segmentry.profile.totals import COUNT, NOT_ZERO, NOT_ZERO_WEIGHT, SQUARES, SUM, WEIGHT, Totals
from segmentry.scale.recipe import Recipe

QUANTILES = [0.05, 0.25, 0.5, 0.75, 0.95]
LOST_IN_SQUARES = 1e-6  # of the mean: sums of squares round a smaller spread away, so the sample gives it
OTHER, BLANK = "(other)", "(blank)"


class Segmented(NamedTuple):
    values: pd.DataFrame  # the sample, which gives the quantiles
    segment: Array  # of its rows
    weights: Array | None  # of its rows, where they differ; none is zero
    ids: list[int]
    totals: Totals  # over all rows, which give the rest
    fitted: Totals
    used: Array  # marks the sample's rows that `fitted` sums

    @property
    def members(self) -> list[Array]:
        """For each of `ids`, the places of its rows in the sample."""
        return [np.flatnonzero(self.segment == number) for number in self.ids]


def profile_columns(
    rows: Segmented, cleaning: Cleaning, recipe: Recipe, labels: dict[str, str], gate: Gate
) -> list[ColumnProfile]:
    ids, totals, members = rows.ids, rows.totals, rows.members
    described = ~gate.too_few(totals.counted[ids])[:, None]
    profiles = []
    for name, kind in cleaning.parser.types.items():
        number = category = None
        if kind == "category":
            tables = np.array([sums.levels[name][ids] * described for sums in (totals, rows.fitted)])
            weights = np.array([sums.level_weights[name][ids] * described for sums in (totals, rows.fitted)])
            category = _category(tables, weights, list(cleaning.labels[name].values()), gate)
            separation, standing = _category_separation(weights[0]), _yes_standing(category, len(ids))
        else:
            sums, fitted = (sums.numbers[name][ids] * described for sums in (totals, rows.fitted))
            blanks = int(totals.counted[ids] @ described[:, 0] - sums[:, COUNT].sum())
            column = rows.values[name].to_numpy()
            if dwarfed := bool((dwarfing := gate.dwarfing(column, members)).any()):
                sums = sums - marked_sums(rows, name, dwarfing)
                fitted = fitted - marked_sums(rows, name, dwarfing & rows.used)
                column = np.where(dwarfing, np.nan, column)
            number, column = _number(column, rows.weights, members, sums, fitted, blanks, dwarfed, gate)
            if name in recipe.numbers:
                clustered = compress(recipe.repairs.apply(name, column), recipe.numbers[name].tail)
                column = np.where(np.isnan(column), np.nan, clustered)
            separation, standing = _number_separation(column, rows.weights, members)
        shown = shows_values(cleaning.columns[name])
        profiles.append(
            ColumnProfile(
                name=name,
                label=labels[name],
                type=kind,
                is_feature=name in recipe.features,
                separation=separation,
                standing=standing if shown else [0.0] * len(ids),
                number=number if shown else None,
                category=category if shown else None,
                steps=len(cleaning.parser.scales.get(name, [])) if shown else 0,
            )
        )
    profiles.sort(key=lambda profile: (-round(profile.separation, 9), profile.name))
    # With all its digits, a separation could be solved for a count that is withheld.
    return [profile.replace(separation=round(profile.separation, 3)) for profile in profiles]


def marked_sums(rows: Segmented, name: str, marked: Array) -> Array:
    """What the marked rows add to each segment's sums of a number."""
    values, segment = rows.values.loc[marked, [name]], rows.segment[marked]
    weights = None if rows.weights is None else rows.weights[marked]
    totals = Totals.of(values, segment, np.zeros_like(segment), len(rows.totals.sizes), {}, weights)
    sums: Array = totals.numbers[name][rows.ids]
    return sums


def without_withheld(column: Array, members: list[Array], means: list[float], nearly_zero: list[bool]) -> Array:
    """The column, blank wherever a value would add to a mean that is withheld."""
    shown = column.copy()
    for rows, mean, zeros_stay in zip(members, means, nearly_zero, strict=True):
        if np.isnan(mean):
            shown[rows[column[rows] != 0] if zeros_stay else rows] = np.nan
    return shown


def _ratio(top: Array, bottom: Array) -> Array:
    ratio: Array = np.divide(top, bottom, out=np.full(np.shape(top), np.nan), where=bottom != 0)
    return ratio


def _number(
    column: Array,
    weights: Array | None,
    members: list[Array],
    sums: Array,
    fitted: Array,
    blanks: int,
    dwarfed: bool,
    gate: Gate,
) -> tuple[NumberProfile, Array]:
    """Also returns the sample's values that may be shown."""

    def from_few(sums: Array) -> Array:
        # Among zeros, a mean tells the sum of the few other values.
        few: Array = gate.too_few(sums[:, COUNT]) | gate.too_few(sums[:, NOT_ZERO])
        return few

    withheld, zeros = from_few(sums), sums[:, COUNT] - sums[:, NOT_ZERO]
    nearly_zero = withheld & (zeros >= gate.min_rows)
    kept = sums * ~withheld[:, None]
    means = _ratio(kept[:, SUM], kept[:, WEIGHT])
    count = kept[:, WEIGHT].sum() + (sums[:, WEIGHT] - sums[:, NOT_ZERO_WEIGHT])[nearly_zero].sum()
    total = kept[:, SUM].sum()
    mean = total / count if count else np.nan
    spread = np.sqrt(np.maximum(kept[:, SQUARES].sum() / (count or 1) - mean**2, 0))
    fitted = fitted * ~(withheld | from_few(fitted) | from_few(sums - fitted))[:, None]
    column = without_withheld(column, members, means.tolist(), nearly_zero.tolist())
    # A lone value can make up most of a standard deviation, even where it hardly moves a mean.
    if (lone := gate.lone(column)).any() or dwarfed or spread < LOST_IN_SQUARES * abs(mean):
        others = ~lone & ~np.isnan(column)
        own = None if weights is None else weights[others]
        spread = np.sqrt(np.cov(column[others], aweights=own, ddof=0)) if others.any() else np.nan
    rounder = gate.rounder(column)
    low, *quantiles, high = gate.quantiles(column, [0, *QUANTILES, 1], rounder, weights)
    return NumberProfile(
        means=means.tolist(),
        nearly_zero=nearly_zero.tolist(),
        overall=mean,
        spread=spread if gate.is_open else float(f"{spread:.2g}"),
        dwarfed=dwarfed,
        blanks=blanks,
        total=total,
        shares=np.where(withheld, np.nan, _ratio(kept[:, SUM], total)).tolist(),
        quantiles=[
            gate.quantiles(column[rows], QUANTILES, rounder, None if weights is None else weights[rows])
            for rows in members
        ],
        overall_quantiles=quantiles,
        ends=(low, high),
        fitted_means=_ratio(fitted[:, SUM], fitted[:, WEIGHT]).tolist(),
    ), column


def _number_separation(column: Array, weights: Array | None, members: list[Array]) -> tuple[float, list[float]]:
    present = ~np.isnan(column)
    if not present.any() or not np.ptp(column[present]):
        return 0.0, [0.0] * len(members)
    weights = present * (1.0 if weights is None else weights)
    offsets = np.nan_to_num(column - np.average(column[present], weights=weights[present]))
    standard = offsets / np.sqrt(np.average(offsets**2, weights=weights))
    counts = np.array([weights[rows].sum() for rows in members])
    standing = np.nan_to_num(_ratio(np.array([(standard * weights)[rows].sum() for rows in members]), counts))
    return float(counts @ standing**2 / counts.sum()), standing.tolist()


def _category(tables: Array, weights: Array, levels: list[str], gate: Gate) -> CategoryProfile | None:
    """`tables` count all rows, then the fitted ones, and `weights` weigh them.

    Each has a column per level, then one for other levels and one for blanks.
    """
    rare = np.flatnonzero(gate.too_few(tables[0, :, :-2].sum(axis=0)))
    tables, weights = tables.copy(), weights.copy()
    for table in (*tables, *weights):
        table[:, -2] += table[:, rare].sum(axis=1)
        table[:, rare] = 0
    used = tables[0].sum(axis=0) > 0
    if not used.any():
        return None
    (counts, fitted), (weight, fitted_weight) = tables[..., used], weights[..., used]
    sizes = weight.sum(axis=1)[:, None, None]
    levels = [level for level, kept in zip([*levels, OTHER, BLANK], used, strict=True) if kept]
    bounds = gate.bounds(counts) if np.array_equal(counts, weight) else gate.weighted_bounds(counts, weight)
    exact = ~np.any(
        [np.ptp(gate.bounds(table), axis=-1) for table in (counts, fitted, counts - fitted)], axis=0
    )
    return CategoryProfile(
        levels=levels,
        shares=_ratio(bounds, sizes).tolist(),
        # From the ranges, so that the overall share less the exact ones tells nothing new.
        overall=(bounds.sum(axis=0) / sizes.sum()).tolist(),
        fitted_shares=np.where(
            exact, _ratio(fitted_weight, fitted_weight.sum(axis=1, keepdims=True)), np.nan
        ).tolist(),
        yes=_yes_level(levels),
    )


def _category_separation(counts: Array) -> float:
    """Goodman and Kruskal's tau, which is the same measure as a number's on the one-hot levels."""
    sizes, rows = counts.sum(axis=1), counts.sum() or 1
    overall = counts.sum(axis=0) / rows
    between = sizes @ ((counts / np.where(sizes, sizes, 1)[:, None] - overall) ** 2).sum(axis=1) / rows
    return float(between / max(1 - overall @ overall, 1e-12))


def _yes_level(levels: list[str]) -> int | None:
    answers = [level for level in levels if level != BLANK]
    yes = [level for level in answers if level == "1" or is_term(level, YES)]
    no = [level for level in answers if level == "0" or is_term(level, NO)]
    return levels.index(yes[0]) if (len(yes), len(no), len(answers)) == (1, 1, 2) else None


def _yes_standing(category: CategoryProfile | None, segments: int) -> list[float]:
    if not category or (yes := category.yes) is None:
        return [0.0] * segments
    overall, shares = np.mean(category.overall[yes]), np.mean(category.shares, axis=-1)[:, yes]
    return list(np.nan_to_num((shares - overall) / (overall * (1 - overall)) ** 0.5))
