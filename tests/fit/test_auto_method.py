"""`fit.method: auto` is k-means, unless a mixture clearly finds groups that k-means cuts across."""

import duckdb
import numpy as np
import pandas as pd
import pytest
from in_process import run_notebook
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture
from studyfolder import StudyFolder
from support import QUICK, customers

from benchmarks import generated
from segmentry import segment
from segmentry.cluster.assigner import CentreAssigner
from segmentry.cluster.distances import Distance
from segmentry.cluster.tied import tied_sweep
from segmentry.export.sql import model_sql


def sized(seed=0, rows=900):
    """Three unequal kinds of shop, whose mix of sales differs far less than their size."""
    random = np.random.default_rng(seed)
    kind = random.choice(3, rows, p=[0.55, 0.3, 0.15])
    mix = np.array([[4, -4, 0, 0, 2], [0, 4, -4, 2, -2], [-4, 0, 4, -2, 0]])[kind] * 0.6
    sales = 100 + random.normal(0, 10, (rows, 1)) + mix + random.normal(size=(rows, 5))
    return pd.DataFrame(sales).add_prefix("sales "), kind


def test_round_groups_get_k_means():
    result = segment(customers(), QUICK)
    assert (result.summary["method"], set(result.sweep["method"])) == ("kmeans", {"kmeans"})
    assert "k-means, since no other" in result.summary["method_reason"]


@pytest.mark.parametrize("table", [sized, generated.parallel_bars])
def test_groups_that_k_means_cuts_across_get_the_mixture(table):
    frame, truth = table(0)
    result = segment(frame, QUICK)
    summary, own = result.summary, result.sweep.set_index(["method", "k"])
    assert (summary["method"], summary["verdict"]) == ("tied", "natural")
    assert "k-means cuts across" in summary["method_reason"]
    assert adjusted_rand_score(truth, result.assignments["segment"]) > 0.95
    assert summary["silhouette"] == pytest.approx(own.loc[("tied", summary["k"]), "silhouette"])


@pytest.mark.parametrize(
    "settings",
    [
        {"fit": {"starts": 20}},
        {"fit": {"init": "forgy"}},
        {"fit": {"distance": "manhattan"}},
        {"columns": {"weights": {"sales 0": 2}}},
    ],
)
def test_a_setting_that_only_k_means_obeys_implies_it(settings):
    assert segment(sized()[0], {**settings, **QUICK}).summary["method"] == "kmeans"


@pytest.mark.parametrize("column", ["yes/no", "two prices", "two peaks"])
def test_the_mixture_does_not_latch_on_to_one_column(column):
    random = np.random.default_rng(0)
    marked = random.random(1_500) < 0.4
    values = {"yes/no": marked, "two prices": 9.99 + 20 * marked, "two peaks": random.normal(6.0 * marked)}
    related = random.normal(size=(1_500, 2))[:, [0, 0, 0, 0, 1, 1, 1, 1]] + random.normal(0, 0.5, (1_500, 8))
    result = segment(pd.DataFrame(related).add_prefix("x").assign(extra=values[column]), QUICK)
    assert result.summary["method"] == "kmeans"
    assert adjusted_rand_score(marked, result.assignments["segment"]) < 0.2


def test_the_mixture_is_the_one_that_scikit_learn_finds():
    frame, kind = sized()
    points = frame.to_numpy() + np.random.default_rng(0).normal(0, 0.6, frame.shape)
    [found] = tied_sweep(points, [3], seed=0)
    means = [points[kind == own].mean(axis=0) for own in range(3)]
    within = np.linalg.inv(np.cov((points - np.array(means)[kind]).T))
    expected = GaussianMixture(3, covariance_type="tied", means_init=means, precisions_init=within, tol=1e-6)
    assert adjusted_rand_score(expected.fit_predict(points), found.assign(points).label) > 0.98
    shares = np.exp(-found.offsets / 2)
    np.testing.assert_allclose(np.sort(shares / shares.sum()), np.sort(expected.weights_), atol=0.01)


def test_an_offset_moves_the_border_but_not_the_remoteness():
    assigner = CentreAssigner(distance=Distance(), centres=np.array([[0.0], [4.0]]), offsets=np.array([0, 8.0]))
    assigned = assigner.assign(np.array([[2.9], [3.1]]))
    assert assigned.label.tolist() == [0, 1]
    np.testing.assert_allclose(assigned.remoteness, [2.9, 0.9])


@pytest.mark.parametrize("settings", [{}, {"scale": {"pca": 5}}])
def test_the_mixtures_sql_places_rows_as_the_model_does(settings):
    model = segment(sized()[0], {**settings, **QUICK}).model
    customers = sized(1, 5_000)[0] + np.random.default_rng(0).normal(
        0, 2, (5_000, 5)
    )  # many rows near a border
    expected = model.predict(customers)["segment"].tolist()
    assert duckdb.sql(model_sql(model)).df()["segment"].tolist() == expected
    plain = model.replace(assigner=model.assigner.replace(offsets=None))
    assert plain.predict(customers)["segment"].tolist() != expected


def test_a_stored_k_means_study_keeps_its_method_until_auto_is_named():
    before = segment(sized()[0], {"fit": {"method": "kmeans"}, **QUICK}).model
    later = segment(sized(1)[0], QUICK, previous=before).summary
    assert (later["method"], later["tracking"]["decision"]) == ("kmeans", "keep")
    named = segment(sized(1)[0], {"fit": {"method": "auto"}, **QUICK}, previous=before).summary
    assert (named["method"], named["tracking"]["decision"]) == ("tied", "refit")


@pytest.mark.parametrize("refit", ["auto", "always"])
def test_a_mixture_is_tracked(refit):
    before, (frame, truth) = segment(sized()[0], QUICK).model, sized(1)
    later = segment(frame, {"track": {"refit": refit}, **QUICK}, previous=before)
    assert (later.summary["method"], later.summary["verdict"]) == ("tied", "natural")
    assert np.mean(later.assignments["segment"] == truth + 1) > 0.98


def test_the_pipeline_publishes_a_mixture_and_keeps_a_stored_method(tmp_path):
    new, old = StudyFolder(tmp_path, "new"), StudyFolder(tmp_path, "old")
    new.put("2024-01", sized()[0])
    new.run(fit={})
    assert new.summary("2024-01")["method"] == "tied"
    run_notebook(new.version("2024-01"))
    assert "k-means cuts across" in (new.version("2024-01") / "report.html").read_text()
    old.run(fit={"method": "kmeans"})
    published = old.summary("2024-01")["version"]
    old.run(fit={})
    assert old.summary("2024-01")["version"] == published
