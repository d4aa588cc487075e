"""Small tables of our own making, and the product run as a user runs it."""

import json
import os
import re
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest
import yaml

from segmentry.clean.cleaning import FrameRows, clean
from segmentry.config.load import load_study
from segmentry.ingest.table import type_frame, wanted_types
from segmentry.scale.scaling import scale

ROOT = Path(__file__).parents[1]
BIN = Path(sys.executable).parent
SHARED = Path(os.environ.get("SEGMENTRY_SHARED", ROOT.parent / "shared"))
QUICK = {"sweep": {"k_max": 6, "methods": []}}


def shared(relative):
    if not (SHARED / relative).exists():
        pytest.skip(f"needs {relative}, which other people published; set SEGMENTRY_SHARED")
    return SHARED / relative


def customers(rows=240, seed=0):
    """Three planted segments, which take the rows in turn."""
    random, kind = np.random.default_rng(seed), np.arange(rows) % 3
    return pd.DataFrame(
        {
            "customer_id": [f"{number:04}" for number in range(1, rows + 1)],
            "spend": (np.array([120, 900, 7000])[kind] * random.lognormal(0, 0.2, rows)).round(2),
            "visits": random.poisson(np.array([90, 15, 45])[kind]),
            "balance": (np.array([-900, 4000, 12000])[kind] + random.normal(0, 700, rows)).round(),
            "city": random.choice(["Zürich", "Oslo", "NA"], rows),
            "joined": pd.Timestamp("2021-03-15") + pd.to_timedelta(random.integers(0, 700, rows), "D"),
        }
    )


def prepared(frame, settings=None):
    """The sample, the cleaning, the recipe and the space."""
    study = load_study(settings)
    typed, reading = type_frame(frame, study.read, wanted_types(study.columns))
    sample, cleaning = clean(FrameRows(typed), reading, study)
    return sample, cleaning, *scale(sample, cleaning, study)


def blobs(rows=300, axes=4, groups=4, spread=1.0, seed=0):
    random = np.random.default_rng(seed)
    return random.normal(0, 4, (groups, axes))[np.arange(rows) % groups] + random.normal(
        0, spread, (rows, axes)
    )


def run(*command, cwd=ROOT, fails=False, **env):
    done = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env=os.environ | env,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert (done.returncode != 0) == fails, done.stdout[-4000:]
    assert "Traceback" not in done.stdout, done.stdout[-4000:]
    return done.stdout


def segmentry(*arguments, **options):
    return run(BIN / "segmentry", *arguments, **options)


def survivors(processes):
    """Those that still run after a minute. One that has died counts as gone, even if nobody has reaped it."""

    def runs(process):
        with suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    for _ in range(1_200):
        if not (processes := list(filter(runs, processes))):
            break
        time.sleep(0.05)
    return processes


class Project:
    """A folder with data, a config and results, run through real Snakemake."""

    def __init__(self, folder):
        self.folder, self.results = folder, folder / "my results"

    def add(self, name, frame):
        path = self.folder / "data" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        frame.to_parquet(path) if name.endswith(".parquet") else frame.to_csv(path, index=False)
        return path

    def configure(self, **studies):
        config = {"studies": {name: {**QUICK, **settings} for name, settings in studies.items()}}
        (self.folder / "config.yaml").write_text(yaml.safe_dump(config))

    def command(self, *arguments):
        config = ["--configfile", self.folder / "config.yaml", "--config", f"results={self.results}"]
        return [BIN / "snakemake", *arguments, *config]

    def run(self, *arguments, **options):
        return run(*self.command(*arguments), **options)

    def read(self, path, name="summary.json"):
        return json.loads((self.results / path / name).read_bytes())


def steps_run(output):
    return set(re.findall(r"^segmentry: Done: \S+ (\w+)", output, re.MULTILINE))
