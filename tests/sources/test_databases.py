"""Reading from PostgreSQL, SQLite and DuckDB."""

import tracemalloc
from datetime import date, datetime, timedelta
from decimal import Decimal

import pandas as pd
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from studyfolder import StudyFolder
from support import customers

from segmentry import SegmentryError, read_table
from segmentry.common.digests import file_hash
from segmentry.config.preparing import DatabaseSource
from segmentry.ingest.remote import alchemy, query
from segmentry.ingest.remote.fetching import fetch
from segmentry.versions.upkeep import prune


@pytest.fixture
def snapshot(tmp_path):
    return lambda store, **rows: fetch(DatabaseSource(url=store.url, **rows), tmp_path / "copy", "shop")


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(alchemy, "FETCHED_CELLS", 12)
    monkeypatch.setattr(alchemy, "FIRST_BATCH", 2)


def test_a_table_reads_as_its_file_does(store, snapshot, tmp_path):
    store.put("customers", customers())
    customers().to_csv(tmp_path / "t.csv", index=False)
    pd.testing.assert_frame_equal(
        read_table(snapshot(store, table="Customers")), read_table(tmp_path / "t.csv"), check_dtype=False
    )
    with pytest.raises(SegmentryError, match=r"no table 'custmers'. Did you mean 'customers'"):
        snapshot(store, table="custmers")
    with pytest.raises(SegmentryError, match="no table"):
        snapshot(store, table="customers; DROP TABLE customers")


def test_a_query_goes_to_the_database_as_written(store, snapshot):
    store.put("customers", customers())
    text = (
        "-- big; ones\nWITH a AS (SELECT * FROM customers WHERE city LIKE 'O%') SELECT spend, "
        "';:x' AS spend FROM a; -- end"
    )
    found = pq.read_table(snapshot(store, query=text))
    assert (len(found), found[1][0].as_py()) == ((customers().city == "Oslo").sum(), ";:x")
    with pytest.raises(SegmentryError, match="no rows"):
        snapshot(store, query="SELECT * FROM customers WHERE 1 = 0")
    with pytest.raises(SegmentryError, match=r"The query failed: .*spent"):
        snapshot(store, query="SELECT spent FROM customers")


@pytest.mark.parametrize("name", ["postgres", "duck"])
def test_types_survive_though_the_first_rows_are_null(name, request, snapshot, small_batches):
    store, key = request.getfixturevalue(name), "0b1e7c1a-0000-4000-8000-00000000000f"
    columns = {
        "numeric(12, 2)": ("1234567890.10", Decimal("1234567890.10")),
        "numeric(25)": ("1234567890123456789012", Decimal("1234567890123456789012")),
        "bigint": ("9007199254740993", 9007199254740993),
        "text": ("'007'", "007"),
        "uuid": (f"'{key}'", key),
        "date": ("'2024-02-29'", date(2024, 2, 29)),
        "timestamp": ("'2024-02-29 23:30'", datetime(2024, 2, 29, 23, 30)),
        "interval": ("'1 month 2 hours'", timedelta(days=30, hours=2)),
        "boolean": ("true", True),
    }
    store.run(
        f"CREATE TABLE t ({', '.join(f'c{place} {kind}' for place, kind in enumerate(columns))})",
        "INSERT INTO t (c0) SELECT NULL FROM generate_series(1, 5)",
        f"INSERT INTO t VALUES ({', '.join(written for written, _ in columns.values())})",
    )
    last = pq.read_table(snapshot(store, table="t")).to_pylist()[-1]
    assert [(type(cell), cell) for cell in last.values()] == [
        (type(cell), cell) for _, cell in columns.values()
    ]


def test_postgres_values_that_python_lacks_are_blanks(postgres, snapshot, small_batches):
    rows = "(1.5, 'infinity'::date), ('NaN'::numeric, '2024-01-31'), (1 / 3.0, '-infinity'), (1e30, NULL)"
    found = pq.read_table(snapshot(postgres, query=f"VALUES {rows}")).to_pydict()
    assert list(found.values()) == [[1.5, None, 1 / 3, 1e30], [None, date(2024, 1, 31), None, None]]


def test_a_cell_that_the_database_quotes_is_not_repeated(postgres, duck, snapshot):
    for store in (postgres, duck):
        store.put("customers", customers().assign(city="Ann Smith"))
        with pytest.raises(SegmentryError, match="The query failed") as caught:
            snapshot(store, query="SELECT CAST(city AS int) FROM customers")
        assert "Smith" not in str(caught.value)


def test_a_snapshot_is_named_by_its_rows_in_any_order(sqlite, snapshot, small_batches):
    cells = st.sampled_from(["NULL", "''", "1", "2.5", "1.125", "'1,'", "'a'", "9007199254740993", "x'00ff'"])

    def named(rows):
        return file_hash(snapshot(sqlite, query="VALUES " + ", ".join(f"({a}, {b})" for a, b in rows)))

    @settings(max_examples=8)
    @given(st.lists(st.tuples(cells, cells), min_size=1, max_size=16), st.randoms())
    def check(rows, random):
        assert named(rows) == named(random.sample(rows, len(rows))) != named([*rows, rows[0], rows[0]])

    sqlite.run("CREATE TABLE t (a)")
    check()
    assert named([(1, 2), (3, 4)]) != named([(1, 4), (3, 2)])
    assert named([("NULL", "'a'")]) != named([("''", "'a'")]) != named([("'a'", "''")])
    assert named([("0.1 + 0.2 + 0.3", 1)]) == named([("0.3 + 0.2 + 0.1", 1)]) != named([("0.6000001", 1)])


