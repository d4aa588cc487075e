"""Joins, derived columns, filters and databases, through the command line and the API.

PostgreSQL is timed if SEGMENTRY_TEST_POSTGRES names a server, in which a table is made and dropped.
"""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import urlencode

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa

import segmentry
from benchmarks import order_lines, tables
from benchmarks.harness import row, table
from benchmarks.ledgers import run_again, run_study

SIZES = (10_000, 1_000_000)
PLANS, TABLE = 500, "segmentry_benchmark"


def sources(scratch: Path) -> None:
    table("Preparing a table", "rows", "work", "segmentry run, seconds", "GB", "segment, seconds")
    for size in SIZES:
        preparations(scratch, size)
    table("Order lines by their source", "lines", "source", "seconds", "GB", "unchanged, seconds")
    for size in SIZES:
        lines = pa.concat_tables(order_lines.batches(size))
        file = order_lines.write_csv(iter([lines]), scratch / "lines.csv")
        timed_source(scratch, size, "CSV", file)
        with duckdb.connect(scratch / f"{size}.duckdb") as connection:
            connection.from_arrow(lines).create(TABLE)
        timed_source(scratch, size, "DuckDB", {"url": f"duckdb:///{size}.duckdb", "table": TABLE})
        with closing(sqlite3.connect(scratch / f"{size}.db")) as connection:
            lines.to_pandas().to_sql(TABLE, connection, index=False)
        timed_source(scratch, size, "SQLite", {"url": f"sqlite:///{size}.db", "table": TABLE})
        if server := os.environ.get("SEGMENTRY_TEST_POSTGRES"):
            with in_postgres(server, file) as url:
                timed_source(scratch, size, "PostgreSQL", {"url": url, "table": TABLE})


def preparations(scratch: Path, size: int) -> None:
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.lognormal(size=(size, 6)) + random.integers(0, 3, (size, 1)) * 4).round(2)
    frame = frame.add_prefix("x").assign(customer_id=np.arange(size), plan_id=random.integers(0, PLANS, size))
    file = tables.write_csv(iter([frame]), scratch / "members.csv")
    plans = pd.DataFrame({"plan_id": range(PLANS), "fee": random.lognormal(3, 0.5, PLANS).round(2)})
    plans.to_csv(scratch / "plans.csv", index=False)
    steps = {
        "as it is": {},
        "join": {"join": [{"data": str(scratch / "plans.csv"), "key": "plan_id"}]},
        "derive and where": {"derive": {"ratio": "x0 / x1"}, "where": "x2 > 0.5"},
    }
    for work, prepare in steps.items():
        run = run_study(scratch, {"data": file, "prepare": prepare})
        segmentry.segment(frame[:1_000], {"prepare": prepare})  # so that all is loaded
        started = time.perf_counter()
        segmentry.segment(frame, {"prepare": prepare})
        row(
            f"{size:,}",
            work,
            f"{run.seconds:.1f}",
            f"{run.gigabytes:.2f}",
            f"{time.perf_counter() - started:.1f}",
        )


def timed_source(scratch: Path, size: int, source: str, data: object) -> None:
    run = run_study(scratch, {"data": data})
    row(f"{size:,}", source, f"{run.seconds:.1f}", f"{run.gigabytes:.2f}", f"{run_again(scratch).seconds:.1f}")


@contextmanager
def in_postgres(server: str, file: Path) -> Iterator[str]:
    """Gives the server's URL."""
    import psycopg

    columns = "order_id text, customer_id text, order_date timestamp, quantity int, unit_price numeric(10, 2)"
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE TABLE {TABLE} ({columns})")
        try:
            with connection.cursor().copy(f"COPY {TABLE} FROM STDIN (FORMAT csv, HEADER)") as copy:
                copy.write(file.read_bytes())
            connection.execute(f"ANALYZE {TABLE}")
            options = psycopg.conninfo.conninfo_to_dict(server)
            yield f"postgresql:///{connection.info.dbname}?{urlencode(options)}"
        finally:
            connection.execute(f"DROP TABLE {TABLE}")
