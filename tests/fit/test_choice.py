import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from support import QUICK, blobs, customers, prepared, shared

from benchmarks import generated
from segmentry import SegmentryError, read_table, segment
from segmentry.config.study import Study
from segmentry.sweep.agreement import adjusted_rand
from segmentry.sweep.indices import gap_statistic_choice
from segmentry.sweep.sweeping import sweep_method

ALONE = {"sweep": {"methods": []}}
KMEANS = {"fit": {"method": "kmeans"}, **QUICK}
FOUR = pd.DataFrame(blobs(400, 3, spread=0.5, seed=2)).add_prefix("x")


def test_the_evidence_matches_scikit_learn():
    space = prepared(FOUR)[3]
    sweep = sweep_method(space, "kmeans", Study(), 2)
    assert gap_statistic_choice(sweep.evidence) == 4
    for found, row in list(zip(sweep.candidates.clusterings, sweep.evidence, strict=True))[1:]:
        assert row.silhouette == pytest.approx(metrics.silhouette_score(space.points, found.labels))
        assert row.calinski_harabasz == pytest.approx(
            metrics.calinski_harabasz_score(space.points, found.labels)
        )
        assert row.davies_bouldin == pytest.approx(metrics.davies_bouldin_score(space.points, found.labels))
        assert row.sse + row.between_ss == pytest.approx(sweep.evidence[0].sse)
        assert adjusted_rand(found.labels, np.arange(400) // 90) == pytest.approx(
            metrics.adjusted_rand_score(found.labels, np.arange(400) // 90)
        )
    assert sweep.evidence[3].stability == pytest.approx(1)
    assert sweep.evidence[7].stability < 0.9


def test_planted_segments_are_counted_and_natural():
    tables = [generated.planted(seed) for seed in range(2_000, 2_012)]
    summaries = [segment(frame, ALONE).summary for frame, _ in tables]
    assert sum(s["k"] == len(set(labels)) for s, (_, labels) in zip(summaries, tables, strict=True)) >= 10
    assert sum(summary["verdict"] == "natural" for summary in summaries) >= 9


@pytest.mark.parametrize("seed", range(2_000, 2_000 + len(generated.UNGROUPED)))
def test_tables_without_groups_are_not_natural(seed):
    summary = segment(generated.ungrouped(seed)[0], QUICK).summary
    assert summary["verdict"] != "natural"
    assert summary["k"] >= 2


@pytest.mark.parametrize("spike", ["zero", "placeholder", "category"])
def test_a_spike_or_a_category_is_no_gap(spike):
    random = np.random.default_rng(0)
    marked, values = random.random(2_000) < 0.4, random.normal(100, 10, (2_000, 2))
    third = {
        "zero": np.where(marked, 0, values[:, 0]),
        "placeholder": np.where(marked, 999, values[:, 0]),
        "category": marked,
    }
    frame = pd.DataFrame({"a": values[:, 1], "b": random.normal(size=2_000), "c": third[spike]})
    assert (
        segment(frame, {"columns": {"weights": {"c": 4}}, "fit": {"k": 2}, **QUICK}).summary["verdict"]
        != "natural"
    )


def test_a_set_k_is_obeyed_beside_the_recommendation():
    summary = segment(FOUR, {"fit": {"k": 8}, **QUICK}).summary
    assert (summary["k"], summary["recommended_k"]) == (8, 4)
    assert summary["verdict"] != "natural"


@pytest.mark.parametrize("limits", [{"k_max": 3}, {"k_min": 5}])
def test_a_range_that_was_set_draws_no_advice(limits):
    summary = segment(FOUR, {"sweep": {**limits, "methods": []}}).summary
    assert summary["k"] in limits.values()
    assert not any("edge" in warning for warning in summary["warnings"])


def test_more_groups_than_the_range_allows_are_reported():
    random = np.random.default_rng(0)
    points = random.normal(0, 5, (25, 8))[np.arange(2_000) % 25] + random.normal(size=(2_000, 8))
    summary = segment(pd.DataFrame(points).add_prefix("x"), ALONE).summary
    assert "separate at least" in str(summary)
    assert any("edge" in warning for warning in summary["warnings"])
    limited = segment(
        pd.DataFrame(points[:500]).add_prefix("x"), {"sweep": {"k_max": 10, "methods": []}}
    ).summary
    assert limited["k"] == 10 and not any("edge" in warning for warning in limited["warnings"])


@pytest.mark.parametrize("shape", [generated.parallel_bars, generated.rings])
def test_a_better_method_is_named_and_is_better(shape):
    frame, truth = shape(0)
    [advice] = [
        warning for warning in segment(frame, KMEANS).summary["warnings"] if "Another method" in warning
    ]
    better = segment(frame, {"fit": {"method": advice.split()[-1].rstrip(".")}, **QUICK})
    assert metrics.adjusted_rand_score(truth, better.assignments["segment"]) > 0.9
    assert better.summary["verdict"] == "natural"


@pytest.mark.parametrize(
    "frame",
    [
        customers(4),
        customers(9),
        customers()[["spend"]],
        customers()[["city"]],
        pd.DataFrame({"x": [1, 1, 1, 5, 5, 5]}),
    ],
    ids=["four rows", "nine rows", "one number", "one category", "two values"],
)
def test_meagre_tables_still_get_segments(frame):
    assert segment(frame).assignments["segment"].nunique() >= 2


def test_too_few_rows_for_k():
    with pytest.raises(SegmentryError, match="Too few rows for 9 segments"):
        segment(customers(6), {"fit": {"k": 9}})


def test_the_seven_real_tables_with_no_settings():
    facts = {
        "Mall_Customers.csv": (200, "CustomerID", 3),
        "Wholesale customers data.csv": (440, None, 8),
        "marketing_campaign.csv": (2_240, "ID", 26),
        "EastWestAirlines.xlsx": (3_999, "ID#", 12),
        "Telco-Customer-Churn.csv": (7_043, "customerID", 4),
        "bank-marketing.csv": (4_521, None, 7),
        "countries of the world.csv": (226, "Country", 18),
    }
    counts = []
    for name, (rows, identifier, numbers) in facts.items():
        table = read_table(shared(f"tables/{name}"))
        result = segment(table, ALONE)
        shares, columns = result.assignments["segment"].value_counts(normalize=True), result.summary["columns"]
        assert table.select_dtypes("number").shape == (rows, numbers)
        assert [name for name in columns if columns[name]["role"] == "id"] == [identifier] * bool(identifier)
        assert shares.between(0.01, 0.9).all()
        for category in (name for name in columns if columns[name]["type"] == "category"):
            assert metrics.adjusted_rand_score(table[category].astype(str), result.assignments["segment"]) < 0.8
        counts.append(len(shares))
    assert sum(count >= 3 for count in counts) >= 5


def test_a_gap_around_a_few_rows_leaves_the_rest_divided():
    random = np.random.default_rng(0)
    points = np.vstack([random.normal(size=(1_900, 3)), random.normal(9, 0.7, (100, 3))])
    summary = segment(pd.DataFrame(points, columns=list("abc")), ALONE).summary
    sizes = [found["size"] for found in summary["segments"]]
    assert 100 in sizes
    assert max(sizes) <= 1_800
