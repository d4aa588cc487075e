"""Segmentry beside its peers. Name parts to run only those: python -m benchmarks.speed kernels study"""

import json
import os
import shutil
import sys
import time
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import get_args

import numpy as np
import pandas as pd

import segmentry
from benchmarks import tables
from benchmarks.features import features
from benchmarks.harness import BIN, CARDS, Measured, measure, python, row, table
from benchmarks.ledgers import ledgers
from benchmarks.reading import reading
from benchmarks.sources import sources
from benchmarks.waiting import waiting
from segmentry.config.clustering import MATCHING_DISTANCES, DistanceName
from segmentry.config.methods import Method

INTELEX = ["scikit-learn-intelex"] if find_spec("sklearnex") else []
FAISS = ["faiss, 10,000 points per centroid", "faiss, defaults"]
SHAPES = ["wide", "many clusters", "no clusters"]


@cache
def contender(*arguments: str) -> Measured:
    return python("contenders", *arguments)


def kmeans_rows(shape: str, peers: list[str]) -> None:
    ours, baseline = (
        contender("kmeans", "Segmentry", shape).result[0],
        contender("kmeans", "scikit-learn", shape).result[1],
    )
    for peer in ["Segmentry", "scikit-learn", *peers]:
        run = contender("kmeans", peer, shape)
        seconds, sse = run.result
        row(
            shape,
            peer,
            f"{seconds:.2f}",
            f"{seconds / ours:.1f}×",
            f"{np.max(np.divide(sse, baseline)) - 1:+.3%}",
            f"{run.gigabytes:.2f}",
        )


def kernels(_: Path) -> None:
    table(
        "k-means, k = 2..10",
        "table",
        "library",
        "seconds",
        "against ours",
        "worst SSE against scikit-learn",
        "GB",
    )
    kmeans_rows("cards", [*INTELEX, *FAISS])
    for shape in SHAPES:
        kmeans_rows(shape, [*INTELEX, FAISS[1]])
    table("The credit-card rows", "work", "library", "seconds", "against ours", "same answers", "GB")
    for work, peers in [("silhouettes", []), ("dbscan", INTELEX)]:
        ours, answer = contender(work, "Segmentry").result
        for peer in ["Segmentry", "scikit-learn", *peers]:
            run = contender(work, peer)
            same = np.allclose(run.result[1], answer, rtol=0, atol=1e-6)
            row(
                work,
                peer,
                f"{run.result[0]:.2f}",
                f"{run.result[0] / ours:.1f}×",
                "yes" if same else "no",
                f"{run.gigabytes:.2f}",
            )


def pipeline(path: Path, results: Path, env: dict[str, str] | None = None) -> Measured:
    shutil.rmtree(results, ignore_errors=True)
    os.sync()  # so that the run is not billed for writing its input
    return measure(BIN / "segmentry", "run", path, "--out", results, env=env)


def compared(work: str, ours: Measured, peer: str, seconds: float) -> None:
    row(
        work,
        f"{ours.seconds:.1f}",
        f"{ours.gigabytes:.2f}",
        peer,
        f"{seconds:.1f}",
        f"{seconds / ours.seconds:.2f}×",
    )


def whole_runs(title: str) -> None:
    table(title, "work", "seconds", "GB", "peer", "its seconds", "against ours")


def study(scratch: Path) -> None:
    whole_runs("The credit-card study")
    # The first run compiles the kernels, should they not be yet.
    runs = [
        measure(BIN / "snakemake", "--config", "only=credit_card", f"results={scratch / name}") for name in "ab"
    ]
    compared("snakemake, report included", runs[1], "a scikit-learn script", contender("plain_study").seconds)


def large(scratch: Path) -> None:
    whole_runs("CSV to report")
    results = scratch / "results"
    million = pipeline(tables.write_csv(tables.resampled_cards(10**6), scratch / "million.csv"), results)
    compared(
        "1,000,000 × 17",
        million,
        "scikit-learn's sweep alone",
        contender("kmeans", "scikit-learn", "cards").result[0],
    )
    scored = measure(
        BIN / "segmentry",
        "score",
        results / "million/latest",
        scratch / "million.csv",
        "--out",
        scratch / "s.csv",
    )
    compared("score, 1,000,000 × 17", scored, "our whole run", million.seconds)
    file = tables.write_csv(tables.resampled_cards(10**7), scratch / "ten_million.csv")
    compared("10,000,000 × 17", pipeline(file, results), "ours at 1,000,000", million.seconds)
    file.unlink()
    for parts in (4, 20):
        folder = scratch / f"parts{parts}"
        folder.mkdir()
        for place, batch in enumerate(tables.resampled_cards(parts * 500_000)):
            batch.to_parquet(folder / f"part-{place:05}.parquet")
        work = f"{parts * 500_000:,} × 17 in {parts} Parquet parts"
        compared(work, pipeline(folder, results), "ours at 1,000,000", million.seconds)


