"""A ledger from run to run: its files, its periods, and its late lines."""

import json
import shutil

import pandas as pd
import pytest
from ledgers import assert_rolled_up, shop
from studyfolder import StudyFolder

from segmentry.config.load import load_study
from segmentry.prepare.folders import is_one_ledger
from segmentry.runner.keys import HashCache
from segmentry.runner.plan import plan_study

LINES = shop(400)
DAY = LINES["order_date"]
SMALL = {"fit": {"method": "kmeans", "k": 4, "starts": 2}, "sweep": {"k_max": 4, "methods": []}}


def customers(study, drop):
    return pd.read_parquet(study.version(drop) / "customers.parquet")


def planned(study, **settings):
    settings = load_study({**settings, "data": str(study.data)})
    return plan_study(study.name, settings, study.results, HashCache(study.results / "none"), "run")


def test_daily_files_are_one_ledger_and_a_bad_new_one_is_held(tmp_path):
    study, recent = StudyFolder(tmp_path), LINES[DAY.between("2024-10-01", "2024-10-30")]
    for day, lines in recent.groupby(recent["order_date"].clip(upper="2024-10-08")):
        study.put(f"orders_{day:%Y-%m-%d}", lines)
    assert planned(study).undecided.step == "recognise"
    study.run(**SMALL)
    assert_rolled_up(customers(study, "data"), recent)
    assert not planned(study, **SMALL).jobs

    november = LINES[DAY.between("2024-11-01", "2024-11-30")]
    study.put("orders_2024-11", november.assign(unit_price=november["unit_price"] * 100))
    assert "their unit seems to have changed" in study.run(**SMALL)
    study.put("orders_2024-11", november.assign(customer_id=november["customer_id"].str.lower()))
    assert "changed their form" in study.run(**SMALL)
    study.put("orders_2024-11", november)
    study.run(**SMALL)
    assert_rolled_up(customers(study, "data"), pd.concat([recent, november]))
    assert len(study.history.current) == 2


@pytest.mark.parametrize("date", ["month", "last_order_date", "date"])
def test_files_that_list_the_same_customers_stay_drops(tmp_path, date):
    study = StudyFolder(tmp_path)
    for month in (1, 2, 3):
        days = [f"2025-0{month}-{1 if date == 'month' else 1 + n % 28:02}" for n in range(60)]
        study.put(
            f"2025-0{month}",
            pd.DataFrame({"customer_id": range(month, 60 + month), date: days, "spend": range(60)}),
        )
    assert not is_one_ledger(sorted(study.data.iterdir()), load_study({}))


def test_new_lines_add_periods_and_late_lines_correct_theirs(tmp_path):
    study = StudyFolder(tmp_path)
    settings = {**SMALL, "prepare": {"transactions": {"every": "month"}}}
    lines = LINES[DAY >= "2024-08-01"]
    study.put("a", lines[lines["order_date"] < "2024-10-12"])
    study.run(**settings)
    assert study.computed == ["2024-08", "2024-09"]
    assert_rolled_up(customers(study, "2024-09"), lines, first="2024-09-01", last="2024-09-30")
    shutil.rmtree(study.results / "_steps")
    assert not planned(study, **settings).jobs

    study.put(
        "b", lines[lines["order_date"].between("2024-10-01", "2024-12-03")].sample(frac=1, random_state=0)
    )
    study.run(**settings)
    assert study.computed == ["2024-10", "2024-11"]
    assert study.summary("2024-11")["transactions"]["first"] == "2024-11-01"  # the window stays as it was
    assert study.summary("2024-11")["tracking"]["migration"]

    study.put("late", lines[lines["order_date"] == "2024-10-20"].assign(order_id=7))
    study.run(**settings)
    assert study.computed == ["2024-10", "2024-11"]

    shutil.rmtree(study.results / "_steps")
    study.run(**settings, profile={"labels": {"spend": "takings"}})
    assert study.computed == ["2024-11"]
    assert [version.drop for version in study.history.current] == ["2024-08", "2024-09", "2024-10", "2024-11"]


