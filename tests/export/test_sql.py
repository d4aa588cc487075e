"""SQL and Python give every row the same segment, on DuckDB, PostgreSQL, SQLite and MariaDB."""

import os
import re
from datetime import date

import numpy as np
import pandas as pd
import pytest
import sqlglot
import yaml
from engines import each_engine, opened
from ledgers import shop
from support import QUICK, ROOT, customers, shared

from segmentry import SegmentryError, load_model, read_table, segment
from segmentry.export.sql import model_sql

STUDIES = yaml.safe_load((ROOT / "config.yaml").read_bytes())["studies"]
KMEANS = {"sweep": {"k_max": 3, "methods": []}}


def fitted(table, k=5, **settings):
    return segment(
        table, {**KMEANS, **settings, "fit": {"method": "kmeans", "k": k, **settings.get("fit", {})}}
    ).model


@pytest.fixture(scope="module")
def plain():
    return fitted(customers())


def assert_agree(model, table, exact=True, as_of=None, **types):
    expected, table = model.predict(table, as_of), table.assign(place=range(len(table)))
    counted = (exact | (expected["margin"] > 0)).to_numpy()
    for engine in each_engine():
        engine.put("customers", table, **types)
        found = engine.run(model, as_of=as_of).sort_values("place")
        assert list(found) == [*table, "segment", "segment_name"]
        for ours, theirs in [("segment", "segment"), ("segment_name", "name")]:
            assert list(found[ours][counted]) == list(expected[theirs][counted]), engine.dialect


@pytest.mark.parametrize("name", ["bank", "credit_card", "housing"])
def test_the_real_studies(name):
    table, fit = (
        read_table(shared(f"data/{STUDIES[name]['download']['file']}")),
        {"k": STUDIES[name]["fit"]["k"]},
    )
    assert_agree(segment(table, STUDIES[name] | QUICK | {"fit": fit}).model, table)


def test_the_real_tables():
    for path in shared("tables").iterdir():
        table = read_table(path)
        assert_agree(segment(table, QUICK).model, table)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {
            "scale": {"pca": 3},
            "columns": {"weights": {"visits": 2}, "valid": {"visits": {"min": 12, "max": 95}}},
        },
        {
            "fit": {"method": "ward"},
            "clean": {"outliers": {"method": "percentile", "threshold": 80}, "fill": "zero"},
        },
        *(
            {"fit": {"distance": name}}
            for name in ("manhattan", "chebyshev", "minkowski", "mahalanobis", "cosine")
        ),
        *(
            {"fit": {"distance": name}, "columns": {"features": ["city", "flag"]}}
            for name in ("hamming", "jaccard")
        ),
    ],
    ids=str,
)
def test_awkward_names_and_values_under_every_recipe(settings):
    def awkward(seed):
        frame = customers(seed=seed).rename(columns={"balance": 'a "b"; DROP TABLE x --', "spend": "100% 東"})
        frame.iloc[::7, 1] = np.nan
        return frame.assign(city=frame.city.replace({"NA": "O'Neil \\ Co"}), flag=np.arange(240) % 2)

    model = segment(awkward(0), {**QUICK, **settings, "fit": {"k": 5, **settings.get("fit", {})}}).model
    later = awkward(1)
    later.loc[:5, "city"] = ["OSLO", " oslo ", "Lima", None, "o'neil \\ co", "zürich"]
    later.loc[6:8, "100% 東"] = [1e12, -50, np.inf]
    assert_agree(
        model, later, exact=settings.get("fit", {}).get("distance") not in ("chebyshev", "hamming", "jaccard")
    )


@pytest.mark.parametrize("distance", ["euclidean", "manhattan"])
def test_scales_ticks_options_and_placeholders(distance):
    def survey(seed):
        random = np.random.default_rng(seed)

        def pick(*cells):
            return pd.Series(list(random.choice(np.array(cells, object), 240)))

        frame = customers(seed=seed)
        return frame[["spend"]].assign(
            joined=frame.joined.astype("datetime64[us]").mask(frame.index < 20, pd.Timestamp("1900-01-01")),
            rating=pick(1, 2, 3, 4, 5, 99),
            rank=pick(1, 2, 3),
            view=pick("Strongly disagree", "Disagree", "agree", "Agree", "Don't know", None),
            buys_tea=pick("Tea", None),
            vip=pick(1, np.nan),
            used=pick("1", "12", "1; 12", "Bob's tea;1", "12;Bob's tea", "Bob's tea", None),
        )

    settings = {"fit": {"k": 6, "distance": distance}, "scale": {"category_weight": 2}}
    model = segment(survey(0), QUICK | settings | {"columns": {"order": {"rank": [2, 3, 1]}}}).model
    parser = model.recipe.parser
    assert [len(found) for found in (parser.placeholders, parser.scales, parser.ticks, parser.separators)] == [
        2,
        2,
        2,
        1,
    ]
    later = survey(1)
    later.loc[:39, "view"] = ["STRONGLY AGREE", " neutral ", "what?", ""] * 10
    later.loc[:39, "used"] = ["2", "1;2", "BOB'S TEA ; 12", ""] * 10
    later.loc[:39, "buys_tea"] = ["no", "TEA", "Milk", ""] * 10
    assert_agree(model, later, exact=distance == "euclidean")


