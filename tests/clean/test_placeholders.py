"""Placeholders, and the as-of date that they and future dates must not move."""

from datetime import date

import numpy as np
import pandas as pd
import pytest
from support import QUICK, customers, prepared

from segmentry import segment

ROWS = 240
RANDOM = np.random.default_rng(0)
TODAY = pd.Timestamp("2024-12-31")
SPIKE = np.arange(ROWS) % 13 == 0


def whole(low, high):
    return pd.Series(np.resize(RANDOM.permutation(np.arange(low, high + 1)), ROWS))


def days_ago(low, high):
    return pd.Series(TODAY - pd.to_timedelta(RANDOM.permutation(np.linspace(low, high, ROWS).round()), "D"))


@pytest.mark.parametrize(
    ("name", "values", "code"),
    [
        ("q", whole(1, 5), 99),
        ("q", whole(1, 5), 9),
        ("q", whole(1, 5), -1),
        ("age", whole(18, 80), -999),
        ("age", whole(18, 80), 999),
        ("income", pd.Series(RANDOM.lognormal(8, 1, ROWS)), -99),
        ("birth_year", whole(1940, 2004), 1900),
        *(("seen", days_ago(0, 700), day) for day in ("9999-12-31", "1900-01-01", "1753-01-01", "1970-01-01")),
    ],
)
def test_a_placeholder_is_a_counted_blank(name, values, code):
    if isinstance(code, str):
        values, code = values.astype("datetime64[us]"), pd.Timestamp(code)
    _, cleaning, _, space = prepared(customers().assign(**{name: values.mask(SPIKE, code)}))
    np.testing.assert_array_equal(
        space.points, prepared(customers().assign(**{name: values.mask(SPIKE)}))[3].points
    )
    assert next(entry for entry in cleaning.repair_log if entry.repair == "Placeholders").columns == {
        name: SPIKE.sum()
    }
    stored = type(cleaning.parser).model_validate_json(cleaning.parser.model_dump_json())
    assert stored.placeholders == cleaning.parser.placeholders


@pytest.mark.parametrize(
    "values",
    [
        whole(500, 600).mask(SPIKE, 0),
        whole(18, 110).clip(upper=99),
        whole(18, 70).mask(SPIKE, 99),
        whole(-1, 5),
        whole(1, 200).mask(SPIKE, -1),
        whole(0, 9),
        pd.Series(np.resize([9, 19, 29, 99], ROWS)),
        pd.Series(np.resize([10, 20, 40, 99], ROWS)),
        pd.Series(np.resize([0, 9.99, 14.99, 99.99], ROWS)),
        days_ago(7_000, 30_000).mask(SPIKE, pd.Timestamp("1970-01-01")),
    ],
)
def test_zeros_caps_and_prices_are_values(values):
    assert prepared(customers().assign(x=values))[1].parser.placeholders == {}


def test_no_ordinary_distribution_has_a_placeholder():
    random = np.random.default_rng(1)
    draws = [random.poisson, random.exponential, lambda m, n: random.lognormal(np.log(m), 1, n)]
    for rows in (30, 300, 3_000):
        columns = [draw(mean, rows).round() for draw in draws for mean in (0.5, 1, 2, 5, 20, 60, 300)]
        assert prepared(pd.DataFrame(np.transpose(columns)).add_prefix("x"))[1].parser.placeholders == {}


def test_several_codes_and_a_slip_beyond_them():
    values = whole(0, 10).mask(SPIKE, 99).mask(np.roll(SPIKE, 1), 98).mask(np.arange(ROWS) == 5, 450)
    assert prepared(customers().assign(q=values))[1].parser.placeholders == {"q": [98, 99]}


def test_placeholders_are_remembered_and_new_ones_are_learned():
    frame = customers().assign(q=whole(1, 5), age=whole(18, 80))
    first = segment(frame.assign(q=frame.q.mask(SPIKE, 99)), QUICK)
    alone = first.model.predict(frame[:1].assign(q=99))
    assert alone.equals(first.model.predict(frame[:1].assign(q=np.nan)))
    drop = frame.assign(q=frame.q.mask(SPIKE), age=frame.age.mask(frame.index < 3, -999))
    later = segment(drop, QUICK, previous=first.model)
    assert later.summary["tracking"]["decision"] == "keep"
    assert later.model.recipe.parser.placeholders == {"q": [99], "age": [-999]}


@pytest.mark.parametrize(
    ("past", "future"),
    [("last_order", "renewal"), ("last_order", "x"), ("x", "Vertragsende"), ("最終購入日", "x"), ("y", "x")],
)
def test_future_dates_do_not_move_the_as_of_date(past, future):
    frame = customers().drop(columns="joined").assign(**{past: days_ago(0, 400), future: days_ago(-365, -1)})
    first = segment(frame, QUICK)
    parser = first.model.recipe.parser
    assert (parser.as_of, parser.past) == (date(2024, 12, 31), [past])
    renewed = frame.assign(**{future: frame[future].mask(frame.index < 7, pd.Timestamp("2026-03-31"))})
    assert segment(renewed, QUICK, previous=first.model).summary["tracking"]["decision"] == "keep"


def test_old_dates_do_not_make_recent_ones_future():
    frame = customers().assign(dob=days_ago(7_000, 30_000), x=days_ago(0, 300))
    parser = prepared(frame)[2].parser
    assert (parser.as_of, parser.past) == (date(2024, 12, 31), ["joined", "dob", "x"])


@pytest.mark.parametrize("code", [-999, np.nan])
def test_filled_blanks_form_no_segment(code):
    random, kind = np.random.default_rng(0), np.arange(600) % 3
    centres = np.array([[1_500, 30, 25], [5_000, 8, 60], [12_000, 18, 42]])[kind]
    noise = random.normal(size=(600, 3)) * np.column_stack([centres[:, 0] / 9, np.full((600, 2), [1.5, 3])])
    frame = pd.DataFrame((centres + noise).round(), columns=["spend", "visits", "age"])
    result = segment(frame.assign(age=frame.age.mask(random.random(600) < 0.09, code)), QUICK)
    assert pd.crosstab(result.assignments["segment"], kind).max().tolist() == [200] * 3


def test_a_code_that_is_the_stated_end_of_the_valid_range_is_real():
    frame = customers(ROWS).assign(fee=whole(10, 60).mask(SPIKE, 999))
    stated = {**QUICK, "columns": {"valid": {"Fee": {"max": 999}}}}
    assert segment(frame, QUICK).model.recipe.parser.placeholders == {"fee": [999]}
    assert not segment(frame, stated).model.recipe.parser.placeholders