def test_a_new_filter_reaches_every_period_and_keeps_the_window(tmp_path):
    study, lines = StudyFolder(tmp_path), LINES[DAY.between("2024-08-01", "2024-12-03")]
    study.put("a", lines[lines["order_date"] < "2024-10-12"])
    study.run(**SMALL, prepare={"transactions": {"every": "month"}})
    study.put("a", lines)
    told = study.run(
        **SMALL, prepare={"transactions": {"every": "month", "where": "order_date > '2024-08-01'"}}
    )
    assert study.computed == ["2024-08", "2024-09", "2024-10", "2024-11"]
    assert study.summary("2024-11")["transactions"]["first"] == "2024-11-01"
    assert "far from all others" not in told


def test_a_short_window_that_moves_on_has_lost_no_lines(tmp_path):
    study = StudyFolder(tmp_path)
    study.put("a", LINES[DAY.between("2024-09-02", "2024-09-23")])
    assert "Held" not in study.run(**SMALL, prepare={"transactions": {"every": "week", "window": "2w"}})
    assert study.computed == ["2024-W37", "2024-W38"]


def test_published_rows_are_not_taken_for_lines_unasked(tmp_path):
    study = StudyFolder(tmp_path)
    study.put("orders", LINES[-500:])
    study.run(**SMALL, prepare={"transactions": False})
    assert study.summary("orders")["rows"]["assigned"] == 500
    assert "set prepare.transactions to false" in study.run(**SMALL)
    manifest = study.version("orders") / "manifest.json"
    released = json.loads(manifest.read_text())
    manifest.write_text(json.dumps(released | {"format": 1, "settings": {}}))
    assert "set prepare.transactions to false" in study.run(**SMALL)
    study.run(**SMALL, prepare={"transactions": True})
    assert_rolled_up(customers(study, "orders"), LINES[-500:])


def test_a_joined_file_counts_in_the_keys_and_is_no_drop(tmp_path):
    study = StudyFolder(tmp_path)
    study.put("customers", pd.DataFrame({"plan": [1, 2] * 20, "months": range(40)}))
    settings = {"prepare": {"join": {"data": str(study.data / "plans.csv"), "key": "plan"}}}
    keys = []
    for fee in (5, 6):
        study.put("plans", pd.DataFrame({"plan": [1, 2], "fee": [fee, 9]}))
        [build] = planned(study, **settings).builds
        keys += [build.manifest.version, build.job("prepare").key]
    assert len(set(keys)) == 4


def test_fewer_buyers_in_a_window_are_news_but_lost_lines_are_held(tmp_path):
    study, settings = StudyFolder(tmp_path), {**SMALL, "prepare": {"transactions": {"window": "3m"}}}
    lines = LINES[(DAY < "2024-10-01") | (LINES["order_id"] % 4 == 0)]
    study.put("orders", lines[lines["order_date"] < "2024-10-01"])
    study.run(**settings)
    study.put("orders", lines[lines["order_id"] % 4 == 0])
    assert "lines from 2024-07-01 to 2024-09-30" in study.run(**settings)
    study.put("orders", lines)
    study.run(**settings)
    assert_rolled_up(customers(study, "orders"), lines, first="2024-09-30")


@pytest.mark.parametrize("form", ["%d/%m/%Y", "%m/%d/%Y %H:%M"])
def test_a_daily_file_takes_the_order_of_its_dates_from_the_others(tmp_path, form):
    study, recent = StudyFolder(tmp_path), LINES[DAY.between("2024-10-09", "2024-10-30")]
    for day, lines in recent.groupby(recent["order_date"].clip(upper="2024-10-13")):
        if day == pd.Timestamp("2024-10-13"):
            assert "Set read.day_first" in study.run(**SMALL, prepare={"transactions": True})
        study.put(f"orders_{day:%Y-%m-%d}", lines.assign(order_date=lines["order_date"].dt.strftime(form)))
    study.run(**SMALL)
    assert_rolled_up(customers(study, "data"), recent)
