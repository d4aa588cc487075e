"""Running a command, and measuring its time and the peak memory of all its processes."""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import psutil

ROOT = Path(__file__).parents[1]
BIN = Path(sys.executable).parent
SHARED = Path(os.environ.get("SEGMENTRY_SHARED", ROOT.parent / "shared"))
CARDS = Path(os.environ.get("SEGMENTRY_MIRROR") or ROOT / "data" / "credit_card") / "CC GENERAL.csv"


class Measured(NamedTuple):
    seconds: float
    gigabytes: float
    output: str

    @property
    def result(self) -> Any:
        return json.loads(self.output.splitlines()[-1])


def measure(*command: object, cwd: Path = ROOT, env: dict[str, str] | None = None) -> Measured:
    with tempfile.TemporaryFile("w+") as output:
        started, peak = time.perf_counter(), 0
        process = psutil.Popen(
            list(map(str, command)), cwd=cwd, env=os.environ | (env or {}), stdout=output, stderr=output
        )
        while True:
            try:
                status = process.wait(0.1)
                break
            except psutil.TimeoutExpired:
                with suppress(psutil.Error):
                    peak = max(
                        peak, sum(p.memory_info().rss for p in [process, *process.children(recursive=True)])
                    )
        seconds = time.perf_counter() - started
        output.seek(0)
        text = output.read()
    if status:
        raise subprocess.CalledProcessError(status, command, print(text[-3000:]))
    return Measured(seconds, peak / 1e9, text)


def python(module: str, *arguments: object) -> Measured:
    return measure(sys.executable, "-W", "ignore", "-m", f"benchmarks.{module}", *arguments)


def table(title: str, *headings: str) -> None:
    print(f"\n## {title}\n")
    row(*headings)
    row(*["---"] * len(headings))


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
