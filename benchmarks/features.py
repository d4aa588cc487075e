"""Size limits, edits, outcomes, lists, scoring and slides: as commands and as calls, on small and large
tables.
"""

import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

import segmentry
from benchmarks import tables
from benchmarks.harness import BIN, measure, row, table
from segmentry.steps.slides import make_slides

SIZES = [2_000, 1_000_000]
SETTINGS = {
    "four segments": {},
    "with two outcomes": {"columns": {"outcomes": ["left", "later_spend"]}},
    "with a least share": {"fit": {"k": 4, "min_share": 0.23}},
    "with a merge and a split": {"edit": {"merge": [[3, 4]], "split": {1: 2}}},
}
Timings = dict[str, float]


def customers(rows: int) -> pd.DataFrame:
    random = np.random.default_rng(0)
    frame = pd.concat(tables.resampled_cards(rows), ignore_index=True)
    return frame.assign(
        left=np.where(random.random(rows) < 0.3 - 0.2 * frame["PURCHASES_FREQUENCY"], "yes", "no"),
        later_spend=(frame["PURCHASES"] * random.lognormal(0, 0.5, rows)).round(2),
    )


def study(changes: dict[str, object]) -> dict[str, object]:
    return {"fit": {"k": 4}, "columns": {"ignore": ["left", "later_spend"]}, **changes}


def commands(file: Path, scratch: Path) -> Timings:
    """Each setting is tried on the results so far, as a user would."""
    found, results, config = {}, scratch / "results", scratch / "config.yaml"
    for name, changes in SETTINGS.items():
        config.write_text(yaml.safe_dump({"studies": {"shop": {"data": str(file), **study(changes)}}}))
        found[name] = measure(BIN / "segmentry", "run", "--config", config, "--out", results).seconds
    version = results / "shop" / "latest"
    for name, arguments in {
        "scoring": ["score", version, file, "--out", scratch / "scored.csv"],
        "a list": ["export", version, "--out", scratch / "list.csv"],
        "a list with a column of the data": ["export", version, "--column=BALANCE", "--out", scratch / "l.csv"],
        "one segment's list as xlsx": ["export", version, "--segment=2", "--out", scratch / "list.xlsx"],
    }.items():
        found[name] = measure(BIN / "segmentry", *arguments).seconds
    return found


def calls(frame: pd.DataFrame, scratch: Path) -> Timings:
    def timed(function: Callable[..., object], *arguments: object, **options: object) -> float:
        started = time.perf_counter()
        function(*arguments, **options)
        return time.perf_counter() - started

    segmentry.segment(frame[:300])  # pays for the imports
    version, export = scratch / "results" / "shop" / "latest", segmentry.export_list
    return {
        **{name: timed(segmentry.segment, frame, study(changes)) for name, changes in SETTINGS.items()},
        "scoring": timed(segmentry.load_model(version).predict, frame),
        "a list": timed(export, version, scratch / "a.csv"),
        "a list with a column of the data": timed(export, version, scratch / "b.csv", columns=["BALANCE"]),
        "one segment's list as xlsx": timed(export, version, scratch / "c.xlsx", segments=[2]),
        "the slides": timed(make_slides, version, scratch / "slides.pptx"),
    }


def features(scratch: Path) -> None:
    columns = {}
    for rows in SIZES:
        (folder := scratch / str(rows)).mkdir()
        frame = customers(rows)
        columns[f"command, {rows:,} rows"] = commands(
            tables.write_csv(iter([frame]), folder / "customers.csv"), folder
        )
        columns[f"call, {rows:,} rows"] = calls(frame, folder)
    table("Features, in seconds", "work", *columns)
    for work in max(columns.values(), key=len):
        row(work, *(f"{found[work]:.2f}" if work in found else "" for found in columns.values()))
