"""A refit needs a gain or a real change, and a name must stay true."""

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture
from support import QUICK, blobs, customers

from segmentry import segment
from segmentry.cluster.assigner import CentreAssigner
from segmentry.cluster.distances import Distance
from segmentry.cluster.mixture import mixture_sweep
from segmentry.config.publishing import TrackSettings
from segmentry.model.model import NamePart
from segmentry.track.carry import carry
from segmentry.track.changes import Drift, Refit, Shift
from segmentry.track.decide import decide


def cloud(seed, stretch=(1, 1, 1), shift=0, rows=1_200):
    points = np.random.default_rng(seed).normal(size=(rows, 3)) * stretch + [shift, 0, 0]
    return pd.DataFrame(50 + 5 * points, columns=["a", "b", "c"]).round(3)


@pytest.fixture(scope="module")
def cuts():
    return segment(cloud(0), QUICK)


def structural(result):
    return [event["kind"] for event in result.summary["tracking"]["events"] if event["kind"] != "survived"]


@pytest.mark.parametrize(
    ("gain", "moved", "refits"), [(0.02, 0.4, False), (0.02, 0, False), (0.1, 0.4, False), (0.1, 0.1, True)]
)
def test_moving_rows_is_a_cost_and_a_large_psi_is_no_reason(gain, moved, refits):
    large = Shift(psi=2, p_value=0, significant=True)
    drift = Drift(features={"recency": large}, units={}, segments=large, far=(0.01, 0.01), far_rose=False)
    refit = Refit(k=3, gain=gain, moved=moved, events=[], real=False, carried=True)
    assert decide(TrackSettings(), [], [], drift, refit, natural=False)[0] == refits


def test_a_drifting_cloud_keeps_its_cuts(cuts):
    frame = cloud(1, shift=0.9)
    later, alone = segment(frame, QUICK, previous=cuts.model), segment(frame, QUICK)
    assert (later.summary["tracking"]["decision"], structural(later)) == ("refit", [])
    assert later.summary["k"] == cuts.summary["k"]
    kept = cuts.model.predict(frame)["segment"]
    assert later.summary["tracking"]["refit_moved"] == (later.assignments["segment"] != kept).mean()
    likeness = [adjusted_rand_score(kept, found.assignments["segment"]) for found in (later, alone)]
    assert likeness[0] > likeness[1]


def test_another_k_among_mere_cuts_is_not_taken(cuts):
    frame = cloud(2).assign(b=lambda f: f.a + (f.b - 50) / 3, c=lambda f: f.a + (f.c - 50) / 3)
    assert segment(frame, QUICK).summary["k"] != cuts.summary["k"]
    later = segment(frame, QUICK | {"track": {"refit": "always"}}, previous=cuts.model)
    assert later.summary["k"] == cuts.summary["k"]


def test_a_group_that_arrives_beside_a_cloud_leaves_its_cuts_alone(cuts):
    frame = pd.concat([cloud(0), cloud(3, rows=300) + 45], ignore_index=True)
    later = segment(frame, QUICK, previous=cuts.model)
    found = later.assignments["segment"]
    assert structural(later) == ["appeared"]
    assert set(found[1_200:]) == {cuts.model.next_id}
    assert (found[:1_200] == cuts.assignments["segment"]).mean() > 0.8


@pytest.mark.parametrize(
    "fit",
    [{"method": "gmm"}, {"distance": "manhattan"}, {"method": "average", "k": 3}, {"method": "dbscan"}],
    ids=str,
)
def test_every_kind_of_model_follows_a_shift(fit):
    settings, first = QUICK | {"fit": fit}, pd.DataFrame(50 + blobs(360, 4, 3, 0.5)).add_prefix("x")
    before = segment(first, settings)
    after = segment(first.assign(x2=first.x2 + 2), settings, previous=before.model)
    assert (after.summary["tracking"]["decision"], structural(after)) == ("refit", [])
    assert (after.assignments["segment"] == before.assignments["segment"]).mean() > 0.97


def test_a_group_that_shifts_into_its_neighbours_place_keeps_its_own_number():
    random, kind = np.random.default_rng(0), np.arange(600) % 3
    first = pd.DataFrame({"price": 50 + 8 * kind, "size": 50.0}) + random.normal(size=(600, 2))
    settings = QUICK | {"columns": {"weights": {"size": 0.15}}}
    before = segment(first, settings)
    after = segment(first.assign(price=first.price + 8), settings, previous=before.model)
    assert (after.summary["tracking"]["decision"], structural(after)) == ("refit", [])
    assert after.assignments["segment"].equals(before.assignments["segment"])


