"""SPSS, Stata and SAS files."""

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from support import QUICK, customers

from segmentry import SegmentryError, read_table, segment
from segmentry.cli.score import score_file
from segmentry.config.table import ReadSettings
from segmentry.ingest import source
from segmentry.ingest.reading import attached

CARDS = {1: "Tin", 2: "Copper", 3: "Amber", 8: "Don't know", 9: "Not asked"}
LABELS = {
    "card": CARDS,
    "region": {1: "North", 2: "South", 8: "Don't know"},
    "rating": {1: "Poor", 5: "Superb", 99: "Refused"},
    "children": {0: "None"},
    "sex": {"f": "Female", "m": "Male"},
}


@pytest.fixture
def survey(tmp_path):
    frame = customers(120)[["spend", "visits"]].assign(
        respondent_id=np.arange(120) + 12345678901.0,
        card=[1, 2, 3, 1, 8, 9] * 20,
        region=[1, 2, 8] * 40,
        rating=[1, 2, 3, 4, 5, 99] * 20,
        children=[0] * 118 + [1, 2],
        income=[100, 250.125, -1, -8] * 30,
        sex=["f", "m", "x"] * 40,
    )
    pyreadstat.write_sav(
        frame,
        tmp_path / "t.sav",
        column_labels={"card": "Which card do you hold?"},
        variable_value_labels=LABELS,
        missing_ranges={"card": [9], "income": [{"lo": -9, "hi": -1}], "sex": ["x"]},
        variable_measure={"card": "ordinal", "rating": "ordinal", "region": "nominal"},
        row_compress=True,
    )
    return tmp_path / "t.sav"


def cells(column, rows):
    return [None if pd.isna(cell) else cell for cell in column[:rows]]


def test_spss_labels_scales_and_missing_values(survey, monkeypatch):
    table = read_table(survey)
    assert cells(table.card, 6) == ["Tin", "Copper", "Amber", "Tin", None, None]
    assert cells(table.region, 3) == ["North", "South", "Don't know"]
    assert cells(table.rating, 6) == [1, 2, 3, 4, 5, None]
    assert cells(table.income, 4) == [100, 250.125, None, None]
    assert cells(table.sex, 3) == ["Female", "Male", None]
    assert table.children.sum() == 3
    assert attached(table).scales == {"card": ["Tin", "Copper", "Amber"]}
    assert attached(table).labels == {"card": "Which card do you hold?"}
    for rows in (7, 15):  # the second ends a read at the file's last row
        monkeypatch.setattr(source, "BATCH_ROWS", rows)
        pd.testing.assert_frame_equal(read_table(survey), table)


def test_a_row_alone_is_decoded_as_it_was_in_the_fit(survey, tmp_path):
    features = ["spend", "card", "region", "rating"]
    result = segment(read_table(survey), {**QUICK, "columns": {"features": features}})
    # By itself, this row's rating would pass for a labelled one.
    pyreadstat.write_sav(pyreadstat.read_sav(survey)[0][:1], tmp_path / "one.sav", variable_value_labels=LABELS)
    score_file(result.model, tmp_path / "one.sav", tmp_path / "out.parquet", ReadSettings())
    expected = result.assignments[:1].assign(respondent_id="12345678901")
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "out.parquet"), expected)


def test_stata_labels_and_lettered_missing_values(tmp_path):
    frame = pd.DataFrame(
        {"card": [1, 2, "a", 3], "age": [30, "b", 41, 52], "day": pd.date_range("2024-02-27", periods=4).date}
    )
    pyreadstat.write_dta(
        frame,
        tmp_path / "t.dta",
        column_labels={"age": "Âge"},
        variable_value_labels={"card": {1: "Tin", 2: "Copper", 3: "Amber", "a": "Lost"}, "age": {"b": "Lost"}},
        missing_user_values={"card": ["a"], "age": ["b"]},
    )
    table = read_table(tmp_path / "t.dta")
    assert (cells(table.card, 4), cells(table.age, 4)) == (["Tin", "Copper", None, "Amber"], [30, None, 41, 52])
    assert (table.day[2], attached(table).labels) == (pd.Timestamp("2024-02-29"), {"age": "Âge"})


def test_files_of_another_writer_and_of_sas_read_as_their_frame(tmp_path, monkeypatch):
    monkeypatch.setattr(source, "BATCH_ROWS", 25)
    frame = customers(200)
    frame.to_stata(tmp_path / "t.dta", write_index=False, version=118)
    pyreadstat.write_xport(frame, tmp_path / "t.xpt", column_labels={"spend": "Yearly spend"})
    for name in ("t.dta", "t.xpt"):
        pd.testing.assert_frame_equal(read_table(tmp_path / name), frame, check_dtype=False)
    assert attached(read_table(tmp_path / "t.xpt")).labels == {"spend": "Yearly spend"}


@pytest.mark.parametrize("name", ["t.sav", "t.dta", "t.sas7bdat", "t.xpt", "t.feather", "t.zip"])
def test_another_kind_of_file_under_such_a_name_is_refused(name, tmp_path):
    customers().to_csv(tmp_path / name, compression=None)
    with pytest.raises(SegmentryError, match=f"{name}: The file is damaged"):
        read_table(tmp_path / name)


def test_a_file_that_was_cut_short_is_refused(survey):
    survey.write_bytes(survey.read_bytes()[:-900])
    with pytest.raises(SegmentryError, match="damaged"):
        read_table(survey)
