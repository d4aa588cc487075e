"""columns.case_weight, against scikit-learn's sample_weight, NumPy's weighted figures and repeated rows."""

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import StandardScaler
from support import prepared

from segmentry import SegmentryError, segment
from segmentry.common.weighing import copied, drawn
from segmentry.config.study import Study
from segmentry.profile.disclosure import Gate

PLAIN = {"sweep": {"k_max": 4, "methods": []}, "scale": {"transform": "none"}, "fit": {"k": 3}}
WEIGHTED = PLAIN | {"columns": {"case_weight": "w"}}
OPEN = {"report": {"min_rows": 1}}


def survey(rows=400, seed=0):
    """Three groups that overlap, with weights that pull every centre to the right."""
    random, kind = np.random.default_rng(seed), np.arange(rows) % 3
    x = np.array([0, 3, 6])[kind] + random.normal(0, 1, rows)
    return pd.DataFrame(
        {
            "spend": 50 + x,
            "y": np.array([0, 4, 0])[kind] + random.normal(0, 1, rows),
            "w": np.exp(0.3 * x + random.normal(0, 0.3, rows)),
        }
    )


def figures(result):
    return result.profile.drop(columns=["size", "rows"], errors="ignore").to_numpy()


@pytest.fixture(scope="module")
def weighted():
    frame = survey().assign(plan=np.random.default_rng(1).choice(["basic", "plus"], 400))
    columns = {"case_weight": "w", "describe": ["plan"]}
    return frame, segment(frame, PLAIN | OPEN | {"columns": columns, "profile": {"amounts": ["spend"]}})


def test_the_fit_is_scikit_learns_with_sample_weight(weighted):
    frame, result = weighted
    table = frame[["spend", "y"]].to_numpy()
    points = StandardScaler().fit(table, sample_weight=frame.w).transform(table)
    theirs = KMeans(3, n_init=30, tol=0, random_state=0).fit(points, sample_weight=frame.w)
    assert adjusted_rand_score(theirs.labels_, result.assignments.segment) == 1
    assert np.sort(result.model.assigner.centres, 0) == pytest.approx(
        np.sort(theirs.cluster_centers_, 0), abs=3e-3
    )
    assert adjusted_rand_score(theirs.labels_, KMeans(3, n_init=5, random_state=0).fit_predict(points)) < 1


def test_profiles_are_numpys_weighted_figures(weighted):
    frame, result = weighted
    profile = result._chain.takes("export", "profile")
    spend, plan = profile.column("spend").number, profile.column("plan").category
    assert spend.overall == pytest.approx(np.average(frame.spend, weights=frame.w))
    assert spend.spread == pytest.approx(np.sqrt(np.cov(frame.spend, aweights=frame.w, ddof=0)))
    for place, said in enumerate(result.summary["segments"]):
        own = frame[result.assignments.segment == said["id"]]
        share = own.w.sum() / frame.w.sum()
        assert (said["rows"], said["size"]) == (len(own), round(400 * share))
        assert (said["share"], said["weight"]) == pytest.approx((share, own.w.sum()))
        assert said["totals"]["spend"] == pytest.approx(own.spend @ own.w)
        assert spend.means[place] == pytest.approx(np.average(own.spend, weights=own.w))
        assert spend.quantiles[place][2] == np.quantile(own.spend, 0.5, weights=own.w, method="inverted_cdf")
        basic = np.average(own.plan == "basic", weights=own.w)
        assert plan.shares[place][plan.levels.index("basic")] == pytest.approx((basic, basic))
    assert list(result.profile["size"]) == sorted(result.profile["size"], reverse=True)


def test_the_weight_is_no_feature_and_scoring_does_without_it(weighted):
    frame, result = weighted
    assert result.summary["case_weight"] == "w"
    assert result.model.recipe.features == ["spend", "y"]
    assert not any("'w'" in warning for warning in result.summary["warnings"])
    assert result.model.predict(frame.drop(columns="w")).segment.equals(result.assignments.segment)


def test_the_report_says_that_it_is_weighted(weighted, tmp_path):
    page = weighted[1].write(tmp_path).read_text()
    assert "totals are weighted by w" in page
    assert f"(weighted; {weighted[1].summary['segments'][0]['rows']} rows)" in page


