"""Large ledgers, from their lines to the report."""

import json
import os
import shutil
from pathlib import Path
from typing import Any

from benchmarks import order_lines
from benchmarks.harness import BIN, Measured, measure, python, row, table

LINES = 20_000_000
READERS = ["segmentry", "pandas", "arrow"]


def run_study(scratch: Path, study: dict[str, Any]) -> Measured:
    """From nothing, with the results in `scratch / "results"`."""
    shutil.rmtree(scratch / "results", ignore_errors=True)
    (scratch / "config.yaml").write_text(json.dumps({"studies": {"shop": study}}, default=str))
    os.sync()  # so that the run is not billed for writing its input
    return run_again(scratch)


def run_again(scratch: Path) -> Measured:
    return measure(BIN / "segmentry", "run", "--config", scratch / "config.yaml", "--out", scratch / "results")


def ledgers(scratch: Path) -> None:
    table("Order lines", "work", "seconds", "GB", "peer", "its seconds", "against ours")

    def compared(work: str, seconds: float, gigabytes: float, peer: str, theirs: float) -> None:
        row(work, f"{seconds:.1f}", f"{gigabytes:.2f}", peer, f"{theirs:.1f}", f"{theirs / seconds:.2f}×")

    file = order_lines.write_csv(order_lines.batches(LINES), scratch / "orders.csv")
    rounds = [[python("order_lines", f"read_with_{one}", file) for one in READERS] for _ in range(3)]
    assert len({run.result["hash"] for runs in rounds for run in runs}) == 1, "the readers' tables differ"
    ours, *peers = (
        sorted(runs, key=lambda run: run.result["seconds"])[1] for runs in zip(*rounds, strict=True)
    )
    for run, peer in zip(
        peers, ["pandas.read_csv, dates parsed", "Arrow's reader, told the types"], strict=True
    ):
        work = f"read_table, {LINES:,} lines, the median of three"
        compared(work, ours.result["seconds"], ours.gigabytes, peer, run.result["seconds"])

    one, plain = run_study(scratch, {"data": file}), python("order_lines", "plain_script", file).result
    for library, name in [("duckdb", "DuckDB"), ("pandas", "pandas")]:
        seconds = plain[library] + plain["sweep"]
        compared(f"{LINES:,} lines of CSV to the report", *one[:2], f"a script with {name}", seconds)

    twelve = {"every": "month", "window": "13m"}  # of the 24 months, twelve then have a full window
    monthly = run_study(scratch, {"data": file, "prepare": {"transactions": twelve}})
    drops = len(list(scratch.glob("results/shop/drops/*")))
    compared(f"{drops} monthly drops from those lines", *monthly[:2], "ours, one drop", one.seconds)
    file.unlink()

    runs = []
    for lines in (LINES, 10 * LINES):
        folder = order_lines.write_parts(order_lines.batches(lines), scratch / "parts")
        runs.append(run_study(scratch, {"data": folder}))
        compared(f"{lines:,} lines in Parquet parts", *runs[-1][:2], f"ours at {LINES:,}", runs[0].seconds)
        shutil.rmtree(folder)
