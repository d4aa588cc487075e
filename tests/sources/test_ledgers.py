"""Order lines that are summed in their database."""

from pathlib import Path
from threading import Event

import numpy as np
import pandas as pd
import pytest
from studyfolder import StudyFolder
from support import customers

from segmentry.common.digests import file_hash
from segmentry.common.spool import Spool
from segmentry.config.load import load_study
from segmentry.ingest.remote import alchemy, duckdb_file
from segmentry.ingest.table import read_file
from segmentry.runner.fetch import _with_copies, fetch_all
from segmentry.steps.prepare import prepare

PRODUCTS = pd.DataFrame({"product_id": range(1, 40), "department": ["Food", "Toys", "Toys"] * 13})


@pytest.fixture(scope="module")
def ledger():
    """40,000 lines in 800 orders, with returns, a guest, and lines that have no customer."""
    random, orders, lines = np.random.default_rng(0), 800, 40_000
    buyer, order = random.integers(1, 400, orders), random.integers(0, orders, lines)
    keys = pd.Series(buyer).map("C{:04}".format).mask(buyer < 20, "guest").mask(buyer > 385)
    start = pd.to_timedelta(random.integers(0, 500, orders), "D") + pd.Timestamp("2023-01-01")
    return pd.DataFrame(
        {
            "order_id": order + 1000,
            "customer_id": keys.to_numpy()[order],
            "order_date": start[order] + pd.to_timedelta(random.integers(0, 86_400, lines), "s"),
            "product_id": random.integers(1, 41, lines),
            "quantity": random.choice([1, 1, 2, 6, -1], lines),
            "unit_price": (random.lognormal(1, 0.5, lines) * (1 + buyer[order] % 7)).round(2),
            "status": random.choice(["paid", "open"], orders)[order],
            "country": np.array(["NL", "BE", "DE"])[buyer % 3][order],
        }
    )


@pytest.fixture
def travelled(monkeypatch):
    """The lengths of the batches that any database has sent."""
    lengths = []

    def counting(tables):
        def counted(self, query):
            for table in tables(self, query):
                lengths.append(len(table))
                yield table

        return counted

    for kind in (alchemy._Alchemy, duckdb_file._DuckDB):
        monkeypatch.setattr(kind, "tables", counting(kind.tables))
    return lengths


def rolled_up(folder, **settings):
    """The customers, and all that the prepare step says of them."""
    study = load_study(settings)
    fetched = fetch_all({"shop": study}, folder / "results", Event())
    assert not fetched.failures
    study = _with_copies(study, *fetched.copies["shop"]) if fetched.copies else study
    rows, readings, reduced = [], [], study.path if ".reduced" in study.path.name else None
    if not reduced:
        rows = [Spool()]
        readings = [read_file(study.path, study.read, {}, rows[0].write)[1]]
    joined, table = [join.path for join in study.prepare.join], Spool()
    made = prepare(rows, readings, reduced, joined, None, table, Spool(), None, None, None, study, 1)
    said = made.waterfall, made.days, made.transactions, made.reading.notes, made.reading.warnings
    return pd.concat(batch.to_pandas() for batch in table.tables()), said


def assert_as_from_files(store, folder, lines, products=PRODUCTS, join=False, clean=None, **transactions):
    lines.to_csv(folder / "lines.csv", index=False)
    products.to_csv(folder / "products.csv", index=False)
    found = []
    for source in (lambda name: str(folder / f"{name}.csv"), lambda name: {"url": store.url, "table": name}):
        joins = [{"data": source("products"), "key": "product_id"}] * join
        found.append(
            rolled_up(
                folder,
                data=source("lines"),
                clean=clean or {},
                prepare={"join": joins, "transactions": transactions},
            )
        )
    pd.testing.assert_frame_equal(found[1][0], found[0][0], check_exact=True)
    assert found[1][1] == found[0][1]


