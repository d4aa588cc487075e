"""The prepare step, against plain pandas."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from ledgers import assert_rolled_up, prepared, shop

from segmentry.common.errors import SegmentryError
from segmentry.prepare.expressions import checked

LINES = shop()


def test_a_transaction_id_beside_the_customer():
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(150) * 37 % 500, "D")
    lines = pd.DataFrame(
        {"transaction_id": range(5001, 5151), "customer_id": [f"C{n % 39}" for n in range(150)]}
    )
    _, customers = prepared(lines.assign(date=days, amount=np.arange(150) + 0.5))
    assert (len(customers), customers["orders"].sum(), customers["spend"].sum()) == (39, 150, 11250)


def test_an_ordinary_table_is_not_copied_and_loads_no_database():
    script = """if True:
        import sys, pandas, ledgers
        found, table = ledgers.prepared(pandas.DataFrame({"customer_id": range(50), "total": range(50)}))
        print(found.preparation, table.size, "duckdb" in sys.modules, "sqlglot" in sys.modules)
    """
    said = subprocess.check_output([sys.executable, "-c", script], cwd=Path(__file__).parents[1], text=True)
    assert said.split() == ["None", "0", "False", "False"]


def test_no_bit_depends_on_the_sequence_of_the_lines_or_on_threads():
    _, customers = prepared(LINES)
    assert_rolled_up(customers, LINES)
    assert customers.equals(prepared(LINES.sample(frac=1, random_state=0), threads=3)[1])


def test_without_an_order_a_day_is_one():
    assert_rolled_up(prepared(LINES, transactions={"order": "none"})[1], LINES.drop(columns="order_id"))


def test_the_waterfall_accounts_for_everything():
    lines = pd.concat(
        [LINES, LINES[-1:].assign(customer_id="R1", quantity=-2, department="Toys")], ignore_index=True
    )
    lines.loc[5:9, "unit_price"] = None
    lines.loc[20, "order_date"] = pd.Timestamp("2099-01-01")
    given = {"where": "department <> 'Garden'", "window": "12m", "mix": "department"}
    found, customers = prepared(
        lines, transactions=given, derive={"each": "spend / (orders - 1)"}, where="each > 0 or orders = 1"
    )
    flows, amount = {flow.fate: flow for flow in found.waterfall}, lines["quantity"] * lines["unit_price"]
    assert sum(flow.lines for flow in flows.values()) == len(lines)
    assert sum(flow.money for flow in flows.values()) == pytest.approx(amount.sum())
    kept = lines[lines["department"] != "Garden"]
    assert flows["filtered"].lines == len(lines) - len(kept)
    assert flows["no_customer"].lines == kept["customer_id"].isna().sum()
    assert flows["returns_only"].customers >= 1 and "R1" not in set(customers["customer_id"])
    assert flows["segmented"].money == pytest.approx(customers["spend"].sum())
    last = kept["order_date"].drop(20, errors="ignore").max()
    assert_rolled_up(customers, kept, first=last - pd.DateOffset(years=1) + pd.Timedelta(days=1), last=last)
    assert customers["each"].isna().equals(customers["orders"] == 1)
    assert customers[["share_Kitchen", "share_Stationery", "share_Toys"]].sum(
        axis=1
    ).to_numpy() == pytest.approx(1)


def test_a_line_counts_as_often_as_in_the_export_with_most_copies():
    lines = pd.concat(
        [LINES[:601], LINES[600:601], LINES[600:]], ignore_index=True
    )  # one line is there three times
    found, customers = prepared(lines[:602], lines[400:1000], lines[900:])
    assert_rolled_up(customers, lines)
    assert found.repeats == 202 + 100


def test_a_line_that_a_later_export_restates_counts_once_as_restated():
    void = LINES["order_id"] % 9 == 0
    older = LINES[:1000].assign(status="open", file="a")
    newer = LINES.assign(status=np.where(void, "void", "sent"), file="b")[400:]
    customers = prepared(older, newer, transactions={"where": "status <> 'void'"})[1]
    assert_rolled_up(customers, LINES[~void | (LINES.index < 400)])


def test_like_lines_in_the_exports_of_two_shops_both_count():
    lines = LINES.drop(columns="order_id")
    north, south = lines[::2].assign(shop="north"), pd.concat([lines[1::2], lines[:60:2]]).assign(shop="south")
    assert_rolled_up(prepared(north, south)[1], pd.concat([north, south]))


def test_keys_meet_however_each_file_wrote_them():
    lines = LINES.assign(customer_id=LINES["customer_id"].str[1:].str.lstrip("0").replace("", "999"))
    floats = lines[:700].assign(customer_id=lines["customer_id"][:700] + ".0")
    whole = lines[700:].dropna().astype({"customer_id": int})
    assert_rolled_up(prepared(floats, whole)[1], lines)


def test_an_address_is_one_customer_in_any_letter_case_but_a_code_is_not():
    def retyped(lines):
        keys = lines["customer_id"]
        return lines.assign(customer_id=keys.where(lines["order_id"] % 5 > 0, keys.str.swapcase()))

    lines = LINES.assign(customer_id=LINES["customer_id"].str.lower() + "@example.com")
    assert_rolled_up(prepared(retyped(lines))[1], lines)
    assert_rolled_up(prepared(retyped(LINES))[1], retyped(LINES))


def test_many_lines_without_a_date_are_a_warning():
    lines = LINES.dropna().assign(order_date=LINES["order_date"].where(LINES["order_id"] % 10 > 0))
    assert "of the lines have no date" in prepared(lines)[0].reading.warnings[-1]
    assert not prepared(LINES)[0].reading.warnings


@pytest.fixture
def regions(tmp_path):
    path = tmp_path / "regions.csv"
    path.write_text("Region,rate\nEast,1.5\nNorth,2\nSouth,1\n")
    return path


def test_a_join_counts_unmatched_rows_and_keeps_the_rest_in_sequence(regions):
    table = pd.DataFrame({"region": ["West", "East", "South", "North", "East"], "size": [1, 2, 3, 4, 0]})
    join = [{"data": str(regions), "key": "region"}]
    found, rows = prepared(table, joined=[regions], join=join, derive={"per": "Rate / size"}, where="size <> 3")
    assert rows["per"].fillna(-1).tolist() == [-1, 0.75, 0.5, -1]
    assert found.reading.warnings == [
        "1 of 5 rows (20%) had no match in regions, so its columns are blank for them."
    ]
    regions.write_text("Region,rate\nEast,1.5\nEast,2\n")
    with pytest.raises(SegmentryError, match="would multiply 2 rows"):
        prepared(table, joined=[regions], join=join)


def test_a_ledger_is_recognised_after_its_join(tmp_path):
    heads = LINES.drop_duplicates("order_id")[["order_id", "order_date", "customer_id"]]
    heads.to_csv(path := tmp_path / "heads.csv", index=False)
    items = LINES[["order_id", "quantity", "unit_price"]]
    _, customers = prepared(items, joined=[path], join=[{"data": str(path), "key": "order_id"}])
    assert_rolled_up(customers, items.merge(heads))


@pytest.mark.parametrize(
    "text",
    [
        "(SELECT 1)", "a IN (SELECT a FROM t)", "read_text('notes.txt')", "read_csv('t.csv')", "getenv('HOME')",
        "a; SELECT 1", "COPY t TO 'out.csv'", "sum(a)", "row_number() OVER ()", "random()", "now()",
        "current_date", "today()", "*", "a AS b", "unnest([1, 2])", "a +", "", "$1",
    ],
)  # fmt: skip
def test_an_expression_can_only_compute_from_its_row(text):
    with pytest.raises(SegmentryError, match=r"^prepare\.where: "):
        checked(text, ["a"], "prepare.where")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"derive": {"x": "spnd / orders"}}, "no column 'spnd'. Did you mean 'spend'"),
        ({"derive": {"spend": "orders"}}, "a column 'spend' already"),
        ({"where": "orders"}, "should give true or false"),
        ({"where": "orders > 9999"}, "No customer is left"),
        ({"where": "region + 1 > 2"}, "prepare.where cannot be computed"),
        ({"where": "CAST(region AS INT) > 2"}, "TRY_CAST"),
        ({"transactions": {"amount": "department"}}, "should give a number"),
        ({"transactions": {"date": "quantity"}}, "does not hold dates"),
        ({"transactions": {"where": "quantity > 999"}}, "No line passes"),
    ],
)
def test_mistakes_are_named(settings, message):
    with pytest.raises(SegmentryError, match=message):
        prepared(LINES, **settings)
