"""A model with a preparation takes raw rows or lines, everywhere."""

import json

import numpy as np
import pandas as pd
import pytest
from engines import opened
from ledgers import assert_rolled_up, rolled_up, shop
from studyfolder import QUICKEST

from segmentry import load_model, read_table, segment
from segmentry.cli.score import score_file
from segmentry.cli.starter import write_starter
from segmentry.common.errors import SegmentryError
from segmentry.config.load import load_studies, read_yaml
from segmentry.config.table import ReadSettings
from segmentry.export.ledger_account import ledger_account
from segmentry.profile.disclosure import Gate

LINES = shop(500)
LAST = LINES["order_date"].max()
QUICK = {**QUICKEST, "sweep": {"methods": []}}
FULL = {
    "transactions": {"where": "quantity < 6", "mix": "department", "window": "18m"},
    "derive": {"pace": "tenure_days / (orders - 1)"},
    "where": "spend > 10",
}


@pytest.fixture(scope="module")
def plain():
    return segment(LINES, QUICK)


@pytest.fixture(scope="module")
def full():
    return segment(LINES, {**QUICKEST, "prepare": FULL})


def by_customer(table):
    return table.set_index("customer_id")["segment"].astype(int).to_dict()


def test_customers_are_segmented_and_named_as_their_figures_justify(plain):
    assert_rolled_up(plain.customers, LINES)
    assert 4 <= plain.summary["k"] <= 8
    assert list(plain.model.recipe.features) == ["recency_days", "orders", "spend"]
    means = plain.customers.groupby(plain.assignments["name"]).mean(numeric_only=True)
    assert means["spend"].idxmax() == "Best customers"
    assert means["recency_days"].idxmax().startswith("Lapsed")
    best = next(found for found in plain.summary["segments"] if found["name"] == "Best customers")
    assert best["traits"][0].startswith(f"last bought {means['recency_days']['Best customers']:.0f} days ago")
    assert not means.index.str.contains("recency|days|High|Low").any()


def test_a_range_of_k_that_is_set_holds():
    assert segment(LINES, {"sweep": {"methods": [], "k_min": 2, "k_max": 3}}).summary["k"] <= 3


def test_the_back_test_knows_nothing_of_the_last_three_months(plain):
    tested = plain._chain.takes("export", "profile").backtest
    then = LINES[LINES["order_date"] <= pd.Timestamp(tested.as_of)]
    later = LINES.drop(then.index).eval("amount = quantity * unit_price").groupby("customer_id")["amount"].sum()
    earlier = segment(
        then, {**QUICK, "fit": {"method": "kmeans", "k": plain.summary["k"]}, "clean": {"as_of": tested.as_of}}
    )
    spend = np.log1p(later.reindex(rolled_up(then).index, fill_value=0).clip(lower=0))
    explained = spend.groupby(by_customer(earlier.assignments)).transform("mean").var() / spend.var()
    assert plain.summary["backtest"]["explained"] == pytest.approx(explained, abs=0.01)
    assert plain.summary["backtest"]["days"] == (LAST.date() - tested.as_of).days in range(89, 93)
    assert sum(found.customers for found in tested.segments.values()) == len(spend)


def test_the_money_of_a_few_customers_is_withheld(plain):
    prepared = plain._chain.takes("export", "prepared")
    flows = [
        f.replace(lines=9, money=-77.0, customers=2) if f.fate == "returns_only" else f
        for f in prepared.waterfall
    ]
    account = ledger_account(
        prepared.replace(waterfall=flows), plain._chain.takes("export", "profile"), Gate(5)
    )
    assert account.money is None and [step.fate for step in account.waterfall if step.money is None] == [
        "returns_only"
    ]


def test_no_sum_gives_away_a_customer_who_dwarfs_the_rest():
    lines = shop(200)
    giant = (
        lines.dropna().query("quantity > 0").groupby("customer_id").filter(lambda own: len(own) > 20).index[-1]
    )
    lines.loc[giant, ["unit_price", "order_date"]] = 9e6, lines["order_date"].max()
    result = segment(lines, {**QUICK, "fit": {"method": "kmeans", "k": 4}})
    account = result.summary["transactions"]
    assert account["money"] is None and account["waterfall"][-1]["money"] is None
    tested = result._chain.takes("export", "profile").backtest
    assert np.nanmax([later.spend for later in [*tested.segments.values(), *tested.bands]]) < 10_000


