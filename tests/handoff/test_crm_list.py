"""The list for a CRM, against pandas' merge of the same files."""

import json
import shutil

import numpy as np
import openpyxl
import pandas as pd
import pytest
from studyfolder import QUICKEST, StudyFolder
from support import ROOT, customers
from typer.testing import CliRunner

from segmentry import SegmentryError, export_list, read_list, read_table, segment
from segmentry.cli.commands import app
from segmentry.export import assignments
from segmentry.handoff import chosen
from segmentry.runner.keys import HASHES, HashCache

SETTINGS = {
    "fit": {"method": "kmeans", "k": 3},
    "columns": {"id": "customer_id", "features": ["spend", "visits", "balance"]},
    "profile": {"personas": [{"name": "Best", "high": ["spend"], "action": "=Call them"}]},
}
OWN = ["segment", "name", "action", "previous_segment", "moved"]


def drop(seed):
    frame = customers(seed=seed)
    frame.loc[200:, "customer_id"] = [f"{10**21 + n}" for n in range(40)]
    return frame.assign(
        Name=[f"=Person {n}" for n in range(240)], phone=[f"+4420794{n:05}" for n in range(240)]
    )


def written(folder, frame, **settings):
    """As `Result.write` leaves it, but for the report."""
    segment(frame, QUICKEST | settings)._chain.run("export", version=folder)
    return folder


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    study, before, now = StudyFolder(tmp_path_factory.mktemp("shop")), drop(0), drop(1)
    before.loc[[1, 3], "customer_id"] = ["0001", "0007"]  # twice in two segments, and twice in one
    now.loc[[30, 31, 40, 41], "customer_id"] = now.loc[[31, 30, 41, 40], "customer_id"].to_numpy()
    now.loc[[50, 51, 52], "customer_id"] = ["9001", None, "0054"]
    study.put("2024-01", before)
    study.put("2024-02", now := now.sample(frac=1, random_state=0, ignore_index=True))
    study.run(**SETTINGS)
    return study, before, now


def test_the_list_agrees_with_a_merge_of_both_drops(shop):
    study, before, now = shop
    found = read_list(study.results / "shop/latest", columns=["name", "phone", "spend", "joined"])
    assert list(found) == ["customer_id", *OWN, "Name_input", "phone", "spend", "joined"]
    for ours, theirs in zip(
        found.columns.drop(OWN), ["customer_id", "Name", "phone", "spend", "joined"], strict=True
    ):
        assert found[ours].fillna("").tolist() == now[theirs].fillna("").tolist()
    assert found["segment"].tolist() == study.segments("2024-02").tolist()
    assert (found["action"].eq("=Call them") == found["name"].eq("Best")).all() and found[
        "action"
    ].count() == 80
    had = study.segments("2024-01").groupby(before["customer_id"]).agg(["first", "nunique"])
    was = now["customer_id"].map(had["first"].where(had["nunique"] == 1))
    np.testing.assert_array_equal(found["previous_segment"].astype(float), was)
    moves = found.set_index("customer_id")["moved"]
    assert set(moves.index[moves == "yes"]) == {"0031", "0032", "0041", "0042", "0054"}
    assert set(moves.index[moves == "new"]) == {"0002", "0004", "9001"}
    assert set(moves.index[moves.isna()].fillna("")) == {"", "0001"}


def test_filters(shop):
    version = shop[0].version("2024-02")
    whole = read_list(version, columns="phone")
    best = whole.loc[whole["name"] == "Best", "segment"].iloc[0]
    for options, kept in [
        ({"segments": ["best"]}, whole["segment"] == best),
        ({"segments": [1, "3"]}, whole["segment"] != 2),
        ({"moved": True, "new": True}, whole["moved"].isin(["yes", "new"])),
        ({"moved": True, "was": best}, whole["moved"].eq("yes") & whole["previous_segment"].eq(best)),
    ]:
        assert read_list(version, columns="phone", **options).equals(whole[kept].reset_index(drop=True))
    with pytest.raises(SegmentryError, match=r"no segment '7'. There are: 1 \("):
        read_list(version, segments=7)
    with pytest.raises(SegmentryError, match="no column 'phon'"):
        read_list(version, columns="phon")


