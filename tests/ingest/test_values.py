"""A column's type, unit and century follow the bulk of its cells."""

import numpy as np
import pandas as pd
import pytest

from segmentry import SegmentryError
from segmentry.config.table import ReadSettings
from segmentry.ingest.table import type_frame

AMOUNTS = [n * 379 % 2_000 + 5 for n in range(40)]


def typed(cells, name="x", **others):
    table, reading = type_frame(pd.DataFrame({name: cells, **others}), ReadSettings(), {})
    return table[name].tolist(), reading


@pytest.mark.parametrize(
    ("form", "unit"),
    [
        ("KES {}", "KES"),
        ("KES{}", "KES"),
        ("{} XOF", "XOF"),
        ("Rp {}", "Rp"),
        ("Rp {},-", "Rp"),
        ("R{}.00", "R"),
        ("Q {}", "Q"),
        ("S/ {}", "S/"),
        ("₦{}", "₦"),
        ("{} kg", "kg"),
        ("{}kg", "kg"),
        ("{} points", "points"),
        ("{} km/h", "km/h"),
        ("{}°C", "°C"),
        ("{} m²", "m2"),
        ("{} руб.", "руб."),
        ("{}%", "%"),
        ("${} USD", "$"),
    ],
)
def test_numbers_with_one_unit(form, unit):
    values, reading = typed(list(map(form.format, AMOUNTS)))
    assert (values, reading.notations["x"].unit) == (AMOUNTS, unit)


@pytest.mark.parametrize(
    "cells",
    [
        *(
            [form.format(n) for n in range(1, 41)]
            for form in ["C{}", "CU1{:04}", "INV-{:03}", "No. {}", "Store {}", "KES{:04}"]
        ),
        *(
            list(map(form.format, AMOUNTS))
            for form in ["C{}", "{} High St", "{} Broadway", "INV {}", "SKU {:05}", "{:05}"]
        ),
        ["18-24", "25-34", "35-44"] * 9,
        ["1", "2", "3+"] * 9,
        ["1st", "2nd", "3rd", "4th", "5th", "6th"] * 9,
        ["1 month", "1 year", "2 years"] * 9,
        ["1 Poor", "2 Fair", "3 Good"] * 9,
        ["Q1", "Q2", "Q3", "Q4"] * 9,
        ["3G", "4G", "5G"] * 9,
        ["10K", "14K", "18K", "22K", "24K"] * 9,
        [f"{n}{'ABCHKM'[n % 6]}" for n in range(40)],
        [f"E{10 + n % 5}.{10 + n}" for n in range(40)],
        [f"RM{100 + n}" for n in range(40)],
        [f"{n}{'ABC'[n % 3]}" for n in range(40)],
        [f"{n % 9}{n:04}" for n in range(40)],
    ],
    ids=lambda cells: cells[1],
)
def test_keys_and_bands_stay_text(cells):
    assert typed(cells)[0] == cells


@pytest.mark.parametrize("odd", ["0450", "450 ", "+450", "$450"])
def test_one_odd_cell_does_not_retype_a_column(odd):
    assert typed([*map(str, AMOUNTS), odd])[0] == [*AMOUNTS, 450]


@pytest.mark.parametrize("every", [2, 40])
@pytest.mark.parametrize(
    ("usual", "other"),
    [("{} USD", "{} JPY"), ("KES {}", "UGX {}"), ("{} kg", "{} lbs"), ("${}", "{} EUR")],
)
def test_two_units_stop_the_run(usual, other, every):
    with pytest.raises(SegmentryError, match="Column 'x' mixes"):
        typed([(usual if n % every else other).format(amount) for n, amount in enumerate(AMOUNTS)])


def test_two_spellings_are_one_unit():
    assert typed(["€5", "6 EUR", "EUR 7"])[0] == [5, 6, 7]
    assert typed(["1 year", "2 years", "10 Years", "3 years"])[0] == [1, 2, 10, 3]


