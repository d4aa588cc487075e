"""The weight of categories against numbers."""

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score
from support import prepared

from segmentry.config.load import load_study


def battery(sureness, rows=600):
    """Eleven yes/no answers from three kinds of people, and an age that has nothing to do with them."""
    random, kind = np.random.default_rng(0), np.arange(rows) % 3
    yes = random.random((rows, 11)) < np.where(np.arange(11) % 3 == kind[:, None], sureness, 1 - sureness)
    frame = pd.DataFrame(np.where(yes, "Yes", "No")).add_prefix("likes_")
    return frame.assign(age=random.integers(18, 70, rows), plan=random.choice(["a", "b"], rows)), kind


def test_a_battery_is_not_outweighed_by_an_age():
    frame, kind = battery(0.85)

    def found(settings):
        recipe = prepared(frame, settings)[2]
        points = recipe.points(recipe.parser.parse(frame))
        return adjusted_rand_score(kind, KMeans(3, n_init=5, random_state=0).fit_predict(points))

    assert found({}) > 0.8 > 0.4 > found({"scale": {"category_weight": 0.5}})


def test_only_categories_that_go_together_count_for_more():
    categories = prepared(battery(0.85)[0])[2].categories
    assert categories["likes_0"].codes.max() == pytest.approx(2 * 11 / 12)
    assert categories["plan"].codes.max() == pytest.approx(0.5)
    unrelated = battery(0.5)[0]
    assert np.array_equal(
        prepared(unrelated)[3].axes, prepared(unrelated, {"scale": {"category_weight": 0.5}})[3].axes
    )


def test_the_new_default_alone_is_no_change_of_settings():
    released = load_study({"scale": {"category_weight": 0.5}})
    assert load_study({}).changed_since(released.shaping()) == []
    assert released.changed_since(released.shaping()) == []
    assert released.changed_since(load_study({}).shaping()) == ["scale"]
