"""The same table gives the same answer, and the verdict claims no more than the table shows."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.cluster import KMeans
from support import QUICK, blobs, prepared

from segmentry import segment
from segmentry.cluster.distances import Distance
from segmentry.common.wording import listed
from segmentry.config.study import Study
from segmentry.fit.fitting import fit_model
from segmentry.fit.valley import gap_strength
from segmentry.sweep import silhouettes
from segmentry.sweep.sweeping import sweep_method


def cloud(seed=0, rows=900):
    """One population, with two hidden traits that run through its columns."""
    random = np.random.default_rng(seed)
    traits = random.uniform(-1, 1, (rows, 2))
    return pd.DataFrame(traits[:, [0, 0, 0, 1, 1, 1]] + random.normal(0, 0.3, (rows, 6))).add_prefix("x")


def test_the_seed_changes_neither_k_nor_the_verdict():
    found = [segment(cloud(), {"seed": seed, **QUICK}).summary for seed in range(4)]
    assert {(summary["k"], summary["verdict"]) for summary in found} == {(4, "reproducible")}


def test_a_sample_stays_within_the_plausible_numbers():
    plausible = segment(cloud(), QUICK).summary["plausible_k"]
    assert len(plausible) <= 3
    for seed in range(3):
        assert segment(cloud().sample(frac=0.9, random_state=seed), QUICK).summary["k"] in plausible


def test_clear_groups_leave_one_plausible_number():
    assert segment(pd.DataFrame(blobs(400, 5, spread=0.5)).add_prefix("x"), QUICK).summary["plausible_k"] == [4]


def test_the_number_in_force_stands_only_where_it_is_plausible():
    study, space = Study(**QUICK), prepared(cloud())[3]
    sweeps = [sweep_method(space, "kmeans", study, 1)]
    choice = fit_model(space, sweeps, study, 1).choice
    assert len(choice.plausible_k) > 1
    for k in range(2, 7):
        expected = k if k in choice.plausible_k else choice.recommended_k
        assert fit_model(space, sweeps, study, 1, incumbent_k=k).assigner.k == expected


@pytest.mark.parametrize("settings", [{}, {"scale": {"pca": 2}}])
def test_steady_cuts_through_unrelated_columns_are_arbitrary(settings):
    random = np.random.default_rng(0)
    spend = random.lognormal(5, 0.5, (2_000, 2)) * (random.random((2_000, 2)) < 0.5)
    frame = pd.DataFrame(spend, columns=["food", "toys"]).assign(plan=random.choice(list("ABC"), 2_000))
    summary = segment(frame, {"fit": {"k": 4}, **settings, **QUICK}).summary
    assert min(found["stability"] for found in summary["segments"]) > 0.9
    assert summary["verdict"] == "arbitrary"
    assert summary["explained"] == pytest.approx(summary["explained_shuffled"], abs=0.02)


def test_both_shares_of_the_variance_are_right_and_shown():
    frame, random = cloud(), np.random.default_rng(1)
    summary = segment(frame, QUICK).summary
    points = prepared(frame)[3].points
    for key, table in [("explained", points), ("explained_shuffled", random.permuted(points, axis=0))]:
        inertia = KMeans(summary["k"], n_init=10, random_state=0).fit(table).inertia_
        assert summary[key] == pytest.approx(1 - inertia / table.var(axis=0).sum() / len(table), abs=0.015)
        assert f"{summary[key]:.0%}" in summary["verdict_reason"]


@pytest.mark.parametrize("rows", [60, 4_000])
@pytest.mark.parametrize("shape", ["normal", "uniform", "exponential"])
def test_a_cut_through_one_group_is_no_gap(shape, rows):
    points = getattr(np.random.default_rng(0), shape)(size=(rows, 3))
    upper = points[:, 0] > points[:, 0].mean()
    assert gap_strength(points[upper], points[~upper]) < 1
    assert gap_strength(points[upper], points[upper] + [6, 0, 0]) > 3


def test_the_interval_covers_the_whole_tables_silhouette(monkeypatch):
    monkeypatch.setattr(silhouettes, "EXACT_ROWS", 400)
    points = blobs(4_000, spread=3)
    labels, random = KMeans(4, n_init=1, random_state=0).fit_predict(points), np.random.default_rng(0)
    truth, covered = metrics.silhouette_score(points, labels), 0
    for _ in range(200):
        rows = random.integers(len(points), size=401)
        low, high = silhouettes.measure_silhouettes(points[rows], [labels[rows]], Distance(), 1)[0].interval
        covered += low <= truth <= high
    assert 180 <= covered <= 198


def test_two_segments_come_with_the_way_to_finer_ones(tmp_path):
    points = np.random.default_rng(0).normal(size=(200, 3)) + np.repeat([[0], [8]], 100, axis=0)
    result = segment(pd.DataFrame(points, columns=["spend", "visits", "basket"]), QUICK)
    assert result.summary["k"] == 2
    assert "For finer segments, set <code>fit.k</code> to" in result.write(tmp_path).read_text()


def test_the_first_screen_names_the_other_plausible_numbers(tmp_path):
    result = segment(cloud(), QUICK)
    others = [k for k in result.summary["plausible_k"] if k != result.summary["k"]]
    assert f"</b>; {listed(others, last='or')} would do as well." in result.write(tmp_path).read_text()
