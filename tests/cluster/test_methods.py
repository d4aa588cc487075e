import tracemalloc
from typing import get_args

import numpy as np
import pandas as pd
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import cdist
from sklearn.cluster import DBSCAN, OPTICS
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture
from support import QUICK, blobs

from segmentry import load_model, segment
from segmentry.cluster import hierarchy
from segmentry.cluster.dbscan import dbscan_grid
from segmentry.cluster.density import run_density
from segmentry.cluster.distances import Distance
from segmentry.cluster.mixture import mixture_sweep
from segmentry.config.methods import METHODS, Method

LINKAGES = [method for method, abilities in METHODS.items() if abilities.family == "linkage"]

POINTS = blobs(400, 3, spread=1.5)


@pytest.mark.parametrize("method", LINKAGES)
def test_trees_match_scipy(method):
    expected = linkage(POINTS, method)
    found = hierarchy.hierarchy_candidates(POINTS, method, Distance(), range(1, 8), 1)
    np.testing.assert_allclose(found.dendrogram.linkage[:, 2], expected[-29:, 2])
    assert sum(found.dendrogram.leaf_sizes) == 400
    if method != "centroid":  # whose inversions make SciPy's cut by height another cut
        for cut in found.clusterings:
            assert adjusted_rand_score(cut.labels, fcluster(expected, cut.k, "maxclust")) == 1


@pytest.mark.parametrize("method", LINKAGES)
def test_weighted_leaves_equal_repeated_rows(method):
    leaves, sizes = POINTS[:60], np.arange(60) % 4 + 1
    ours = hierarchy.weighted_linkage(cdist(leaves, leaves), sizes, method)
    np.testing.assert_allclose(ours[:, 2:], linkage(np.repeat(leaves, sizes, axis=0), method)[-59:, 2:])


def test_canopies_carry_a_tree_to_a_large_table():
    found = hierarchy.hierarchy_candidates(blobs(12_000, spread=0.6), "average", Distance(), [4], 2)
    assert "canopies" in found.note
    assert adjusted_rand_score(np.arange(12_000) % 4, found.clusterings[0].labels) > 0.99


@pytest.mark.parametrize(("name", "threads"), [("euclidean", 1), ("manhattan", 2)])
def test_the_dbscan_grid_matches_scikit_learn(name, threads):
    for cell in dbscan_grid(POINTS, Distance(name=name), [0.3, 0.8, 1.1, 1.5, 9], [2, 5, 12], threads):
        theirs = DBSCAN(cell.params["eps"], min_samples=int(cell.params["min_samples"]), metric=name).fit(
            POINTS
        )
        cores = theirs.core_sample_indices_
        assert np.array_equal(cell.labels[cores], theirs.labels_[cores])
        assert np.array_equal(cell.labels < 0, theirs.labels_ < 0)


def test_a_generous_radius_needs_no_quadratic_memory():
    points = blobs(6_000, 2)
    dbscan_grid(points[:50], Distance(), [1], [5])
    tracemalloc.start()
    [cell] = dbscan_grid(points, Distance(), [1e3], [5])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert cell.k == 1
    assert peak < 6_000**2  # under a byte per pair


def test_optics_matches_scikit_learn():
    [ours] = run_density(POINTS, "optics", Distance(), [{"min_samples": 8, "smallest_share": 0.05, "xi": 0.03}])
    assert (
        adjusted_rand_score(
            ours.labels, OPTICS(min_samples=8, min_cluster_size=20, xi=0.03).fit(POINTS).labels_
        )
        > 0.99
    )


def test_the_mixture_assigns_as_scikit_learn_does():
    points = blobs(900, 3, groups=3, spread=1.2, seed=2) @ [[1, 0.8, 0], [0, 1, 0.5], [0, 0, 1]]
    [ours] = mixture_sweep(points, [3], Distance(), 0, None)
    theirs = GaussianMixture(3, n_init=5, random_state=0).fit_predict(points)
    assert adjusted_rand_score(ours.assign(points).label, theirs) > 0.97


@pytest.mark.parametrize("method", get_args(Method))
def test_every_method_finds_groups_and_assigns_new_rows(method, tmp_path):
    frame = pd.DataFrame(blobs(800, 3, spread=0.4, seed=2)).add_prefix("x")
    result = segment(frame[:400], {"fit": {"method": method}, **QUICK})
    assert (result.summary["k"], result.summary["verdict"]) == (4, "natural")
    assert result.summary["agreement"] > 0.95
    result.model.save(tmp_path / "model.json")
    predicted = load_model(tmp_path).predict(frame)
    pd.testing.assert_frame_equal(predicted[:400], result.assignments)
    assert adjusted_rand_score(np.arange(400) % 4, predicted["segment"][400:]) > 0.85
