import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score, silhouette_samples
from support import QUICK, blobs, prepared

from segmentry import SegmentryError, segment
from segmentry.cluster.centres import centre_of
from segmentry.cluster.distances import Distance
from segmentry.cluster.silhouette import silhouettes
from segmentry.config.clustering import FitSettings
from segmentry.scale.distance import learn_distance

NUMBERS = pd.DataFrame(blobs(200, 5, groups=3, spread=0.6, seed=3)).add_prefix("x")
TICKS = pd.DataFrame(
    (np.arange(12) // 4 == (np.arange(200) % 3)[:, None]) ^ (np.random.default_rng(0).random((200, 12)) < 0.04)
)
SCIPY = {
    **{
        name: {"metric": name}
        for name in ("euclidean", "sqeuclidean", "chebyshev", "cosine", "hamming", "jaccard")
    },
    "manhattan": {"metric": "cityblock"},
    "minkowski": {"metric": "minkowski", "p": 3},
    "wminkowski": {"metric": "minkowski", "p": 3, "w": [4, 1, 1, 1, 1]},
    "seuclidean": {"metric": "seuclidean", "V": NUMBERS.var()},
    "mahalanobis": {"metric": "mahalanobis", "VI": np.linalg.inv(NUMBERS.cov())},
}


def table_for(name):
    return TICKS.add_prefix("has ") if name in ("hamming", "jaccard") else NUMBERS


@pytest.mark.parametrize("name", SCIPY)
def test_distances_and_silhouettes_match_scipy_and_scikit_learn(name):
    settings = {
        "fit": {"distance": name},
        "scale": {"method": "none"},
        "clean": {"outliers": {"method": "none"}},
    }
    weights = {"columns": {"weights": {"x0": 4}}} if name == "wminkowski" else {}
    sample, _, _, space = prepared(table_for(name), settings | weights)
    raw = (sample == "true" if name in ("hamming", "jaccard") else sample).to_numpy()
    distance, expected = learn_distance(space, FitSettings(distance=name)), cdist(raw, raw, **SCIPY[name])
    np.testing.assert_allclose(distance.between(*[distance.prepare(space.points)] * 2), expected, atol=1e-9)
    np.fill_diagonal(expected, 0)
    labellings = [np.arange(200) % 4 - 1, np.minimum(np.arange(200), 1)]
    for ours, labels in zip(silhouettes(space.points, labellings, distance, 2), labellings, strict=True):
        np.testing.assert_allclose(ours, silhouette_samples(expected, labels, metric="precomputed"), atol=1e-9)


@pytest.mark.parametrize("name", SCIPY)
def test_every_distance_finds_planted_groups(name):
    found = segment(table_for(name), {"fit": {"distance": name, "k": 3}, **QUICK}).assignments["segment"]
    assert adjusted_rand_score(np.arange(200) % 3, found) > 0.95


def test_each_distance_has_the_centre_that_suits_it():
    members = np.random.default_rng(0).poisson(2, (41, 3)) + 1.0
    direction = (members / np.linalg.norm(members, axis=1, keepdims=True)).mean(axis=0)
    expected = {
        "manhattan": np.median(members, axis=0),
        "hamming": pd.DataFrame(members).mode().iloc[0],
        "cosine": direction / np.linalg.norm(direction),
    }
    for name, centre in expected.items():
        np.testing.assert_allclose(centre_of(members, Distance(name=name)), centre)
    medoid = centre_of(members, Distance(name="chebyshev"))
    assert cdist([medoid], members, "chebyshev").sum() == cdist(members, members, "chebyshev").sum(axis=1).min()


@pytest.mark.parametrize(
    ("fit", "reason"),
    [
        ({"method": "ward", "distance": "manhattan"}, "least variance"),
        ({"method": "gmm", "distance": "cosine"}, "Gaussian"),
        ({"method": "dbscan", "k": 3}, "its own number"),
        ({"distance": "jaccard"}, "present or absent"),
        ({"distance": "hamming"}, "exact matches"),
    ],
)
def test_senseless_combinations_are_refused(fit, reason):
    with pytest.raises(SegmentryError, match=reason):
        segment(NUMBERS, {"fit": fit})
