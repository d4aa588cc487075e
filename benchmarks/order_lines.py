"""Ledgers of any size, and the script that an analyst would write for one."""

import json
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet

FIRST_DAY, DAYS = np.datetime64("2023-01-01", "s"), 731
LINES_PER_CUSTOMER = 20_000_000 / 750_000
LINES_PER_ORDER = 2.5
BATCH = 1_000_000
SILHOUETTE_ROWS = 10_000


def batches(lines: int, customers: int | None = None, seed: int = 0) -> Iterator[pa.Table]:
    """In the sequence of their times.

    Customers differ in pace, basket and lifetime, and 2% of lines are returns.
    """
    random, customers = np.random.default_rng(seed), customers or round(lines / LINES_PER_CUSTOMER)
    pace, price = random.gamma(1.2, size=customers) + 0.15, random.lognormal(2.3, 0.5, customers)
    joins = random.uniform(-0.6, 0.9, customers)
    leaves = np.maximum(joins, 0) + 0.1 + random.exponential(1.0, customers)
    numbered = 0
    size = min(BATCH, lines // 20)
    for start in range(0, lines, size):
        count, begin, end = min(size, lines - start), start / lines, min(start + size, lines) / lines
        order = np.cumsum(random.random(count) < 1 / LINES_PER_ORDER)
        chance = pace * ((joins <= end) & (leaves >= begin))
        buyer = random.choice(customers, order[-1] + 1, p=chance / chance.sum())[order]
        seconds = np.sort(random.uniform(begin, end, order[-1] + 1) * DAYS * 86_400).astype(int)[order]
        yield pa.table(
            {
                "order_id": _keys("O", numbered + order, 8),
                "customer_id": _keys("C", buyer, 7),
                "order_date": FIRST_DAY + seconds,
                "quantity": (1 + random.poisson(1.5, count)) * np.where(random.random(count) < 0.02, -1, 1),
                "unit_price": (price[buyer] * random.lognormal(0, 0.5, count)).round(2),
            }
        )
        numbered += order[-1] + 1


def _keys(letter: str, numbers: np.ndarray, digits: int) -> pa.Array:
    return pc.binary_join_element_wise(
        letter, pc.utf8_lpad(pa.array(numbers).cast(pa.string()), digits, "0"), ""
    )


def write_csv(tables: Iterator[pa.Table], path: Path) -> Path:
    with path.open("wb") as file:
        for place, table in enumerate(tables):
            options = pyarrow.csv.WriteOptions(include_header=not place, quoting_style="none")
            pyarrow.csv.write_csv(table, file, options)
    return path


def write_parts(tables: Iterator[pa.Table], folder: Path, per_part: int = 5) -> Path:
    """`per_part` counts batches."""
    folder.mkdir()
    for place, first in enumerate(tables):
        part = pa.concat_tables(
            [first, *(table for _, table in zip(range(per_part - 1), tables, strict=False))]
        )
        pyarrow.parquet.write_table(part, folder / f"part-{place:05}.parquet")
    return folder


def read_with_pandas(path: str) -> dict[str, float]:
    started = time.perf_counter()
    lines = pd.read_csv(path, parse_dates=["order_date"])
    return _facts(lines, started)


def read_with_arrow(path: str) -> dict[str, float]:
    """Told the types, and checking nothing: the least that a reader built on Arrow can take."""
    types = {"order_date": pa.timestamp("us"), "quantity": pa.int64(), "unit_price": pa.float64()}
    types |= dict.fromkeys(["order_id", "customer_id"], pa.large_string())
    started = time.perf_counter()
    table = pyarrow.csv.read_csv(path, convert_options=pyarrow.csv.ConvertOptions(column_types=types))
    return _facts(table.to_pandas(), started)


def read_with_segmentry(path: str) -> dict[str, float]:
    from segmentry import read_table

    started = time.perf_counter()
    return _facts(read_table(path), started)


def _facts(lines: pd.DataFrame, started: float) -> dict[str, float]:
    seconds = time.perf_counter() - started
    return {"seconds": seconds, "hash": int(pd.util.hash_pandas_object(lines[::101], index=False).sum())}


def plain_script(path: str) -> dict[str, float]:
    """Seconds for the roll-up by each of two libraries, and for the sweep.

    There is no back-test and no report.
    """
    import duckdb
    from sklearn.cluster import KMeans
    from sklearn.metrics import silhouette_score

    times = [time.perf_counter()]
    duckdb.sql(
        "SELECT customer_id, max(order_date), count(DISTINCT order_id), sum(quantity * unit_price) "
        "FROM read_csv($path) GROUP BY 1",
        params={"path": path},
    ).df()
    times.append(time.perf_counter())
    lines = pd.read_csv(path, parse_dates=["order_date"])
    lines["amount"] = lines["quantity"] * lines["unit_price"]
    customers = lines.groupby("customer_id").agg(
        recency=("order_date", "max"), orders=("order_id", "nunique"), spend=("amount", "sum")
    )
    customers["recency"] = (lines["order_date"].max() - customers["recency"]).dt.days
    times.append(time.perf_counter())
    logs = np.log1p(customers.clip(lower=0))
    points = ((logs - logs.mean()) / logs.std()).to_numpy()
    for k in range(2, 11):
        labels = KMeans(k, n_init=10, random_state=0).fit_predict(points)
        silhouette_score(points, labels, sample_size=SILHOUETTE_ROWS, random_state=0)
    times.append(time.perf_counter())
    return dict(zip(["duckdb", "pandas", "sweep"], np.diff(times).tolist(), strict=True))


if __name__ == "__main__":
    work = {
        one.__name__: one for one in (read_with_pandas, read_with_arrow, read_with_segmentry, plain_script)
    }[sys.argv[1]]
    print(json.dumps(work(sys.argv[2])))