def test_predict_and_score_take_lines(full, tmp_path):
    wanted = by_customer(full.assignments)
    assert full.model.predict(LINES.drop(columns="region").rename(columns=str.upper)).equals(full.assignments)
    assert by_customer(full.model.predict(full.customers)) == wanted
    (folder := tmp_path / "exports").mkdir()
    LINES[:2000].to_csv(folder / "older.csv", index=False)
    LINES[1500:].to_parquet(folder / "newer.parquet")
    assert score_file(full.model, folder, tmp_path / "out.csv", ReadSettings()) == len(wanted)
    assert by_customer(pd.read_csv(tmp_path / "out.csv")) == wanted


def test_scoring_stops_on_another_span(plain):
    recent = LINES[LINES["order_date"] > LAST - pd.Timedelta(days=90)]
    with pytest.raises(SegmentryError, match=r"cover 90 days.*accept=\['span'\]"):
        plain.model.predict(recent)
    with pytest.raises(SegmentryError, match="as_of="):
        plain.model.predict(LINES.drop(recent.index))
    one = LINES[LINES["customer_id"] == plain.assignments["customer_id"][7]]
    alone = plain.model.predict(one, as_of=LAST, accept=["span"])
    assert alone["segment"].tolist() == [plain.assignments["segment"][7]]


def test_a_joined_and_filtered_table_keeps_its_rows_numbers(tmp_path):
    random = np.random.default_rng(0)
    table = pd.DataFrame(
        {"plan": random.integers(1, 4, 90), "months": random.integers(0, 30, 90)}, index=range(100, 190)
    )
    plans = pd.DataFrame({"code": [1, 2, 3], "fee": [5.0, 20.0, 60.0]})
    plans.to_csv(tmp_path / "plans.csv", index=False)
    prepare = {
        "join": {"data": str(tmp_path / "plans.csv"), "key": {"plan": "code"}},
        "derive": {"paid": "fee * months"},
        "where": "months > 3",
    }
    result, kept = segment(table, {**QUICKEST, "prepare": prepare}), table[table["months"] > 3]
    assert result.assignments.index.equals(kept.index) and (result.assignments["row"] == kept.index - 99).all()
    assert result.model.predict(table).equals(result.assignments)
    with opened("sqlite") as engine:
        engine.put("customers", table)
        engine.put("plans", plans)
        assert engine.run(result.model)["segment"].tolist() == result.assignments["segment"].tolist()

    result._chain.run("export", version=tmp_path / "version")
    (tmp_path / "plans.csv").unlink()
    table.to_csv(tmp_path / "raw.csv", index=False)
    score_file(load_model(tmp_path / "version"), tmp_path / "raw.csv", tmp_path / "out.csv", ReadSettings())
    assert (tmp_path / "out.csv").read_text() == (tmp_path / "version" / "assignments.csv").read_text()
    assert str(tmp_path) not in json.dumps([file.read_text() for file in tmp_path.glob("version/*.[jy]*")])
    with pytest.raises(SegmentryError, match="needs the table 'plans'"):
        result.model.predict(table)


def test_init_spells_out_the_roll_up(plain, tmp_path):
    LINES.to_csv(tmp_path / "shop.csv", index=False)
    write_starter(tmp_path / "shop.csv", tmp_path / "config.yaml", ["sweep.methods=[]"])
    study = load_studies(read_yaml(tmp_path / "config.yaml"))["shop"]
    assert study.prepare.transactions.amount == "quantity * unit_price"
    assert segment(LINES, study).assignments.equals(plain.assignments)


def test_raw_rows_are_scored_in_the_models_code_page(tmp_path):
    rows, file, out = np.arange(60), tmp_path / "t.csv", tmp_path / "out.csv"
    towns = np.resize(["Ankara", "İstanbul", "Muğla", "Eskişehir"], 60)
    frame = pd.DataFrame({"visits": rows % 3 * 10 + rows % 4, "şehir": towns})
    frame.to_csv(file, index=False, encoding="cp1254")
    result = segment(read_table(file), {**QUICK, "prepare": {"where": "visits >= 0"}})
    frame[:1].to_csv(file, index=False, encoding="cp1254")
    score_file(result.model, file, out, ReadSettings())
    assert pd.read_csv(out)["margin"][0] == result.assignments["margin"][0]
