"""The reader beside pandas, on clean CSV files of about 100 MB in several shapes."""

import json
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
import pyarrow.csv

from benchmarks.harness import python, row, table
from segmentry import read_table

DATE = "date"


def _words(random: np.random.Generator, distinct: int, rows: int) -> pd.Series:
    letters = random.choice(list("abdeghiklmnoprstu"), (distinct, 7))
    return (
        pd.Series(["".join(word) for word in letters])
        .take(random.integers(0, distinct, rows))
        .set_axis(range(rows))
    )


def _numbers(random: np.random.Generator, rows: int, columns: int) -> pd.DataFrame:
    kinds = [
        lambda: random.lognormal(5, 1, rows).round(2),
        lambda: pd.array(random.poisson(8, rows)),
        lambda: random.random(rows).round(6),
    ]
    return pd.DataFrame({f"x{place}": kinds[place % 3]() for place in range(columns)})


def _shapes() -> Iterator[tuple[str, pd.DataFrame, dict[str, str]]]:
    """Each with its arguments for `to_csv`."""
    random, rows = np.random.default_rng(0), 1_000_000
    times = np.datetime64("2023-01-01", "s") + np.sort(random.integers(0, 6 * 10**7, rows))
    first, last, keys = _words(random, 500, rows), _words(random, 6_000, rows), pd.Series(range(rows))
    people = {
        "customer_id": keys,
        "name": first.str.title() + " " + last.str.title(),
        "email": first + "." + last + "@example.org",
        "city": _words(random, 900, rows),
        DATE: times,
    }
    yield (
        "names and e-mail addresses",
        _numbers(random, rows, 3).assign(**people)[[*people, "x0", "x1", "x2"]],
        {},
    )
    product = _words(random, 4_000, rows)
    lines = {
        "order_id": "ORD-" + (keys // 3).astype(str),
        "customer_id": "C" + pd.Series(random.integers(0, 300_000, rows)).astype(str),
        "product": product + " " + product.str[::-1] + ", set of 3",
        DATE: times,
    }
    ledger = pd.DataFrame(lines).join(_numbers(random, rows, 3))
    yield "a ledger with quoted descriptions, CRLF", ledger, {"lineterminator": "\r\n"}
    numbers = _numbers(random, rows, 17)
    yield "17 columns of numbers", numbers, {}
    yield "those with decimal commas", numbers, {"sep": ";", "decimal": ","}
    gaps = numbers.mask(random.random(numbers.shape) < 0.2)
    yield "those with a fifth blank", gaps, {}
    yield "those with a fifth NA", gaps, {"na_rep": "NA"}
    yield "200 columns of numbers", _numbers(random, rows // 10, 200), {}


def reading(scratch: Path) -> None:
    table("Reading, the median of three", "file", "MB", "seconds", "pandas", "against ours", "Arrow alone")
    file = scratch / "table.csv"
    for name, frame, form in _shapes():
        frame.to_csv(file, index=False, **form)
        arguments = file, form.get("sep", ","), form.get("decimal", "."), *frame.columns.intersection([DATE])
        rounds = [
            [python("reading", one, *arguments).result for one in ("ours", "pandas", "arrow")] for _ in range(3)
        ]
        ours, theirs, arrow = map(median, zip(*rounds, strict=True))
        size = file.stat().st_size // 10**6
        row(name, size, f"{ours:.2f}", f"{theirs:.2f}", f"{theirs / ours:.2f}×", f"{arrow:.2f}")


def _seconds(reader: str, path: str, separator: str, decimal: str, *dates: str) -> float:
    started = time.perf_counter()
    if reader == "ours":
        read_table(path)
    elif reader == "pandas":
        pd.read_csv(path, sep=separator, decimal=decimal, parse_dates=list(dates) or None)
    else:
        options = (
            pyarrow.csv.ParseOptions(delimiter=separator),
            pyarrow.csv.ConvertOptions(decimal_point=decimal),
        )
        pyarrow.csv.read_csv(path, None, *options).to_pandas()
    return time.perf_counter() - started


if __name__ == "__main__":
    print(json.dumps(_seconds(*sys.argv[1:])))