@pytest.mark.parametrize("method", ["tied", "lca"])
def test_methods_with_offsets(method):
    table = customers().assign(plan=list("abcab" * 48), paid=["yes", "no", "no"] * 80)
    columns = {"features": ["city", "plan", "paid"]} if method == "lca" else {}
    model = fitted(table[:200], 3, fit={"method": method}, columns=columns)
    assert model.method == method and model.assigner.offsets.any()
    assert_agree(model, table, exact=method == "tied")


def test_merges_splits_and_a_size_limit():
    table = customers()[lambda rows: (rows.index % 3 > 0) | (rows.index < 60)]
    model = fitted(table, 4, fit={"min_share": 0.15}, edit={"merge": [[3, 4]], "split": {1: 2}})
    assert model.assigner.splits and model.assigner.fitted.assigner.offsets.any()
    assert_agree(model, customers(seed=1))


@pytest.mark.parametrize("kind", ["date", "timestamp"])
def test_a_date_counts_whole_days(kind):
    days = pd.Series(pd.Timestamp("2023-12-20") + pd.to_timedelta(np.arange(240) % 80, "D"))
    table = pd.DataFrame({"last_visit": days, "visits": np.arange(240) % 7})
    model = fitted(table, 6, columns={"features": list(table), "weights": {"last_visit": 20}})
    later = table.assign(
        last_visit=days.mask(days.index < 3) + pd.Timedelta("23:59:58") * int(kind == "timestamp")
    )
    assert_agree(model, later, as_of=date(2024, 3, 12), **{"last_visit": "date"} if kind == "date" else {})
    with opened("sqlite") as engine:  # whose text may have a time zone, which the reader passes over
        engine.put("customers", table.assign(last_visit=days.dt.strftime("%Y-%m-%dT23:30:00-05:00")))
        assert list(engine.run(model)["segment"]) == list(model.predict(table)["segment"])


def test_levels_match_whatever_the_collation():
    levels = ["Cote", "Côte", "Zürich", "Москва", "New York", 'a\\b\'s "x"', "Straße", "🙂", "🙃", "50%"]
    table = pd.DataFrame({"region": levels * 24, "visits": np.arange(240) % 7})
    model = fitted(table, 10, columns={"features": list(table), "weights": {"region": 50}})
    assert model.predict(table)["segment"].nunique() == 10
    forms = [str, str.upper, str.lower, " {}\t\r\n".format, "{}\xa0".format]
    cells = [form(level) for form in forms for level in levels]
    cells += ["new_york", "New   York", "Zu\u0308rich", "Zurich", "Coté", "ab", "50", "", None]
    assert_agree(model, pd.DataFrame({"region": cells, "visits": 3}))


def test_booleans_and_codes():
    places = np.arange(240)
    table = pd.DataFrame({"is_member": places % 2 == 0, "store_code": 100 + places % 3, "visits": places % 7})
    columns = {"features": list(table), "types": {"store_code": "category"}, "weights": {"visits": 0.1}}
    assert_agree(fitted(table, 6, columns=columns), table)


def test_cells_that_only_one_database_has(plain):
    table = customers().assign(place=range(240))
    for engine in each_engine():
        if odd := {"sqlite": ("balance", "''"), "postgres": ("joined", "'infinity'")}.get(engine.dialect):
            engine.put("customers", table)
            engine.cursor.execute("UPDATE customers SET {} = {} WHERE place > 99".format(*odd))
            wanted = plain.predict(table.assign(**{odd[0]: table[odd[0]][:100]}))["segment"]
            assert list(engine.run(plain).sort_values("place")["segment"]) == list(wanted)


def test_a_ledger_is_rolled_up_alike():
    lines = shop(200).dropna()
    # Keys that differ only in case or accents are different customers.
    keys = lines["customer_id"].str[1:].astype(int).map(lambda key: f"{'eEéa'[key % 4]}{key // 4}")
    lines = lines.assign(customer_id=keys, order_id=lines["order_id"].astype(str).mask(lines.index % 9 == 0))
    prepare = {
        "transactions": {
            "customer": "customer_id",
            "where": "quantity < 6",
            "mix": "department",
            "window": "18m",
        },
        "derive": {"pace": "tenure_days / (orders - 1)"},
        "where": "spend > 10",
    }
    result = segment(lines, {**KMEANS, "fit": {"method": "kmeans", "k": 5}, "prepare": prepare})
    wanted = (
        result.customers.assign(segment=result.assignments["segment"]).set_index("customer_id").sort_index()
    )
    newer = lines.assign(order_date=lines["order_date"] + pd.Timedelta(days=40))
    for engine in each_engine():
        engine.put("orders", lines, unit_price="numeric(12, 2)", quantity="integer")
        found = engine.run(result.model).set_index("customer_id").sort_index().drop(columns="segment_name")
        assert list(found.index) == list(wanted.index), engine.dialect
        np.testing.assert_allclose(found.astype(float), wanted[list(found)], atol=1e-9, err_msg=engine.dialect)
        engine.put("orders", newer)
        found = engine.run(result.model).set_index("customer_id")["segment"]
        assert found.to_dict() == result.model.predict(newer).set_index("customer_id")["segment"].to_dict()


