import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist
from sklearn.decomposition import PCA
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler, RobustScaler, StandardScaler
from support import QUICK, customers, prepared

from segmentry import segment
from segmentry.clean.tails import compress, learn_tail

NUMBERS = ["balance", "spend", "visits"]
PLAIN = {"clean": {"outliers": {"method": "none"}}}
SCALERS = {
    "zscore": StandardScaler,
    "minmax": MinMaxScaler,
    "robust": RobustScaler,
    "none": FunctionTransformer,
}


@pytest.mark.parametrize("method", SCALERS)
def test_scalers_match_scikit_learn(method):
    sample, _, _, space = prepared(
        customers()[NUMBERS], PLAIN | {"scale": {"method": method, "transform": "none"}}
    )
    np.testing.assert_allclose(space.points, SCALERS[method]().fit_transform(sample.to_numpy()), atol=1e-10)


def test_weights_and_components_match_scikit_learn():
    settings = {"scale": {"transform": "none", "pca": 2}, "columns": {"weights": {"visits": 3}}}
    sample, _, _, space = prepared(customers()[NUMBERS], PLAIN | settings)
    expected = PCA(2).fit_transform(StandardScaler().fit_transform(sample) * [1, 1, 3])
    np.testing.assert_allclose(pdist(space.points), pdist(expected), atol=1e-9)


@given(st.integers(0, 1000), st.sampled_from([0.001, 100, 12345.6]))
def test_units_row_order_and_column_order_change_nothing(seed, factor):
    frame = customers(60, seed)
    other = frame.assign(spend=frame.spend * factor).sample(frac=1, random_state=seed).iloc[:, ::-1]
    np.testing.assert_allclose(
        prepared(other.rename(columns=str.upper))[3].points, prepared(frame)[3].points, atol=1e-9
    )


@given(st.integers(0, 1000), st.integers(1, 59))
def test_a_row_scores_the_same_in_any_batch(seed, cut):
    frame = customers(60, seed)
    recipe = prepared(frame, {"scale": {"pca": 3}})[2]
    pieces = [recipe.points(recipe.parser.parse(piece)) for piece in (frame[:cut], frame[cut:])]
    np.testing.assert_array_equal(np.vstack(pieces), recipe.points(recipe.parser.parse(frame)))


def test_compression_opens_no_gap_beside_zero():
    spend = np.random.default_rng(0).lognormal(6, 1.3, 2_000) * (np.arange(2_000) % 3 > 0)
    zero, fifty, five_hundred, five_thousand = compress(np.array([0, 50, 500, 5_000]), learn_tail(spend))
    assert fifty - zero < (five_thousand - five_hundred) / 4


def test_a_handful_of_rich_customers_is_no_segment():
    frame = customers().assign(
        spend=lambda f: f.spend.mask(f.index < 3, 5e7), balance=lambda f: f.balance.mask(f.index < 3, 9e8)
    )
    assert min(found["size"] for found in segment(frame, QUICK).summary["segments"]) > 50


def test_nor_is_a_handful_who_alone_have_something():
    frame = customers().assign(claims=[0] * 235 + [5, 9, 1e6, 3, 2])
    assert min(found["size"] for found in segment(frame, QUICK).summary["segments"]) > 50


def test_one_fact_in_many_columns_counts_once():
    random = np.random.default_rng(0)
    online = random.random(600) < 0.7
    extras = {
        f"extra {n}": np.where(online, random.choice(["Yes", "No"], 600), "No internet") for n in range(6)
    }
    frame = pd.DataFrame({"internet": np.where(online, random.choice(["DSL", "Fibre"], 600), "None"), **extras})

    def apart(columns):
        recipe = prepared(frame[columns])[2]
        points = recipe.points(recipe.parser.parse(frame))
        return np.linalg.norm(points[online].mean(axis=0) - points[~online].mean(axis=0))

    assert apart(list(frame)) == pytest.approx(apart(["internet"]), rel=0.01)
    assert apart(["internet"]) < 1


def test_rare_levels_are_pooled_and_unseen_ones_flagged():
    frame = customers(600).assign(city=["Oslo", "Rome"] * 297 + list("abcdef"))
    result = segment(frame, QUICK)
    assert result.model.recipe.sources.count("city") == 3
    assert "unseen_level" in result.model.predict(frame[:1].assign(city="Lima"))["flags"][0]