def test_a_first_drop_has_no_moves(shop, tmp_path):
    version, out = shop[0].version("2024-01"), tmp_path / "list.csv"
    said = CliRunner().invoke(app, ["export", str(version), "--out", str(out), "--column", "joined"]).output
    assert "Listed 240 rows" in said and "first drop" in said
    found = pd.read_csv(out, dtype=str)
    assert found[["previous_segment", "moved"]].isna().all(axis=None)
    assert found["joined"].tolist() == shop[1]["joined"].dt.strftime("%Y-%m-%d").tolist()
    assert set(found["action"].dropna()) == {"'=Call them"}
    with pytest.raises(SegmentryError, match="first drop"):
        read_list(version, moved=True)


def test_a_workbook_keeps_text_as_text(shop, tmp_path, monkeypatch):
    study, _, now = shop
    export_list(study.version("2024-02"), out := tmp_path / "a.xlsx", columns=["Name", "spend", "joined"])
    ids, _, _, actions, _, _, names, spend, joined = openpyxl.load_workbook(out).active.iter_cols(min_row=2)
    assert {cell.data_type for cell in [*ids, *actions, *names] if cell.value} == {"s"}
    assert [cell.value or "" for cell in ids] == now["customer_id"].fillna("").tolist()
    assert [[cell.value for cell in cells] for cells in (spend, joined)] == [list(now.spend), list(now.joined)]

    monkeypatch.setattr(assignments, "SHEET_ROWS", 100)
    assert export_list(study.version("2024-02"), tmp_path / "b.xlsx", segments="Best") == 80
    monkeypatch.setattr(chosen, "ingest", None)  # it must refuse before it reads the drop
    with pytest.raises(SegmentryError, match="at most 100 rows"):
        export_list(study.version("2024-02"), tmp_path / "c.xlsx", columns="Name")


@pytest.mark.parametrize("ending", [".csv", ".xlsx"])
def test_only_the_same_list_is_overwritten(shop, tmp_path, ending):
    study, out = shop[0], tmp_path / f"list{ending}"
    version = study.version("2024-02")
    for _ in range(2):
        export_list(version, out, columns="phone")
    kept = out.read_bytes()
    with pytest.raises(SegmentryError, match="would overwrite"):
        export_list(version, out)
    assert out.read_bytes() == kept and list(tmp_path.iterdir()) == [out]
    assert export_list(version, out, force=True, new=True, was=1) == 0
    for taken, why in [(study.data / "2024-02.csv", "file to be read"), (version / out.name, "published")]:
        with pytest.raises(SegmentryError, match=why):
            export_list(version, taken, force=True, columns="phone")


def test_the_drop_is_found_by_its_hash(shop, tmp_path):
    study, _, now = shop
    results = shutil.copytree(study.results, tmp_path / "results")  # whose links become folders
    version, file = results / "shop/latest", tmp_path / "elsewhere/2024-02.csv"
    with pytest.raises(SegmentryError, match=r"2024-02\.csv was not found"):
        read_list(version, columns="phone")
    shutil.copytree(study.data, file.parent)
    (cache := HashCache(results / HASHES)).of(file)
    cache.save()
    wanted = read_list(study.version("2024-02"), columns="phone")
    assert read_list(version, columns="phone").equals(wanted)
    shutil.copy(file, file.with_name("renamed.csv"))
    now[::-1].to_csv(file, index=False)
    with pytest.raises(SegmentryError, match="its content differs"):
        read_list(version, columns="phone")
    assert read_list(version, columns="phone", data=file.parent).equals(wanted)

    shutil.rmtree(results / "shop/drops/2024-01")
    with pytest.warns(UserWarning, match="not beside this one"):
        assert read_list(version)["moved"].isna().all()
    assert read_list(version, previous=study.version("2024-01"))["moved"].equals(wanted["moved"])
    pd.read_parquet(version / "assignments.parquet")[::-1].to_parquet(version / "assignments.parquet")
    with pytest.raises(SegmentryError, match="has changed"):
        read_list(version)