def test_a_join_on_text_tells_case_apart_and_stays_in_the_schema(tmp_path):
    plans = pd.DataFrame({"plan": ["a", "A", "b"], "fee": [5.0, 20.0, 60.0]})
    plans.to_csv(tmp_path / "plans.csv", index=False)
    table = pd.DataFrame({"plan": list("aAb") * 40, "months": np.arange(120) % 31, "place": range(120)})
    prepare = {"join": {"data": str(tmp_path / "plans.csv"), "key": "plan"}, "where": "plan <> 'B'"}
    model = fitted(table, 3, prepare=prepare, columns={"features": ["months", "fee"]})
    schema = f"segmentry_sql_{os.getpid()}_crm"
    for engine in each_engine():
        engine.add_schema(schema)
        engine.put("plans", plans.assign(fee=0.0))
        engine.put(f"{schema}.customers", table)
        engine.put(f"{schema}.plans", plans)
        found = engine.run(model, table=f"{schema}.customers").sort_values("place")
        assert list(found["segment"]) == list(model.predict(table)["segment"])


def test_a_schema_and_names_with_dots(plain):
    schema, table = f"segmentry_sql_{os.getpid()}_crm", customers()
    for engine in each_engine():
        for within, name, given in [(schema, "customers", "{}.{}"), (f"{schema}.eu", "v1.2", '"{}"."{}"')]:
            engine.add_schema(within)
            engine.put(f"{engine.quoted(within)}.{engine.quoted(name)}", table)
            found = engine.run(plain, table=given.format(within, name)).sort_values("customer_id")
            assert list(found["segment"]) == list(plain.predict(table)["segment"])


def test_input_columns_named_like_ours():
    table = customers().assign(segment=list("ab") * 120, Segment_Name="old")
    model = fitted(table)
    wanted = model.predict(table)
    for engine in each_engine():
        engine.put("customers", table)
        found = engine.run(model).sort_values("customer_id")
        assert list(found["segment"]) == list(wanted["segment"])
        assert list(found["segment_name"]) == list(wanted["name"])
        assert list(found["segment_input"] + found["segment_name_input"]) == ["aold", "bold"] * 120


def test_the_form_for_databases_that_cannot_name_a_value(plain):
    table = customers(seed=1)
    with opened("duckdb") as engine:
        engine.put("customers", table)
        found = engine.cursor.sql(sqlglot.transpile(model_sql(plain, "trino"), "trino", "duckdb")[0]).df()
    assert list(found) == [*table, "segment", "segment_name"]
    assert (
        found[["segment", "segment_name"]].values.tolist()
        == plain.predict(table)[["segment", "name"]].values.tolist()
    )


def test_a_model_of_format_1():
    fixture = ROOT / "tests/fixtures/format_1"
    assert_agree(
        load_model(fixture / "results/shop/drops/2024-01/658b313a3db93c79"), read_table(fixture / "2024-01.csv")
    )


@pytest.mark.parametrize("dialect", ["duckdb", "postgres", "snowflake", "spark"])
def test_each_column_is_read_once_whatever_the_number_of_segments(plain, dialect):
    assert len(re.findall('["`]spend["`]', model_sql(plain, dialect), re.IGNORECASE)) == 1


def test_spark_is_not_asked_to_exclude_columns(plain):
    """It cannot before version 4."""
    query = sqlglot.parse_one(model_sql(plain, "spark"), read="spark")
    assert [column.sql() for column in query.selects if column.is_star] == ["c.*"]
    assert not query.find(sqlglot.exp.Subquery)


def test_snowflake_folds_plain_names_and_says_that_it_was_not_run():
    model = fitted(customers().rename(columns={"spend": "Total spend", "visits": "order"}))

    def names(**options):
        sql = model_sql(model, "snowflake", 'crm."Best"', **options)
        assert sql.startswith("-- Not run")
        found = sqlglot.parse_one(sql, read="snowflake").find_all(sqlglot.exp.Identifier)
        return {name.name for name in found if name.quoted}

    assert names() == {"CRM", "Best", "Total spend", "ORDER", "BALANCE", "CITY", "JOINED"}
    assert names(case="exact") == {"crm", "Best", "Total spend", "order", "balance", "city", "joined"}
    assert "Not run" not in model_sql(model, "postgresql")
    with pytest.raises(SegmentryError, match="snowflake"):
        model_sql(model, "snowflak")


def test_other_models_say_why_they_have_no_sql():
    with pytest.raises(SegmentryError, match="centre-based"):
        model_sql(segment(customers(), {"fit": {"method": "average"}, **QUICK}).model)