def test_whole_weights_agree_with_repeated_rows():
    frame = survey(300).assign(w=lambda frame: frame.w.round().clip(1))
    repeated = frame.loc[frame.index.repeat(frame.w)].drop(columns="w")
    ours, theirs = segment(frame, WEIGHTED), segment(repeated, PLAIN)
    assert figures(ours) == pytest.approx(figures(theirs))
    assert [s["weight"] for s in ours.summary["segments"]] == list(theirs.profile["size"])


def test_equal_weights_change_nothing_and_rows_of_no_weight_are_only_assigned():
    frame = survey(150)
    plain, equal = segment(frame.drop(columns="w"), PLAIN), segment(frame.assign(w=2.5), WEIGHTED)
    assert equal.summary["segments"] == plain.summary["segments"]
    assert equal.assignments.equals(plain.assignments)
    strays = survey(60, seed=1).assign(w=0, y=lambda frame: frame.y + 9)
    padded = segment(pd.concat([frame.assign(w=1), strays], ignore_index=True), WEIGHTED)
    assert padded.assignments.segment[:150].equals(plain.assignments.segment)
    assert padded.assignments.segment[150:].min() > 0
    assert padded.summary["rows"] == {"read": 210, "fitted": 150, "assigned": 210}
    assert figures(padded) == pytest.approx(figures(plain))


@pytest.mark.parametrize(
    ("cell", "said"), [(np.nan, "blank or not a number in 1 row"), ("heavy", "not a number"), (-1, "negative")]
)
def test_a_bad_weight_stops_the_run(cell, said):
    frame = survey(60).astype({"w": object})
    frame.loc[7, "w"] = cell
    with pytest.raises(SegmentryError, match=f"'w' .*case_weight.*{said}"):
        prepared(frame, WEIGHTED)


def test_heavy_rows_are_no_evidence_of_groups():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(300, 2)), columns=["x", "y"]).assign(w=[500] * 6 + [1] * 294)
    space = prepared(frame, WEIGHTED)[-1]
    assert len(np.unique(space.points, axis=0)) == len(space.points) == 200
    assert segment(frame, WEIGHTED).summary["verdict"] != "natural"


def test_the_gate_counts_rows_and_not_their_weight():
    frame = survey(90).assign(w=1.0)
    frame.loc[:7, ["spend", "y", "w"]] = [[90 + n, 40, 100 * (n < 3)] for n in range(8)]
    result = segment(frame, WEIGHTED | {"fit": {"k": 2}, "clean": {"outliers": {"method": "none"}}})
    assert result.summary["withheld_segments"] == [1]
    assert result.profile.loc[0, ["spend", "y"]].isna().all()


def test_weighted_ranges_hold_the_truth_and_hide_the_same_cells():
    random, gate = np.random.default_rng(0), Gate(5)
    counts = random.poisson([1, 3, 30], (200, 3))
    weights = counts * random.lognormal(0, 1, counts.shape)
    least, most = np.moveaxis(gate.weighted_bounds(counts, weights), -1, 0)
    assert ((least <= weights + 1e-9) & (weights <= most + 1e-9)).all()
    assert np.array_equal(least < most, np.ptp(gate.bounds(counts), axis=-1) > 0)


def test_rows_are_drawn_and_copied_in_proportion():
    weights = np.random.default_rng(0).choice([0.5, 2.1], 4_000)
    heavy = np.average(weights > 1, weights=weights)
    assert np.mean(weights[drawn(weights)] > 1) == pytest.approx(heavy, abs=0.03)
    assert np.mean(weights[copied(weights)] > 1) == pytest.approx(heavy, abs=1e-3)
    assert np.mean(weights[copied(weights)[:3_000]] > 1) == pytest.approx(heavy, abs=0.02)


def test_the_order_of_rows_does_not_matter():
    frame = survey().round({"spend": 0, "y": 0})
    first, second = (prepared(rows, WEIGHTED)[-1] for rows in (frame, frame.sample(frac=1, random_state=0)))
    assert np.array_equal(first.points, second.points)
    assert np.array_equal(first.cases.copies(), second.cases.copies())


def test_a_refit_is_weighted_too():
    settings = WEIGHTED | {"track": {"refit": "always"}}
    later = survey(seed=1)
    tracked, alone = segment(later, settings, segment(survey(), settings).model), segment(later, WEIGHTED)
    assert adjusted_rand_score(tracked.assignments.segment, alone.assignments.segment) > 0.95


def test_studies_without_weights_keep_their_shaping():
    assert "case_weight" not in Study().shaping()["columns"]