def test_another_study_is_no_previous_version(shop, tmp_path):
    other = shutil.copytree(shop[0].version("2024-01"), tmp_path / "other")
    manifest = json.loads((other / "manifest.json").read_bytes())
    (other / "manifest.json").write_text(json.dumps(manifest | {"study": "branches"}))
    with pytest.raises(SegmentryError, match="of the study 'branches'"):
        read_list(shop[0].version("2024-02"), previous=other)


def test_nobody_is_followed_from_one_identifying_column_to_another(tmp_path):
    study = StudyFolder(tmp_path)
    for month, identifier in [(1, "customer_id"), (2, "account")]:
        frame = customers(seed=month)
        study.put(f"2024-0{month}", frame.assign(account=np.roll(frame["customer_id"], 1)))
        study.run(**SETTINGS | {"columns": SETTINGS["columns"] | {"id": identifier}})
    with pytest.warns(UserWarning, match="identifier was another column, customer_id"):
        assert read_list(study.version("2024-02"))["moved"].isna().all()
    assert study.summary("2024-02")["tracking"]["migration"] is None


def test_a_csv_list_tells_of_the_cells_that_gained_an_apostrophe(tmp_path):
    frame = customers().assign(phone=[f"+44 20 7946 {n:04}" for n in range(240)])
    frame.loc[:2, "customer_id"] = ["@ann", "-x7Qa", "-007"]
    version, out = written(tmp_path / "out", frame), tmp_path / "list.csv"
    with pytest.warns(UserWarning, match="^242 cells of customer_id and phone"):
        export_list(version, out, columns="phone", data=frame)
    found = pd.read_csv(out, dtype=str)
    assert list(found["phone"]) == list("'" + frame["phone"])
    assert list(found["customer_id"][:3]) == ["'@ann", "'-x7Qa", "-007"]


def test_a_version_of_format_1():
    fixture = ROOT / "tests/fixtures/format_1"
    [version] = fixture.glob("results/shop/drops/2024-01/" + "?" * 16)
    found, table = read_list(version, columns=["city", "spend"]), read_table(fixture / "2024-01.csv")
    for name in ("customer_id", "city", "spend"):
        assert found[name].tolist() == table[name].tolist()
    assert found["segment"].tolist() == pd.read_csv(version / "assignments.csv")["segment"].tolist()


def test_a_written_folder_with_no_identifier_takes_only_its_own_rows(tmp_path):
    frame = customers().drop(columns="customer_id")
    version, file = written(tmp_path / "out", frame), tmp_path / "table.csv"
    frame.to_csv(file, index=False)
    for data in (frame, file):
        found = read_list(version, columns="spend", data=data)
        assert found["row"].tolist() == list(range(1, 241)) and found["spend"].equals(frame["spend"])
    for data, why in [(None, "--data"), (frame[::-1], "Row 1 has other values"), (frame[1:], "239 rows")]:
        with pytest.raises(SegmentryError, match=why):
            export_list(version, tmp_path / "list.csv", columns="spend", data=data)
    assert not (tmp_path / "list.csv").exists()


def test_prepared_tables_and_ledgers_need_no_raw_file(tmp_path):
    import ledgers

    frame = customers()
    found = read_list(written(tmp_path / "some", frame, prepare={"where": "visits > 20"}), columns="spend")
    kept = frame[frame["visits"] > 20]
    assert [list(found[name]) for name in ("customer_id", "spend")] == [
        list(kept.customer_id),
        list(kept.spend),
    ]
    found = read_list(written(tmp_path / "ledger", ledgers.shop()), columns="spend").set_index("customer_id")
    wanted = ledgers.rolled_up(ledgers.shop())["spend"].rename(index=str)
    np.testing.assert_allclose(found["spend"], wanted[found.index])
    with pytest.raises(SegmentryError, match=r"who have no column 'email'\. They have .*spend"):
        read_list(tmp_path / "ledger", columns="email")