@pytest.fixture(scope="module")
def from_a_file(ledger, tmp_path_factory):
    study = StudyFolder(tmp_path_factory.mktemp("file"))
    study.put("shop", ledger)
    study.run()
    return study


def test_the_same_segments_as_from_a_file_though_few_rows_travel(
    store, ledger, from_a_file, travelled, tmp_path
):
    store.put("lines", ledger.sample(frac=1, random_state=0))
    study = StudyFolder(tmp_path)
    assert "Published" in study.run(data={"url": store.url, "table": "lines"})
    for name in ("customers.parquet", "assignments.parquet"):
        found, expected = (pd.read_parquet(one.version("shop") / name) for one in (study, from_a_file))
        pd.testing.assert_frame_equal(found, expected, check_exact=True)
    assert sum(travelled) < len(ledger) / 3

    travelled.clear()
    store.put("lines", ledger)
    assert study.run(data={"url": store.url, "table": "lines"}) == ""
    assert sum(travelled) == 5_000


def test_a_join_and_a_filter_run_in_the_database(store, ledger, travelled, tmp_path):
    store.put("lines", ledger)
    store.put("products", PRODUCTS)
    settings = {"mix": "department", "where": "quantity / 4 < 1.25", "amount": "quantity * unit_price / 3"}
    assert_as_from_files(store, tmp_path, ledger, join=True, **settings)
    assert sum(travelled) < len(ledger) / 2


def test_what_the_database_might_read_otherwise_is_read_here(sqlite, ledger, tmp_path):
    lines = ledger[:12_000].assign(order_date=ledger.order_date.dt.strftime("%d/%m/%Y"))
    lines.loc[::3, "status"] = " open "
    sqlite.put("lines", lines)
    # One odd cell, in a line that no sample holds.
    odd = lines.index[lines.customer_id.isna()][-1]
    sqlite.run(f"UPDATE lines SET unit_price = '$1,200.50' WHERE rowid = {odd + 1}")
    lines = lines.assign(unit_price=lines.unit_price.astype(object).mask(lines.index == odd, "$1,200.50"))
    assert_as_from_files(sqlite, tmp_path, lines, where="status <> 'open'")

    # Keys that meet only once the reader has trimmed them.
    lines = ledger[:6_000].assign(product_id="P" + ledger.product_id.astype(str))
    products = PRODUCTS.assign(product_id="P" + PRODUCTS.product_id.astype(str) + " ")
    sqlite.put("lines", lines)
    sqlite.put("products", products)
    assert_as_from_files(sqlite, tmp_path, lines, products, join=True, mix="department")


def test_studies_can_read_one_file_at_once(duck, ledger, tmp_path):
    duck.put("lines", ledger[:6_000])
    study = load_study({"data": {"url": duck.url, "table": "lines"}})
    fetched = fetch_all(dict.fromkeys("abc", study), tmp_path, Event())
    assert (fetched.failures, len({Path(copy).parent.name for [copy] in fetched.copies.values()})) == ({}, 1)


def test_a_join_that_would_multiply_lines_stops(sqlite, ledger, tmp_path):
    sqlite.put("lines", pd.concat([ledger[:6_000], ledger[:1].assign(product_id=99, customer_id=None)]))
    sqlite.put("products", pd.concat([PRODUCTS, PRODUCTS[:2].assign(product_id=99)]))
    join = {"data": {"url": sqlite.url, "table": "products"}, "key": "product_id"}
    output = StudyFolder(tmp_path).run(data={"url": sqlite.url, "table": "lines"}, prepare={"join": join})
    assert "would multiply 1 row" in output