WRITING = [
    "DELETE FROM t",
    "DELETE FROM t RETURNING a",
    "WITH gone AS (DELETE FROM t RETURNING a) SELECT * FROM gone",
    "WITH one AS (SELECT 1) DELETE FROM t RETURNING a",
    "SELECT * INTO other FROM t",
    "SELECT 1; COMMIT; DROP TABLE t",
    "CREATE TABLE other AS SELECT 1",
]


def test_a_query_that_writes_is_refused(store, snapshot, tmp_path):
    store.run("CREATE TABLE t (a int)", "INSERT INTO t VALUES (1)")
    files = [f"COPY t TO '{tmp_path}/out'", f"VACUUM INTO '{tmp_path}/out'", f"ATTACH '{tmp_path}/out' AS o"]
    for text in [*WRITING, *files]:
        with pytest.raises(SegmentryError, match="one SELECT"):
            snapshot(store, query=text)
    assert store.run("SELECT a FROM t") == [(1,)]
    assert not (tmp_path / "out").exists()


def test_the_database_itself_refuses_what_the_check_might_miss(store, snapshot, monkeypatch):
    store.run("CREATE TABLE t (a int)", "INSERT INTO t VALUES (1)")
    monkeypatch.setattr(query, "_checked", lambda text, _: text)
    text = "DELETE FROM t RETURNING a"
    if store.kind == "postgres":
        store.run(f"CREATE FUNCTION wipe() RETURNS int AS '{text}' LANGUAGE sql")
        text = "SELECT wipe()"
    with pytest.raises(SegmentryError, match=r"read-?only|Cannot execute"):
        snapshot(store, query=text)
    assert store.run("SELECT a FROM t") == [(1,)]


@pytest.mark.parametrize("name", ["sqlite", "duck"])
def test_a_mistyped_path_makes_no_file(name, request, snapshot, tmp_path):
    with pytest.raises(SegmentryError, match="no database file"):
        snapshot(request.getfixturevalue(name), table="t")
    assert not list(tmp_path.iterdir())


def test_rows_stream_from_the_server(postgres, snapshot, monkeypatch):
    monkeypatch.setattr(alchemy, "FETCHED_CELLS", 500)
    monkeypatch.setattr(alchemy, "FIRST_BATCH", 250)
    snapshot(postgres, query="SELECT 1")
    # A cursor is listed only if the server holds the rows, and not the driver.
    text = (
        "SELECT repeat('x', 2000) || n, (SELECT count(*) FROM pg_cursors WHERE name <> '') FROM "
        "generate_series(1, 10000) n"
    )
    tracemalloc.start()
    file = snapshot(postgres, query=text)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5e6  # of 20 MB
    assert set(pq.read_table(file)[1].to_pylist()) == {1}


def test_the_history_of_a_query(sqlite, tmp_path):
    study = StudyFolder(tmp_path, "shop_2025-01")
    data = {"url": sqlite.url, "query": "SELECT * FROM customers"}
    sqlite.put("customers", customers())
    assert "Published" in study.run(data=data)
    first = study.history.current

    sqlite.put("customers", customers().sample(frac=1, random_state=0))
    for _ in range(2):
        assert (study.run(data=data), study.history.versions) == ("", first)
        prune(study.results, old_versions=False)

    assert "no table 'gone'" in study.run(data={"url": sqlite.url, "table": "gone"})
    assert study.history.current == first
    assert "The database has no table" in (study.results / "index.html").read_text()

    sqlite.put("customers", customers(seed=1))
    assert "Published" in study.run(data=data)
    assert [version.parent for version in study.history.current] == [None, first[0].reference]
    assert "The database has no table" not in (study.results / "index.html").read_text()


def test_text_that_sqlite_cannot_decode_is_not_repeated(sqlite, snapshot):
    sqlite.run("CREATE TABLE t AS SELECT CAST(x'4dfc6c6c6572' AS text) AS name")
    with pytest.raises(SegmentryError, match=r"UTF-8 column 'name'\.$"):
        snapshot(sqlite, table="t")


def test_a_schema_is_found_in_any_letter_case(postgres, duck, snapshot):
    for store in (postgres, duck):
        store.run("CREATE SCHEMA crm", "CREATE TABLE crm.people AS SELECT 1 AS a")
        assert pq.read_table(snapshot(store, table="CRM.People")).to_pydict() == {"a": [1]}
        with pytest.raises(SegmentryError, match=r"no schema 'crmm'\. Did you mean 'crm'"):
            snapshot(store, table="crmm.people")


def test_duckdbs_infinite_dates_are_blanks(duck, snapshot):
    duck.run("CREATE TABLE t AS SELECT unnest(['2024-01-31', 'infinity', '-infinity']) AS a")
    found = pq.read_table(snapshot(duck, query="SELECT a::date, a::timestamp, a::timestamptz FROM t"))
    assert [column.is_null().to_pylist() for column in found.columns] == [[False, True, True]] * 3