def test_a_currency_and_a_dash_is_zero():
    values, reading = typed([" $-   ", "$ 4.50", "$ -", "$(2.00)", "-"])
    np.testing.assert_array_equal(values, [0, 4.5, 0, -2, np.nan])
    assert reading.junk == {"x": 1}


def test_a_minus_after_a_currency():
    assert typed(["KES -5", "KES 40", "-KES 7", "KES 9"])[0] == [-5, 40, -7, 9]


def test_a_key_comes_back_as_written():
    assert typed(["10.1", "10.10", "10.2"], "customer_id")[0] == ["10.1", "10.10", "10.2"]


@pytest.mark.parametrize(
    ("cells", "values", "unit"),
    [
        (["00:16:29", "26:00:01", "-0:00:01.5"], [989, 93_601, -1.5], "seconds"),
        (["1:05", "0:30"], [3_900, 1_800], "seconds"),
        (["1:05", "1:00:00"], [65, 3_600], "seconds"),
        (["1:05", "45:10"], [65, 2_710], "seconds"),
        (["PT16M29S", "1h 5m", "0 days 00:00:07"], [989, 3_900, 7], "seconds"),
        (["3 days 12:00:00", "1 day, 6:00:00", "-1 days +12:00:00"], [3.5, 1.25, -0.5], "days"),
    ],
)
def test_durations(cells, values, unit):
    found, reading = typed(cells)
    assert found == values
    assert f"counted in {unit}" in reading.notes[0]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("last_order_date", [45_322, 45_323]),
        ("payment_date", ["45322", "2024-02-01"]),
        ("Datum", ["45322,0", "45323,0"]),
        ("joined", [20_240_131, 20_240_201]),
        ("paid_on", [45_322, 45_323]),
        ("ordered_at", [1_706_659_200, 1_706_745_600]),
        ("timestamp", ["1706659200000", "1706745600000"]),
    ],
)
def test_day_numbers(name, cells):
    assert typed(cells, name)[0] == [pd.Timestamp("2024-01-31"), pd.Timestamp("2024-02-01")]


@pytest.mark.parametrize(
    "name", ["spend", "spend_to_date", "steps_per_day", "points_since_signup", "created_by", "sales_AT"]
)
@pytest.mark.parametrize("cells", [[45_322, 45_323], [1_706_659_200, 1_706_745_600]])
def test_amounts_are_no_day_numbers(name, cells):
    assert typed(cells, name)[0] == cells


def test_hours_and_stray_numbers_are_no_unix_times():
    assert typed([2_024_013_109, 2_024_020_110], "date")[0] == [2_024_013_109, 2_024_020_110]
    assert pd.isna(typed(["2024-01-31", "2024-02-01", "1706659200"], "date")[0][-1])


@pytest.mark.parametrize("stray", [["1.5"], ["1.5", "NA"]])
def test_a_stray_fraction_leaves_codes_as_written(stray):
    codes = [f"{amount:05}" for amount in AMOUNTS] + stray
    assert typed(codes)[0] == codes


@pytest.mark.parametrize("form", ["{2}-{1}-{0}", "{0}/{1}/{2}", "{2}{1}{0}", "{2}-{1}-{0} 00:00:00.000"])
def test_stand_ins_for_no_date_come_through(form):
    days = [("31", "12", "9999"), ("01", "01", "1753"), ("01", "01", "1900"), *[("25", "03", "2024")] * 3]
    values, _ = typed([form.format(*day) for day in days], "date")
    assert [value.year for value in values] == [9999, 1753, 1900, 2024, 2024, 2024]


@pytest.mark.parametrize(
    ("name", "years"),
    [
        ("dob", range(1930, 2006)),
        ("dob", range(1921, 2008)),
        ("dob", range(1928, 1939)),
        ("dob", range(2012, 2024)),
        ("dob", [1935, 1950, 1999, 2002]),
        ("x", range(1930, 2006)),
        ("joined", range(1995, 2025)),
        ("joined", [1950, 1999, 2020]),
        ("maturity", range(2025, 2050)),
    ],
)
def test_two_digit_years(name, years):
    values, _ = typed([f"25/03/{year % 100:02}" for year in years], name)
    assert [value.year for value in values] == list(years)


