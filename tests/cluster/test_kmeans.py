import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from support import blobs

from segmentry.cluster import kmeans
from segmentry.cluster.kmeans import kmeans_sweep

POINTS = blobs(900, 5, groups=7, spread=2.5)


@pytest.mark.parametrize("init", ["kmeans++", "forgy", "random_partition", "canopy"])
def test_every_start_is_as_good_as_scikit_learn(init):
    for k, found in enumerate(kmeans_sweep(POINTS, range(1, 9), init=init), 1):
        assert found.sse <= KMeans(k, n_init=10, random_state=0).fit(POINTS).inertia_ * 1.001


def test_sampled_stages_are_as_good_as_scikit_learn(monkeypatch):
    monkeypatch.setattr(kmeans, "REFINE_ROWS", 20_000)
    points = blobs(40_000, 6, groups=5, spread=3)
    [found] = kmeans_sweep(points, [6])
    assert found.sse == pytest.approx(((points - found.centres[found.labels]) ** 2).sum())
    assert found.sse <= KMeans(6, n_init=4, random_state=0).fit(points).inertia_ * 1.001


@given(st.integers(0, 10_000), st.integers(5, 300), st.integers(1, 9), st.sampled_from([1e-6, 1, 1e7]))
def test_solutions_are_fixed_points_and_never_worsen_with_k(seed, rows, axes, unit):
    points = (np.random.default_rng(seed).poisson(2, (rows, axes)) + 1e4) * unit
    solutions = kmeans_sweep(points, range(1, 5), seed=seed, starts=2)
    assert len(solutions) == min(4, len(np.unique(points, axis=0)))
    assert all(np.diff([found.sse for found in solutions]) <= 0)
    for centres, labels, _ in solutions:
        distances = cdist(points, centres)
        np.testing.assert_allclose(distances[np.arange(rows), labels], distances.min(axis=1), atol=1e-7 * unit)
        np.testing.assert_allclose([points[labels == c].mean(axis=0) for c in range(len(centres))], centres)


def test_threads_change_no_bit():
    for one, three in zip(*(kmeans_sweep(POINTS, range(2, 8), threads=n) for n in (1, 3)), strict=True):
        assert one.centres.tobytes() == three.centres.tobytes()
