import numpy as np
import pandas as pd
import pytest
from support import customers, prepared

from segmentry import SegmentryError

ROWS = 240
RANDOM = np.random.default_rng(0)


def pick(*levels):
    return RANDOM.choice(levels, ROWS)


@pytest.mark.parametrize(
    ("name", "values", "role", "kind"),
    [
        ("ref", [f"K-{n}" for n in range(ROWS)], "id", "text"),
        ("Unnamed: 0", range(ROWS), "id", "number"),
        ("zeile", RANDOM.permutation(ROWS) + 1, "id", "number"),
        ("CLIENTNUM", np.r_[RANDOM.integers(7e8, 8e8, ROWS - 2), 7e8, 7e8], "id", "number"),
        ("会員", RANDOM.choice(600, ROWS, replace=False) + 5_000, "id", "number"),
        ("income", RANDOM.choice(90_000, ROWS, replace=False), "feature", "number"),
        ("miles", RANDOM.lognormal(14, 1, ROWS).round(), "feature", "number"),
        ("NumStorePurchases", RANDOM.poisson(4, ROWS), "feature", "number"),
        ("Phones (per 1000)", RANDOM.integers(900, size=ROWS), "feature", "number"),
        ("constant", 3, "ignored", "number"),
        ("comment", [f"she said that it was {n} times too slow" for n in range(ROWS)], "ignored", "text"),
        ("phone", [f"+44 20 7946 {n:04}" for n in range(ROWS)], "ignored", "text"),
        ("ZIP Code", RANDOM.integers(90_000, 90_040, ROWS), "ignored", "text"),
        ("Surname", pick("Ito", "Lee", "Okafor", "Weber"), "ignored", "text"),
        ("Genre", pick("Male", "Female"), "describe", "category"),
        ("Marital_Status", pick("Single", "Together", "Widow"), "describe", "category"),
        ("religion", pick("a", "b", "c"), "describe", "category"),
        ("Churn", pick("Yes", "No"), "describe", "category"),
        ("response_time", RANDOM.random(ROWS), "feature", "number"),
        ("Region", pick(1, 2, 3), "feature", "category"),
        ("has_card", pick(0, 1), "feature", "category"),
        ("dependants", pick("0", "1", "2", "3+"), "feature", "number"),
        ("spend in cents", customers()["spend"] * 100, "describe", "number"),
    ],
)
def test_guesses(name, values, role, kind):
    column = prepared(customers().drop(columns="customer_id").assign(**{name: values}))[1].columns[name]
    assert (column.role, column.type) == (role, kind)
    assert column.why.endswith(".")


def test_a_named_key_beats_a_row_number():
    columns = prepared(customers().assign(RowNumber=range(1, ROWS + 1)))[1].columns
    assert (columns["customer_id"].role, columns["RowNumber"].role) == ("id", "ignored")


def test_settings_override_guesses():
    settings = {"features": ["SEX", "spend"], "ignore": ["city"], "types": {"visits": "category"}}
    columns = prepared(customers().assign(sex=pick("f", "m")), {"columns": settings})[1].columns
    assert [column.role for column in columns.values()] == [
        *("id", "feature", "describe", "describe", "ignored", "describe", "feature")
    ]
    assert columns["visits"].type == "category"


@pytest.mark.parametrize(
    ("frame", "settings", "message"),
    [
        (customers(), {"columns": {"features": ["spned"]}}, "no column 'spned'. Did you mean 'spend'"),
        (customers(), {"columns": {"describe": ["city"], "ignore": ["city"]}}, "in both"),
        (customers()[["customer_id"]], None, "No usable column"),
        (customers(2), None, "Too few rows"),
        (customers(1_500), {"columns": {"features": ["customer_id"]}}, "limit for a category"),
        (pd.DataFrame({"x": list("abcdef")}), {"columns": {"types": {"x": "number"}}}, "should hold numbers"),
    ],
)
def test_mistakes(frame, settings, message):
    with pytest.raises(SegmentryError, match=message):
        prepared(frame, settings)