def shapes(scratch: Path) -> None:
    table("CSV to report, other shapes", "shape", "rows × columns", "seconds", "GB", "result")
    for shape in [*SHAPES, "mostly categories"]:
        frame = tables.shaped(shape)
        run = pipeline(tables.write_csv(iter([frame]), scratch / "table.csv"), scratch / "results")
        summary = json.loads((scratch / "results/table/latest/summary.json").read_bytes())
        size = f"{len(frame):,} × {frame.shape[1]}"
        row(shape, size, f"{run.seconds:.1f}", f"{run.gigabytes:.2f}", f"{summary['k']}, {summary['verdict']}")


def idle(scratch: Path) -> None:
    (scratch / "data" / "monthly").mkdir(parents=True)
    for month in range(36):
        path = scratch / "data" / "monthly" / f"{2022 + month // 12}-{month % 12 + 1:02}.csv"
        tables.write_csv(tables.resampled_cards(300, seed=month), path)
    (scratch / "config.yaml").write_text("studies: {monthly: {sweep: {methods: [], k_max: 4}}}")
    (scratch / "Snakefile").write_text("rule all:\n    input: 'config.yaml'\n")
    ours = [
        BIN / "snakemake",
        "--configfile",
        scratch / "config.yaml",
        "--config",
        f"results={scratch / 'results'}",
    ]
    measure(*ours)
    whole_runs("Nothing to do")
    empty = min(measure(BIN / "snakemake", "--cores", "all", cwd=scratch) for _ in range(5))
    compared("36 drops", min(measure(*ours) for _ in range(5)), "an empty workflow", empty.seconds)


def small(scratch: Path) -> None:
    table("Small things", "work", "seconds")
    cards = pd.read_csv(CARDS)
    file = tables.write_csv(iter([cards[:500]]), scratch / "small.csv")
    row("segmentry --help", f"{measure(BIN / 'segmentry', '--help').seconds:.2f}")
    first = pipeline(file, scratch / "results", {"NUMBA_CACHE_DIR": str(scratch / "numba")})
    row("segmentry run, 500 rows, the first after installing", f"{first.seconds:.1f}")
    row("segmentry run, 500 rows", f"{pipeline(file, scratch / 'results').seconds:.1f}")
    scored = measure(
        BIN / "segmentry", "score", scratch / "results/small/latest", file, "--out", scratch / "s.csv"
    )
    row("segmentry score, 500 rows", f"{scored.seconds:.2f}")
    script = f"import segmentry; segmentry.segment(segmentry.read_table({str(file)!r}))"
    row("segment, 500 rows, in a new process", f"{measure(sys.executable, '-c', script).seconds:.2f}")

    def call(work: str, frame: pd.DataFrame, **fit: str) -> None:
        settings = {"fit": fit, "sweep": {"methods": []}} if fit else None
        segmentry.segment(frame[:300], settings)
        started = time.perf_counter()
        segmentry.segment(frame, settings)
        row(work, f"{time.perf_counter() - started:.2f}")

    call("segment, 500 rows, once loaded", cards[:500])
    grouped = pd.DataFrame(tables.points("wide")[:9_000, :17] * 1.0).add_prefix("x")
    grouped += np.random.default_rng(0).normal(0, 2, (4, 17))[np.arange(9_000) % 4]
    for method in get_args(Method):
        call(f"segment, 9,000 × 17, {method}", grouped, method=method)
    for distance in get_args(DistanceName)[1:]:
        call(
            f"segment, 9,000 × 17, {distance}",
            grouped > 0 if distance in MATCHING_DISTANCES else grouped,
            distance=distance,
        )


if __name__ == "__main__":
    parts = {
        part.__name__: part
        for part in (kernels, study, large, reading, ledgers, sources, shapes, features, idle, small, waiting)
    }
    print(f"{os.cpu_count()} cores")
    for name in sys.argv[1:] or parts:
        with TemporaryDirectory() as folder:
            parts[name](Path(folder))
