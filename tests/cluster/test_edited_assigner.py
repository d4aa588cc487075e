"""Pieces lead to segments, in Python as in SQL."""

import duckdb
import numpy as np
from support import QUICK, customers

from segmentry import segment
from segmentry.cluster.assigner import CentreAssigner, EditedAssigner, Fork
from segmentry.cluster.distances import Distance
from segmentry.export.sql import model_sql
from segmentry.model.model import Model


def on_a_line(*places):
    return CentreAssigner(distance=Distance(), centres=np.array(places, float)[:, None])


def test_the_runner_up_lies_over_the_nearest_border_with_another_segment():
    # The pieces at 0 and 10 are merged. That at 20 is split at 20, and its upper part merged with that at 30.
    edited = EditedAssigner(
        k=3,
        fitted=Fork(assigner=on_a_line(0, 10, 20, 30), leads=[0, 0, 3, 2]),
        splits=[Fork(assigner=on_a_line(18, 22), leads=[1, 2])],
    )
    found = edited.assign(np.array([4, 6, 15.1, 19.9, 24.9, 25.1])[:, None])
    assert found.label.tolist() == [0, 0, 1, 1, 2, 2]
    assert found.runner_up.tolist() == [1, 1, 0, 2, 1, 0]
    assert found.margin[:2].tolist() == [1 - 4 / 16, 1 - 4 / 14]


def test_the_stored_model_and_its_sql_agree():
    table = customers()
    model = segment(table, QUICK | {"fit": {"method": "kmeans", "k": 3}}).model
    points = model.recipe.points(model.recipe.parser.parse(table))
    rows = points[model.assigner.assign(points).label == 2]
    parts = CentreAssigner(distance=Distance(), centres=rows[:2], offsets=np.array([0, 0.1]))
    fitted, split = Fork(assigner=model.assigner, leads=[0, 0, 3]), Fork(assigner=parts, leads=[1, 2])
    stored = model.replace(assigner=EditedAssigner(k=3, fitted=fitted, splits=[split])).model_dump_json()
    model = Model.model_validate_json(stored)
    found = duckdb.from_df(table).query("customers", model_sql(model)).df()["segment"]
    assert (found == model.predict(table)["segment"]).all()
    assert found.nunique() == 3
