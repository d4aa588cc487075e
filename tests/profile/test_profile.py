import numpy as np
import pandas as pd
import pytest
from support import QUICK, customers

from segmentry import SegmentryError, read_table, segment

FRAME = customers(600)


@pytest.fixture(scope="module")
def result():
    return segment(FRAME, QUICK)


def test_profiles_are_plain_means_in_the_datas_units(result):
    groups, profile = FRAME.groupby(result.assignments["segment"]), result.profile.set_index("segment")
    np.testing.assert_allclose(
        profile[["spend", "visits", "balance"]], groups[["spend", "visits", "balance"]].mean()
    )
    np.testing.assert_allclose(profile["city=NA"], groups["city"].agg(lambda cities: (cities == "NA").mean()))
    assert profile["size"].tolist() == groups.size().tolist()


def test_names_are_distinct_and_true(result):
    names = {found["id"]: found["name"].lower() for found in result.summary["segments"]}
    assert len(set(names.values())) == 3
    for number, name in names.items():
        for direction, column in (part.split() for part in name.split(", ")):
            mean = FRAME[column][result.assignments["segment"] == number].mean()
            assert (mean > FRAME[column].mean()) == (direction in ("high", "many"))


def test_personas_match_by_profile_or_number_and_are_never_forced():
    personas = [
        {"name": "Rich", "high": ["spend", "balance"], "action": "Call them."},
        {"name": "Unicorns", "high": ["spend"], "low": ["balance"]},
    ]
    result = segment(FRAME, {"profile": {"personas": personas}, **QUICK})
    assert (result.assignments["name"] == "Rich").tolist() == (np.arange(600) % 3 == 2).tolist()
    assert result.summary["warnings"] == ["The persona 'Unicorns' fits no segment, so it names none."]
    by_number = segment(FRAME, {"profile": {"personas": [{"name": "Second", "segment": 2}]}, **QUICK})
    assert by_number.summary["segments"][1]["name"] == "Second"


def test_a_single_deciding_column_is_reported(result):
    noise = np.random.default_rng(0).normal(size=(600, 2))
    frame = pd.DataFrame({"a": noise[:, 0], "b": noise[:, 1], "c": FRAME.balance})
    warnings = segment(frame, {"columns": {"weights": {"c": 4}}, **QUICK}).summary["warnings"]
    assert any("single column" in warning and "c alone" in warning for warning in warnings)
    assert not result.summary["warnings"]


def test_flags_and_margins(result):
    rows = FRAME[:4].assign(spend=[np.nan, 1e9, "$7,000.00", 120], visits=[90, 15, 45, 90])
    scored = result.model.predict(rows)
    assert scored["flags"].tolist()[:3] == [
        "filled" + ";far" * ("far" in scored["flags"][0]),
        "out_of_bounds;far",
        "",
    ]
    assert (result.assignments["runner_up"] != result.assignments["segment"]).all()
    assert result.assignments["margin"].between(0, 1).all()
    assert result.assignments["flags"].str.contains("far").mean() < 0.02


def test_the_frame_is_left_as_it_was_and_its_index_is_kept():
    frame = FRAME.rename(columns={"customer_id": "name"}).set_axis(np.arange(600)[::-1] // 2)
    copy = frame.copy()
    assignments = segment(frame, QUICK).assignments
    pd.testing.assert_frame_equal(frame, copy)
    pd.testing.assert_series_equal(assignments["name (id)"], frame["name"], check_names=False)


def test_a_surveys_questions_label_its_columns_unless_the_settings_do(tmp_path):
    answers = FRAME[["spend", "visits"]].to_csv(index=False, header=False)
    questions = 'Q1,Q2\nYearly outlay,Trips made\n"{""ImportId"":""QID1""}","{""ImportId"":""QID2""}"\n'
    (tmp_path / "survey.csv").write_text(questions + answers)
    summary = segment(
        read_table(tmp_path / "survey.csv"), {"profile": {"labels": {"Q2": "calls"}}, **QUICK}
    ).summary
    traits = " ".join(trait for found in summary["segments"] for trait in found["traits"])
    assert "Yearly outlay" in traits and "calls" in traits and "Trips" not in traits


def test_a_model_that_holds_its_rows_finds_few_new_ones_far():
    model = segment(FRAME, {"fit": {"method": "average", "k": 3}, **QUICK}).model
    assert model.predict(customers(600, seed=1), as_of="2023-02-12")["flags"].str.contains("far").mean() < 0.05


def test_an_amount_that_is_no_number_is_not_called_missing():
    with pytest.raises(SegmentryError, match="'city' is not read as a number"):
        segment(customers(60), {**QUICK, "profile": {"amounts": ["city"]}})