def test_a_new_setting_is_no_new_period_but_new_lines_are(sqlite, ledger, tmp_path):
    study, data = StudyFolder(tmp_path), {"url": sqlite.url, "table": "lines"}
    sqlite.put("lines", ledger[ledger.order_date < "2024-04-15"][:8_000])
    study.run(data=data)
    settings = {"data": data, "prepare": {"transactions": {"where": "quantity > 0"}}}
    study.run(**settings)
    assert (len(study.history.versions), len(study.history.current)) == (2, 1)
    assert not pd.read_parquet(study.version("shop") / "customers.parquet").returned_share.any()
    sqlite.put("lines", ledger[:8_500])
    study.run(**settings)
    assert len(study.history.current) == 2


@pytest.mark.parametrize("column", ["member", "account_id"])
def test_a_large_table_of_customers_travels_whole(column, sqlite, tmp_path):
    frame = customers(12_000).rename(columns={"customer_id": "ref"})
    sqlite.put(
        "t", frame.assign(**{column: frame.index % 2 if column == "member" else np.maximum(frame.index, 5)})
    )
    study = load_study({"data": {"url": sqlite.url, "table": "t"}})
    [copy] = fetch_all({"shop": study}, tmp_path, Event()).copies["shop"]
    assert len(pd.read_parquet(copy)) == 12_000


@pytest.fixture(scope="module")
def single_lines(ledger):
    """An order per line, as a till's ledger has."""
    return ledger[:6_000].assign(order_id=[f"A-{number}" for number in range(6_000)])


def rows_kept(folder):
    [file] = folder.glob("results/_steps/sources/shop/*/*.arrow")
    return len(pd.read_feather(file))


def test_a_row_per_customer_travels_though_every_line_is_an_order(store, single_lines, tmp_path):
    lines = single_lines.assign(status=single_lines.status.mask(single_lines.index % 9 == 0, " open "))
    store.put("lines", lines)
    settings = {"where": "status <> 'open' AND quantity < 6", "mix": "country", "window": "6m"}
    assert_as_from_files(store, tmp_path, lines, clean={"as_of": "2024-04-01"}, **settings)
    assert rows_kept(tmp_path) <= lines.customer_id.nunique()


@pytest.mark.parametrize(
    ("column", "cell"),
    [("customer_id", "C0100\t"), ("order_id", "NULL"), ("status", "open\xa0"), ("country", "?")],
)
def test_a_cell_that_the_reader_changes_is_not_summed_as_it_is(column, cell, duck, single_lines, tmp_path):
    lines = single_lines.assign(**{column: single_lines[column].mask(single_lines.index % 199 == 0, cell)})
    duck.put("lines", lines)
    assert_as_from_files(duck, tmp_path, lines, where="status <> 'open'", order="order_id")


def test_a_rare_currency_stops_the_run_as_it_does_in_a_file(store, ledger, tmp_path):
    last = ledger.customer_id == ledger.customer_id[ledger.customer_id != "guest"].dropna().max()
    store.put("lines", ledger[:20_000].assign(currency=last[:20_000].map({True: "JPY", False: "EUR"})))
    assert "several currencies" in StudyFolder(tmp_path).run(data={"url": store.url, "table": "lines"})


def test_lines_keep_their_name_when_a_join_makes_them_travel(duck, single_lines, tmp_path):
    duck.put("lines", single_lines)
    PRODUCTS.to_csv(tmp_path / "products.csv", index=False)
    copies = []
    for joins in ([], [{"data": str(tmp_path / "products.csv"), "key": "product_id"}]):
        study = load_study({"data": {"url": duck.url, "table": "lines"}, "prepare": {"join": joins}})
        copies.append(Path(fetch_all({"shop": study}, tmp_path, Event()).copies["shop"][0]))
    assert copies[0] != copies[1] and file_hash(copies[0]) == file_hash(copies[1])


def test_four_byte_floats_count_as_they_were_written(duck, single_lines, tmp_path):
    lines = single_lines.assign(unit_price=(single_lines.unit_price + 2_000).round(2))
    duck.put("lines", lines)
    duck.run("ALTER TABLE lines ALTER unit_price TYPE real")
    assert_as_from_files(duck, tmp_path, lines)