def test_nobody_is_born_after_the_other_dates():
    values, _ = typed(["25/03/20", "25/03/80"], "dob", last_order=["2011-05-01", "2012-01-09"])
    assert [value.year for value in values] == [1920, 1980]


@pytest.mark.parametrize(
    "cells",
    [
        ["6", "2,6", "3", "3,6", "3,5", "1,2", "1"],
        [*"1234" * 9, "1,2,4", "2,3"],
        [*"1234" * 9, "1, 2", "2, 3"],
    ],
)
def test_lists_of_options_stay_text(cells):
    assert typed(cells)[0] == cells


@pytest.mark.parametrize(
    "cells",
    [
        ["1", "1,5", "2", "2,5", "3,5", "4", "4,5", "5"],
        ["1", "1,3", "1,7", "2", "2,3", "2,7", "3"],
        ["7", "2,6", "6,2", "4,4", "9"],
        ["1,2", "1,4", "1,7", "1,9", "2"],
    ],
)
def test_decimal_commas_are_no_options(cells):
    assert typed(cells)[0] == [float(cell.replace(",", ".")) for cell in cells]


def test_few_pairs_are_settled_by_the_other_columns_or_stop():
    cells = ["2,6", "6", "1", "1,3"]
    assert typed(cells, spend=["1.5"] * 4)[0] == cells
    assert typed(cells, spend=["10,25"] * 4)[0] == [2.6, 6, 1, 1.3]
    with pytest.raises(SegmentryError, match=r"lists of options.*read.decimal"):
        typed(cells)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["$250K", "$1.1M", "$950", "($2.5k)", "$3bn"], [250e3, 1.1e6, 950, -2_500, 3e9]),
        (["250 k€", "1,2 M€", "3 Mio. €"], [250e3, 1.2e6, 3e6]),
        ([*map(str, AMOUNTS), "1.1k", "2M"], [*AMOUNTS, 1_100, 2e6]),
        ([*(f"{n}.5M" for n in range(20)), "2B"], [*((n + 0.5) * 1e6 for n in range(20)), 2e9]),
        ([f"{n}m" for n in AMOUNTS], AMOUNTS),
    ],
)
def test_thousands_and_millions_written_short(cells, values):
    assert typed(cells)[0] == values


@pytest.mark.parametrize(
    "cell",
    [
        "13-dic-2024",
        "13 de diciembre de 2024",
        "13. Dezember 2024",
        "13 déc. 2024",
        "13 grudnia 2024",
        "Friday, December 13, 2024",
        "2024/12/13 12:00:00 AM GMT+1",
        "2024-12-13 00:00 PST",
    ],
)
def test_dates_in_words_and_with_zones(cell):
    assert typed([cell] * 5)[0] == [pd.Timestamp("2024-12-13")] * 5


def test_a_word_is_no_month():
    assert typed(["12 Elm 14", "3 Rue 2020"])[0] == ["12 Elm 14", "3 Rue 2020"]


def test_a_third_of_never_leaves_a_column_of_dates():
    _, reading = typed(["2024-01-31", "2024-02-15", "Never"] * 9)
    assert (reading.kinds, reading.junk) == ({"x": "date"}, {"x": 9})


def test_nan_nat_and_null_are_names_among_names(read):
    words = ["Nan", "Nat", "Null", "NaN", "NULL", "null"]
    table, _ = read(["first_name,plan", *(f"{word},{word}" for word in words), *["Ann,basic"] * 9])
    assert table["first_name"].dropna().unique().tolist() == ["Nan", "Nat", "Null", "Ann"]
    assert table["plan"].dropna().unique().tolist() == ["basic"]
