"""Small runs beside the first release, which is taken from this repository's history."""

import os
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from statistics import median

import pandas as pd

from benchmarks import tables
from benchmarks.harness import BIN, CARDS, measure, row, table

FIRST_RELEASE = "a4d3cb6"
ROUNDS = 3


def checkout(commit: str, folder: Path) -> Path:
    folder.mkdir()
    measure("git", "archive", "--output", folder / "tree.tar", commit)
    shutil.unpack_archive(folder / "tree.tar", folder)
    measure(sys.executable, "-m", "compileall", "-q", folder / "src")
    return folder


def waiting(scratch: Path) -> None:
    homes = [checkout(commit, scratch / name) for name, commit in [("now", "HEAD"), ("first", FIRST_RELEASE)]]
    small = tables.write_csv(iter([pd.read_csv(CARDS)[:500]]), scratch / "small.csv")
    (scratch / "monthly").mkdir()
    for month in range(1, 7):
        tables.write_csv(
            tables.resampled_cards(5_000, seed=month), scratch / "monthly" / f"2025-{month:02}.csv"
        )

    def timed(home: Path, *command: object) -> float:
        for folder in [home / "results", *(home / "data").glob("*/")]:
            shutil.rmtree(folder, ignore_errors=True)
        os.sync()
        return measure(*command, cwd=home, env={"PYTHONPATH": str(home / "src")}).seconds

    works: dict[str, Callable[[Path], float]] = {
        "`segmentry run`, 500 rows": lambda home: timed(home, BIN / "segmentry", "run", small),
        "six drops of 5,000 rows": lambda home: timed(home, BIN / "segmentry", "run", scratch / "monthly"),
        "the credit-card study": lambda home: timed(home, BIN / "snakemake", "--config", "only=credit_card"),
        "`make run`, once installed": lambda home: timed(home, BIN / "snakemake"),
    }
    for home in homes:  # compiles the kernels
        timed(home, BIN / "snakemake", "--config", "only=credit_card")
    table(f"Waiting, the median of {ROUNDS} runs", "work", "seconds", FIRST_RELEASE, "as fast")
    for name, work in works.items():
        now, first = map(median, zip(*([work(home) for home in homes] for _ in range(ROUNDS)), strict=True))
        row(name, f"{now:.1f}", f"{first:.1f}", f"{first / now:.2f}×")
