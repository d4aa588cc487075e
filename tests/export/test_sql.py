"""SQL and Python give every row the same segment, on DuckDB and on a real PostgreSQL."""

import os

import duckdb
import numpy as np
import pandas as pd
import psycopg
import pytest
import yaml
from psycopg import sql
from support import QUICK, ROOT, customers, shared

from segmentry import SegmentryError, read_table, segment
from segmentry.export.sql import model_sql

STUDIES = yaml.safe_load((ROOT / "config.yaml").read_bytes())["studies"]
TYPES = {"f": "double precision", "i": "bigint", "M": "timestamp", "O": "text"}


def on_duckdb(model, customers):
    return duckdb.sql(model_sql(model)).df()


def on_postgres(model, table):
    if "SEGMENTRY_TEST_POSTGRES" not in os.environ:
        pytest.skip("needs a PostgreSQL server; put its connection string in SEGMENTRY_TEST_POSTGRES")
    with psycopg.connect(os.environ["SEGMENTRY_TEST_POSTGRES"]) as database:
        columns = (
            sql.Identifier(name) + sql.SQL(" " + TYPES[cells.dtype.kind]) for name, cells in table.items()
        )
        database.execute(
            sql.SQL("SET jit = off; CREATE TEMP TABLE customers ({})").format(sql.SQL(", ").join(columns))
        )
        with database.cursor().copy("COPY customers FROM STDIN") as copy:
            for row in table.astype(object).where(table.notna(), None).itertuples(index=False):
                copy.write_row(row)
        found = database.execute(model_sql(model, "postgres"))
        return pd.DataFrame(found.fetchall(), columns=[column.name for column in found.description])


def assert_agree(model, table, exact=True):
    expected, table = model.predict(table), table.assign(place=range(len(table)))
    for engine in (on_duckdb, on_postgres):
        found = engine(model, table).sort_values("place")["segment"].to_numpy()
        assert (found == expected["segment"])[exact | (expected["margin"] > 0)].all()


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


def test_an_input_column_called_segment():
    table = customers().assign(segment=list("ab") * 120)
    result = segment(table, QUICK)
    for engine in (on_duckdb, on_postgres):
        found = engine(result.model, table)
        assert found["segment"].tolist() == result.assignments["segment"].tolist()
        assert found["segment_input"].tolist() == table["segment"].tolist()


def test_other_models_say_why_they_have_no_sql():
    with pytest.raises(SegmentryError, match="centre-based"):
        model_sql(segment(customers(), {"fit": {"method": "average"}, **QUICK}).model)
