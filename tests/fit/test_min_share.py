"""`fit.min_share` holds in the fit, in `score`, in the SQL and in the next drop."""

import duckdb
import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linear_sum_assignment

from segmentry import SegmentryError, segment
from segmentry.cluster.assigner import CentreAssigner
from segmentry.cluster.distances import Distance
from segmentry.cluster.size_limits import with_offsets
from segmentry.config.load import load_study
from segmentry.export.sql import model_sql

SWEEP = {"sweep": {"k_max": 5, "methods": []}}


def lopsided(seed, sizes=(150, 90, 48, 12)):
    random, group = np.random.default_rng(seed), np.repeat(range(4), sizes)
    points = np.array([[0, 0], [9, 0], [0, 9], [5, 14]])[group] + random.normal(30, 1, (len(group), 2))
    return pd.DataFrame(points, columns=["visits", "basket"]).round(3)


def shares(model, table, weights=None):
    found = model.predict(table)["segment"]
    assert (duckdb.from_df(table).query("customers", model_sql(model)).df()["segment"] == found).all()
    return pd.Series(np.ones(len(table)) if weights is None else weights).groupby(found).sum() / (
        len(table) if weights is None else weights.sum()
    )


@pytest.mark.parametrize("seed", range(8))
def test_offsets_give_the_cheapest_assignment_that_meets_the_limit(seed):
    random = np.random.default_rng(seed)
    k, least = 2 + seed % 4, [7, 12][seed // 4]
    points, free = (
        random.normal(size=(60, 3)),
        CentreAssigner(distance=Distance(), centres=random.normal(0, 2, (k, 3))),
    )
    labels, costs = with_offsets(free, points, least / 60).assign(points).label, free.costs(points)
    # A seat per row that a cluster must have, and free seats for the rest.
    seats = np.vstack([np.repeat(costs, least, axis=0), np.tile(costs.min(axis=0), (60 - k * least, 1))])
    assert np.bincount(labels).min() >= least
    assert costs[labels, range(60)].sum() == pytest.approx(seats[linear_sum_assignment(seats)].sum(), rel=0.01)


@pytest.mark.parametrize("method", ["kmeans", "tied", "lca", "ward"])
def test_every_method_with_centres_meets_it(method):
    result = segment(lopsided(0), SWEEP | {"fit": {"method": method, "k": 4, "min_share": 0.1}})
    found = shares(result.model, lopsided(0))
    assert len(found) == 4
    assert found.min() >= 0.1
    assert min(own["size"] for own in result.summary["segments"]) == round(300 * found.min())


def test_auto_chooses_among_the_numbers_that_allow_it_and_later_drops_follow():
    settings = SWEEP | {"fit": {"method": "kmeans", "min_share": 0.15}}
    first = segment(lopsided(0), settings)
    assert sorted(shares(first.model, lopsided(0))) == pytest.approx([0.2, 0.3, 0.5])
    assert segment(lopsided(1), settings, first.model).summary["tracking"]["decision"] == "keep"
    shrunk = lopsided(2, (180, 110, 8, 2))
    later = segment(shrunk, settings, first.model)
    assert "fit.min_share" in later.summary["tracking"]["reason"]
    assert shares(later.model, shrunk).min() >= 0.15


def test_it_is_a_share_of_the_weight_and_holds_for_a_splits_parts():
    table = lopsided(0).assign(weight=np.r_[np.full(240, 2.0), np.full(60, 0.7)])
    settings = {"fit": {"method": "kmeans", "k": 3, "min_share": 0.2}, "columns": {"case_weight": "weight"}}
    found = shares(segment(table, SWEEP | settings | {"edit": {"split": {1: 2}}}).model, table, table["weight"])
    assert len(found) == 4
    assert found.min() >= 0.2


@pytest.mark.parametrize(
    ("fit", "words"),
    [
        ({"method": "dbscan"}, "dbscan does not place rows by their nearest centre"),
        ({"distance": "cosine"}, "needs a Euclidean distance"),
        ({"k": 6}, r"6 segments \(fit.k\) cannot each hold 20%"),
    ],
)
def test_it_is_refused_where_it_has_no_meaning(fit, words):
    with pytest.raises(SegmentryError, match=words):
        load_study({"fit": fit | {"min_share": 0.2}})


@pytest.mark.parametrize("edit", [{}, {"split": {1: 2}}])
def test_it_holds_on_all_rows_of_a_sampled_table(monkeypatch, edit):
    monkeypatch.setattr("segmentry.clean.sample.SAMPLE_ROWS", 200)
    table = lopsided(0, (1500, 900, 480, 120))
    # So near to equal shares that the sample leaves no room to spare.
    fit = {"k": 2, "min_share": 0.25} if edit else {"k": 4, "min_share": 0.245}
    settings = {"fit": {"method": "kmeans"} | fit, "edit": edit, "sweep": {"k_max": 4, "methods": []}}
    assert shares(segment(table, settings).model, table).min() >= fit["min_share"]


def test_equal_rows_can_forbid_it():
    table = pd.DataFrame({"visits": [1.5] * 80 + list(range(20)), "basket": [2.5] * 80 + list(range(20))})
    with pytest.raises(SegmentryError, match="equal rows"):
        segment(table, SWEEP | {"fit": {"method": "kmeans", "k": 3, "min_share": 0.2}})


def test_the_model_in_force_serves_a_drop_on_which_no_refit_meets_it():
    settings = {"fit": {"method": "kmeans", "k": 3, "min_share": 0.2}, "sweep": {"k_max": 3, "methods": []}}
    first = segment(lopsided(0).assign(customer_id=[f"c{number}" for number in range(300)]), settings)
    table = lopsided(1).iloc[[0] * 220 + list(range(220, 300))].reset_index(drop=True)
    table["customer_id"] = first.assignments["customer_id"]
    later = segment(table, settings, first.model)
    assert later.assignments["segment"].equals(first.model.predict(table)["segment"])
    assert "But no refit meets the settings. No 3 segments" in later.summary["tracking"]["reason"]
    assert any("under the 20%" in warning for warning in later.summary["warnings"])
    assert not later.sweep.duplicated(["method", "k"]).any()
    with pytest.raises(SegmentryError, match="equal rows"):
        segment(table, settings | {"track": {"refit": "always"}}, first.model)


def test_a_heavy_row_is_no_excuse_to_miss_it():
    points, weights = np.random.default_rng(0).normal(size=(300, 2)), np.r_[40.0, np.ones(299)]
    free = CentreAssigner(distance=Distance(), centres=np.array([[0.0, 0], [2, 0], [0, 2], [-2, -2]]))
    labels = with_offsets(free, points, 0.23, weights).assign(points).label
    assert np.bincount(labels, weights).min() >= 0.23 * weights.sum()


def test_auto_takes_fewer_segments_where_repeats_forbid_more():
    table = lopsided(0, (75, 75, 75, 75)).assign(customer_id=[f"c{number}" for number in range(300)])
    table = pd.concat([table, table.iloc[[0] * 200]], ignore_index=True)
    settings = {"fit": {"method": "kmeans", "min_share": 0.22}, "columns": {"id": "customer_id"}}
    assert shares(segment(table, SWEEP | settings).model, table).min() >= 0.22


def test_the_model_in_force_serves_a_drop_with_too_few_different_rows_for_k():
    settings = {"fit": {"method": "kmeans", "k": 4}, "sweep": {"k_max": 4, "methods": []}}
    first, table = segment(lopsided(0), settings), lopsided(1).iloc[[0, 150, 240] * 40]
    assert segment(table, settings, first.model).model.assigner.k == 4
