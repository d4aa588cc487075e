"""What segments that were fitted three months earlier went on to do, beside the classic RFM score."""

from itertools import chain

import numpy as np
import pandas as pd

from segmentry.clean.cleaning import FrameRows, clean
from segmentry.cluster.assigner import EditedAssigner
from segmentry.cluster.methods import find_candidates, make_assigner
from segmentry.cluster.reshape import edited_alike
from segmentry.common.arrays import Array
from segmentry.common.errors import SegmentryError
from segmentry.config.methods import METHODS
from segmentry.config.study import Study
from segmentry.config.table import ColumnSettings, ReadSettings
from segmentry.model.model import Model
from segmentry.prepare.records import LATER_PURCHASES, LATER_SPEND, ORDERS, RECENCY, SPEND, Prepared
from segmentry.profile.disclosure import Gate
from segmentry.profile.portraits import Backtest, Later
from segmentry.scale.distance import learn_distance
from segmentry.scale.scaling import scale


def backtest(
    earlier: pd.DataFrame, prepared: Prepared, model: Model, study: Study, threads: int
) -> Backtest | None:
    """None where there is too little to fit or to foretell, or the method cannot be asked for a number."""
    assert prepared.preparation and prepared.preparation.span
    later = np.log1p(earlier[LATER_SPEND].clip(lower=0).to_numpy()) if len(earlier) else np.zeros(1)
    if not prepared.earlier or not later.var() or METHODS[model.method].finds_k:
        return None
    try:
        clusters = _refitted(earlier, prepared, model.without_edits(), study, threads)
    except SegmentryError:  # too few customers back then
        return None
    points = model.recipe.points(model.recipe.parser.parse(earlier))
    if clusters is not None and isinstance(model.assigner, EditedAssigner):
        clusters = edited_alike(model.assigner, points, clusters, study)
    if clusters is None or clusters.max() >= len(model.segments):  # a segment was then too small to split
        return None
    gate, k = Gate(study.report.min_rows), len(model.segments)
    segments, bands = _numbered(clusters, points, model), rfm_bands(earlier, k)
    spend = _shown_spend(earlier[LATER_SPEND].to_numpy(), [segments, bands], gate)
    earlier = earlier[[LATER_PURCHASES]].assign(**{LATER_SPEND: spend})
    return Backtest(
        as_of=prepared.earlier.last,
        days=(prepared.preparation.span.last - prepared.earlier.last).days,
        explained=share_between(later, segments),
        explained_rfm=share_between(later, bands),
        segments={int(n): _later(earlier[segments == n], gate) for n in np.unique(segments)},
        bands=[_later(earlier[bands == band], gate) for band in range(k - 1, -1, -1)],
        bought_again=round(float((earlier[LATER_PURCHASES] > 0).mean()), 2),
    )


def _refitted(
    earlier: pd.DataFrame, prepared: Prepared, model: Model, study: Study, threads: int
) -> Array | None:
    """The whole fit again, bounds and scaling included, from nothing that happened later."""
    assert prepared.reading and prepared.earlier
    features, k = model.recipe.features, len(model.segments)
    own = {
        setting: {name: value for name, value in getattr(study.columns, setting).items() if name in features}
        for setting in ("types", "valid", "merge", "order", "weights")
    }
    dated = study.clean.model_copy(update={"as_of": prepared.earlier.last})
    study = study.model_copy(
        update={"columns": ColumnSettings(features=features, **own), "clean": dated, "read": ReadSettings()}
    )
    kinds = {name: prepared.reading.kinds[name] for name in features}
    sample, cleaning = clean(
        FrameRows(earlier[features]), prepared.reading.replace(rows=len(earlier), kinds=kinds), study
    )
    recipe, space = scale(sample, cleaning, study)
    distance = learn_distance(space, study.fit)
    if k >= len(space.points):
        return None
    found = find_candidates(
        space.points, distance, model.method, study, [k], threads, space.questions
    ).clusterings
    if not found:
        return None
    return (
        make_assigner(space.points, distance, found[0])
        .assign(recipe.points(recipe.parser.parse(earlier)))
        .label
    )


def _numbered(clusters: Array, points: Array, model: Model) -> Array:
    """Each cluster as the one of today's segments that holds the same kind of customer."""
    from scipy.optimize import linear_sum_assignment

    today = model.assigner.assign(points).label
    k = len(model.segments)
    shared = np.bincount(clusters * k + today, minlength=k * k).reshape(k, k)
    numbers: Array = model.ids[linear_sum_assignment(shared, maximize=True)[1]][clusters]
    return numbers


def rfm_bands(customers: pd.DataFrame, count: int) -> Array:
    """Equal bands of the sum of three quintiles, from 0 for the lowest. Equal figures get the same quintile."""
    figures = [-customers[RECENCY], customers[ORDERS], customers[SPEND]]
    score = np.array([_quintiles(figure.to_numpy()) for figure in figures]).sum(axis=0).astype(np.uint8)
    bands = np.empty(len(score), np.int64)
    bands[np.argsort(score, kind="stable")] = np.arange(len(score)) * count // len(score)
    return bands


def _quintiles(figures: Array) -> Array:
    """From 1, by the mean rank of equal figures."""
    distinct, counts = np.unique(figures, return_counts=True)
    fifths = np.ceil(5 * ((counts.cumsum() - (counts - 1) / 2) / len(figures)))
    firsts = np.flatnonzero(np.diff(fifths, prepend=0))
    quintiles: Array = fifths[firsts].astype(np.uint8)[np.searchsorted(distinct[firsts], figures, "right") - 1]
    return quintiles


def share_between(values: Array, groups: Array) -> float:
    """The share of the variance that lies between the groups."""
    return float(pd.Series(values).groupby(groups).transform("mean").var(ddof=0) / values.var())


def _shown_spend(spend: Array, groupings: list[Array], gate: Gate) -> Array:
    """Blank where a mean would give it away: in its own group, or by the difference of the two tables' sums."""
    groups = [[np.flatnonzero(of == number) for number in np.unique(of)] for of in groupings]
    spend = np.where(np.any([gate.dwarfing(spend, some) for some in groups], axis=0), np.nan, spend)
    for rows in chain(*groups):
        if gate.too_few(len(spenders := rows[np.abs(spend[rows]) > 0])):
            spend[spenders] = np.nan
    return spend


def _later(customers: pd.DataFrame, gate: Gate) -> Later:
    count, buyers = len(customers), int((customers[LATER_PURCHASES] > 0).sum())
    if not count or gate.too_few(count):
        return Later(customers=count)
    least, most = gate.bounds(np.array([[buyers, count - buyers]]))[0, 0] / count
    # The mean spend of a group in which a few spent anything is those few's.
    spenders = np.count_nonzero(customers[LATER_SPEND].fillna(0))
    few = gate.too_few(spenders) if spenders else customers[LATER_SPEND].hasnans
    return Later(
        customers=count, bought_again=(least, most), spend=np.nan if few else customers[LATER_SPEND].mean()
    )
