"""`segmentry score --to`."""

import os

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from engines import opened, server
from support import QUICK, customers
from typer.testing import CliRunner

from segmentry import SegmentryError, segment
from segmentry.cli.commands import app
from segmentry.export.database import write_table
from segmentry.ingest.remote.address import parse
from segmentry.ingest.remote.database import TableName

ROWS = pa.table({"id %s": ["007", "'); DROP TABLE t; --\t\\N", None], "segment": [1, 2, 3]})


def write(store, name, rows=ROWS, fails=False):
    def batches():
        yield rows
        if fails:
            raise OSError("the disk is gone")

    write_table(rows.schema, batches(), parse(store.url), TableName.parse(name))


def held(store, name):
    return store.run(f"SELECT * FROM {name} ORDER BY segment")


def as_tuples(rows):
    return [tuple(row.values()) for row in rows.to_pylist()]


def test_scoring_from_a_query_into_a_table(store, tmp_path):
    result = segment(customers(), QUICK)
    result.model.save(tmp_path / "model.json")
    store.put("customers", customers())
    source = [str(tmp_path / "model.json"), store.url, "--query", "SELECT * FROM customers"]
    for _ in range(2):
        done = CliRunner().invoke(app, ["score", *source, "--to", store.url, "--table", "segments"])
        assert done.output == "Assigned 240 rows: segments\n", done.exception
    found = store.run('SELECT * FROM segments ORDER BY "row"')
    assert found == as_tuples(pa.Table.from_pandas(result.assignments))
    out = tmp_path / "scored.parquet"
    CliRunner().invoke(app, ["score", *source[:2], "--table", "customers", "--out", str(out)])
    assert as_tuples(pq.read_table(out)) == found


def test_a_failure_half_way_leaves_what_was_there(store):
    with pytest.raises(SegmentryError, match="Nothing was written"):
        write(store, "scores", fails=True)
    store.run("CREATE TABLE scores (a int)", "DROP TABLE scores")  # so there was none
    write(store, "scores")
    for rows in (ROWS[:1], ROWS.rename_columns(["other", "segment"])[:1]):
        with pytest.raises(SegmentryError, match="Nothing was written"):
            write(store, "scores", rows, fails=True)
        assert held(store, "scores") == as_tuples(ROWS)
    store.run("CREATE VIEW theirs AS SELECT segment FROM scores")
    write(store, "scores", ROWS[1:])
    assert held(store, "theirs") == [(2,), (3,)]
    store.run("DROP VIEW theirs")
    write(store, "scores", ROWS.select(["segment"]))
    assert held(store, "scores") == [(1,), (2,), (3,)]


def test_only_a_table_of_our_own_making_is_replaced(store):
    for name in ("ours", "earlier", "widened"):
        write(store, name)
    store.run(
        "CREATE TABLE copied AS SELECT * FROM ours",
        "CREATE VIEW viewed AS SELECT * FROM ours",
        "ALTER TABLE earlier RENAME TO archived",
        "ALTER TABLE widened ADD COLUMN note text",
    )
    for name in ["copied", "viewed", "archived", "widened", *["COPIED"] * (store.kind != "postgres")]:
        with pytest.raises(SegmentryError, match="did not create"):
            write(store, name, ROWS[:1])
        assert len(held(store, name)) == 3


def test_names_stay_text_and_may_have_a_schema(store):
    schema = "main" if store.kind == "sqlite" else "crm"
    store.run("CREATE TABLE t (a int)", *["CREATE SCHEMA crm"] * (schema == "crm"))
    for name, spelled in [
        ('x"; DROP TABLE t; --', '"x""; DROP TABLE t; --"'),
        (f"{schema}.100% :select", f'{schema}."100% :select"'),
        (f'{schema}."a.b"', f'{schema}."a.b"'),
        ("order", '"order"'),
    ]:
        write(store, name)
        write(store, name)
        assert held(store, spelled) == as_tuples(ROWS)
    assert store.run("SELECT * FROM t") == []


def test_ids_are_not_forced_into_the_type_of_earlier_ones(store):
    write(store, "scores", ROWS.set_column(0, "id %s", [[7, 8, 9]]))
    rows = ROWS.set_column(0, "id %s", [["007", "07", "7"]])
    write(store, "scores", rows)
    assert held(store, "scores") == as_tuples(rows)


def test_a_schema_must_exist_and_may_hold_a_dot(store):
    with pytest.raises(SegmentryError, match="has no schema 'nowhere'"):
        write(store, "nowhere.scores")
    if store.kind != "sqlite":
        store.run('CREATE SCHEMA "crm.eu"')
        for name in ('"crm.eu".scores', '"CRM.eu"."scores"'):
            write(store, name)
        assert held(store, '"crm.eu".scores') == as_tuples(ROWS)


def test_mariadb_takes_a_schema():
    with opened("mariadb") as engine:
        engine.add_schema(schema := f"segmentry_sql_{os.getpid()}_crm")
        address = parse(f"mariadb://root@/?unix_socket={server('SEGMENTRY_TEST_MARIADB')}")
        rows = ROWS.rename_columns(["id", "segment"])
        for _ in range(2):
            write_table(rows.schema, [rows], address, TableName.parse(f'{schema}."a.b"'))
        engine.cursor.execute(f"SELECT * FROM {schema}.`a.b` ORDER BY segment")
        assert list(engine.cursor.fetchall()) == as_tuples(rows)