def roles(frame, settings=None):
    return {name: column.role for name, column in prepared(frame, settings)[1].columns.items()}


WEIGHTS = RANDOM.lognormal(0, 0.4, ROWS)


@pytest.mark.parametrize(
    ("name", "values", "role"),
    [
        ("Cluster", pick(0, 1, 2), "describe"),
        ("Cluster_Name", pick("Rare visitors", "Bargain hunters", "Best"), "describe"),
        ("RFM_Segment", pick("Gold", "Silver", "Bronze"), "describe"),
        ("segments_flown", RANDOM.poisson(5, ROWS), "feature"),
        ("weight", WEIGHTS / WEIGHTS.mean(), "describe"),
        ("ponderador", WEIGHTS * 800, "describe"),
        ("weight", WEIGHTS * 70, "feature"),
        ("parcel_weight", WEIGHTS / WEIGHTS.mean(), "feature"),
        ("Estado Civil", pick("a", "b", "c"), "describe"),
        ("v1", pick("Pria", "Wanita"), "describe"),
        ("CIVILITE", pick(1, 2, 3), "describe"),
        ("Cancelado", pick("Sim", "Não"), "describe"),
        ("orders_cancelled", RANDOM.poisson(1, ROWS), "feature"),
        ("DATE_NAISS_M", RANDOM.integers(1, 13, ROWS), "describe"),
        ("DATE_NAISS_J", RANDOM.integers(1, 29, ROWS), "describe"),
        ("CODE_BOUTIQUE", RANDOM.choice(10**4, ROWS, replace=False), "id"),
        ("customer_id", [f"1000.{row}" for row in range(ROWS)], "id"),
        ("Status", pick("open", "shut"), "feature"),
        ("Start date", customers(seed=1)["joined"], "feature"),
    ],
)
def test_roles_in_any_language(name, values, role):
    assert roles(customers().drop(columns="customer_id").assign(**{name: values}))[name] == role


def test_a_survey_tools_records_are_left_out():
    records = {
        "StartDate": customers()["joined"],
        "Progress": pick(80, 90, 100),
        "Duration (in seconds)": RANDOM.integers(60, 900, ROWS),
        "LocationLatitude": RANDOM.random(ROWS),
        "DistributionChannel": pick("email", "anonymous"),
    }
    frame = pd.DataFrame(records | {"ResponseId": [f"R_{row}" for row in range(ROWS)], "Q1": pick(1, 2, 3, 4)})
    assert roles(frame) == dict.fromkeys(records, "ignored") | {"ResponseId": "id", "Q1": "feature"}


@pytest.mark.parametrize("days", [1, 30])
def test_a_date_and_the_time_since_it_count_once(days):
    frame = customers()
    found = roles(frame.assign(tenure=(pd.Timestamp("2025-01-01") - frame["joined"]).dt.days // days))
    assert (found["joined"], found["tenure"]) == ("describe", "feature")


def test_numbers_are_never_ignored_in_silence():
    frame = customers().assign(zip=RANDOM.integers(90_000, 90_040, ROWS), constant=3, line=range(ROWS))
    [warning] = prepared(frame)[1].warnings
    assert warning.startswith("'zip' holds numbers")
    assert prepared(frame, {"columns": {"ignore": ["zip"]}})[1].warnings == []


def test_nothing_depends_on_the_order_of_rows_or_columns():
    frame = customers().assign(
        q=pick("Agree", "agree", "Disagree", "Neutral"),
        used=pick("a;b", "b", "a", "b;a", None),
        box=pick("x", None),
    )
    first, second = prepared(frame), prepared(frame.iloc[::-1, ::-1])
    assert (first[1].columns, first[1].labels) == (second[1].columns, second[1].labels)
    np.testing.assert_array_equal(first[3].points, second[3].points)
