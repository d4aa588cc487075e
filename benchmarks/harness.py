"""Running a command, and measuring its time and the peak memory of all its processes."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import psutil
from threadpoolctl import threadpool_limits

from segmentry.common.threads import available_threads, meanwhile

ROOT = Path(__file__).parents[1]
BIN = Path(sys.executable).parent
SHARED = Path(os.environ.get("SEGMENTRY_SHARED", ROOT.parent / "shared"))
CARDS = Path(os.environ.get("SEGMENTRY_MIRROR") or ROOT / "data" / "credit_card") / "CC GENERAL.csv"
SAMPLE_SECONDS = 0.2  # the kernel walks every page to tell a share, which takes a core from the command


class Measured(NamedTuple):
    seconds: float
    gigabytes: float
    output: str

    @property
    def result(self) -> Any:
        return json.loads(self.output.splitlines()[-1])


def _memory(process: psutil.Process) -> int:
    """Its own pages, and its share of those that forks and libraries have in common, where the system tells."""
    try:
        if sys.platform == "linux":
            return process.memory_full_info().pss
        return process.memory_info().rss
    except psutil.NoSuchProcess:
        return 0


def measure(*command: object, cwd: Path = ROOT, env: dict[str, str] | None = None) -> Measured:
    with tempfile.TemporaryFile("w+") as output:
        started, peak = time.perf_counter(), 0
        process = subprocess.Popen(
            list(map(str, command)), cwd=cwd, env=os.environ | (env or {}), stdout=output, stderr=output
        )
        family = psutil.Process(process.pid)
        ended = meanwhile(lambda: (process.wait(), time.perf_counter() - started))
        while not wait([ended], SAMPLE_SECONDS).done:
            with suppress(psutil.Error):
                peak = max(peak, sum(map(_memory, [family, *family.children(recursive=True)])))
        status, seconds = ended.result()
        output.seek(0)
        text = output.read()
    if status:
        raise subprocess.CalledProcessError(status, command, print(text[-3000:]))
    return Measured(seconds, peak / 1e9, text)


def python(module: str, *arguments: object) -> Measured:
    return measure(sys.executable, "-W", "ignore", "-m", f"benchmarks.{module}", *arguments)


def each(work: Callable[[Any], Any], cases: Iterable[Any]) -> list[Any]:
    """In a process per core."""
    with ProcessPoolExecutor(available_threads(), initializer=threadpool_limits, initargs=(1,)) as pool:
        return list(pool.map(work, cases))


def table(title: str, *headings: str) -> None:
    print(f"\n## {title}\n")
    row(*headings)
    row(*["---"] * len(headings))


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