def test_carried_centres_are_those_of_lloyds_algorithm():
    points, start = blobs(spread=3), np.arange(300) % 4
    like = CentreAssigner(distance=Distance(), centres=np.zeros((4, 4)))
    means = np.array([points[start == cluster].mean(axis=0) for cluster in range(4)])
    expected = KMeans(4, init=means, tol=0).fit(points).cluster_centers_
    np.testing.assert_allclose(carry("kmeans", like, Distance(), points, start, 300).centres, expected)


@pytest.mark.parametrize(("shape", "axes"), [("full", 2), ("diag", 41)])
def test_a_carried_mixture_settles_as_a_fresh_one_does(shape, axes):
    points = blobs(axes=axes, groups=2, seed=3)
    [like] = mixture_sweep(points[:100], [2], Distance(), 0, None)
    found = carry("gmm", like, Distance(), points, np.arange(300) % 2, 300)
    expected = GaussianMixture(2, covariance_type=shape, random_state=0).fit_predict(points)
    assert adjusted_rand_score(found.assign(points).label, expected) == 1
    assert found.whiteners.shape == like.whiteners.shape


@pytest.fixture(scope="module")
def shop():
    return segment(customers(600), QUICK)


def test_a_setting_that_is_newer_than_the_model_forces_no_refit(shop):
    shaping = shop.model.shaping | {"fit": {"method": shop.model.shaping["fit"]["method"]}}
    later = segment(customers(600), QUICK, previous=shop.model.replace(shaping=shaping))
    assert (later.summary["tracking"]["decision"], later.summary["tracking"]["renamed"]) == ("keep", [])


def test_a_name_is_replaced_once_it_is_untrue_and_not_before():
    kind, frame = np.arange(600) % 3, customers(600)[["spend", "visits", "balance"]]
    noise = np.random.default_rng(0).normal(size=600)
    settings = QUICK | {"columns": {"weights": {"recency": 0.05}}, "track": {"refit": "never"}}

    def month(lead, previous=None):
        return segment(frame.assign(recency=50 + 10 * (noise + lead * (kind == 0))), settings, previous)

    first = month(-3)
    number = first.assignments["segment"][0]
    named = [
        found.replace(name="Low recency", named_for=[NamePart(column="recency", high=False)])
        if found.id == number
        else found
        for found in first.model.segments
    ]
    faint = month(-0.3, first.model.replace(segments=named))
    assert (faint.assignments["name"][0], faint.summary["tracking"]["renamed"]) == ("Low recency", [])
    reversed_ = month(0.2, faint.model)
    name = reversed_.assignments["name"][0]
    assert "recency" not in name.lower()
    assert {"segment": number, "was": "Low recency", "now": name, "no_longer_true": True} in reversed_.summary[
        "tracking"
    ]["renamed"]
    assert month(-0.3, reversed_.model).assignments["name"][0] == name


@pytest.mark.parametrize(("share", "stays"), [(1, True), (0, False)])
def test_a_name_for_a_level_lasts_while_the_segment_has_it(share, stays):
    frame, first_kind = customers(600), np.arange(600) % 3 == 0
    settings = QUICK | {"columns": {"weights": {"city": 0.05}}, "track": {"refit": "never"}}
    first = segment(frame.assign(city=frame.city.mask(first_kind, "Oslo")), settings)
    number = first.assignments["segment"][0]
    named = [
        found.replace(name="City: Oslo", named_for=[NamePart(column="city", level="Oslo")])
        if found.id == number
        else found
        for found in first.model.segments
    ]
    frame = frame.assign(city=frame.city.mask(first_kind, "Oslo" if share else "Zürich"))
    later = segment(frame, settings, first.model.replace(segments=named))
    assert (later.assignments["name"][0] == "City: Oslo") == stays


def test_a_persona_that_lapses_is_reported():
    frame = customers(600).assign(age=np.where(np.arange(600) % 3 == 0, 25, 50) + np.arange(600) % 7)
    settings = QUICK | {
        "columns": {"features": ["spend", "visits", "balance"]},
        "profile": {"personas": [{"name": "Young regulars", "low": ["age"], "high": ["visits"]}]},
    }
    later = segment(frame.assign(age=100 - frame.age), settings, segment(frame, settings).model)
    [rename] = later.summary["tracking"]["renamed"]
    assert (rename["was"], rename["no_longer_true"]) == ("Young regulars", True)
    assert rename["now"] == later.assignments["name"][0]
