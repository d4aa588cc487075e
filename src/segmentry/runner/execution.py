"""Running one job: in Snakemake's process if it is small, and otherwise in a process of its own."""

import json
import os
import shlex
import signal
import subprocess
import sys
import time
from collections.abc import Mapping
from contextlib import nullcontext, suppress
from pathlib import Path
from threading import Lock
from typing import Any

from segmentry.common.disk import write_atomically
from segmentry.common.home import HOME
from segmentry.runner.build import Job
from segmentry.runner.events import Event, tell
from segmentry.runner.script import run_script
from segmentry.steps.chain import CHAIN

SCRIPT = HOME / "workflow" / "scripts" / "step.py"
# More would only be idle threads, since every step limits BLAS to one.
ONE_BLAS_THREAD = dict.fromkeys(["OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OMP_NUM_THREADS"], "1")


class JobFailed(Exception):
    """Its cause is in the job's error file, and is told at the end of the run."""


class Executor:
    def __init__(self) -> None:
        # Imports and the libraries' settings belong to the process, so the steps in it take turns.
        self._turn = Lock()
        self._processes: set[subprocess.Popen[str]] = set()
        os.environ |= ONE_BLAS_THREAD

    def run(
        self,
        job: Job,
        files: Mapping[str, list[str]],
        params: Mapping[str, Any],
        log: Path,
        threads: int,
        shared: bool,
    ) -> None:
        arguments = [job.step, f"--threads={threads}"]
        arguments += [f"--{name}={path}" for name, paths in files.items() for path in paths]
        arguments += [f"--{name}={json.dumps(value)}" for name, value in params.items()]
        with self._turn if shared and not CHAIN[job.step].uses_kernel else nullcontext():
            started = time.monotonic()
            try:
                # In a file, since a long config would not fit on a command line.
                write_atomically(log.with_suffix(".args"), "\n".join(arguments))
                command = [sys.executable, "-P", str(SCRIPT), f"@{log.with_suffix('.args')}"]
                log.write_text(f"{shlex.join(command)}\n", encoding="utf-8")
                failure, output = run_script(arguments) if shared else self._spawn(command)
                with log.open("a", encoding="utf-8") as file:
                    file.write(output + failure)
                failure += f" The details are in {log}." if failure and output else ""
            except OSError as error:
                failure = f"The {job.step} step stopped: {error.strerror}."
        if failure:
            _record(job, failure)
            raise JobFailed(job.title)
        step = f"{job.step} {job.detail}".strip()
        tell(Event("done", f"{job.title}: {step} ({time.monotonic() - started:.1f} s)", job.study))

    def _spawn(self, command: list[str]) -> tuple[str, str]:
        """The cause of its failure, if any, which the script prints alone; and the rest of its output."""
        with subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8", errors="replace"
        ) as process:
            self._processes.add(process)
            failure, output = process.communicate()
            self._processes.discard(process)
        if process.returncode < 0:
            cause = ", perhaps for want of memory" * (process.returncode == -signal.SIGKILL)
            return f"A step was ended by {signal.Signals(-process.returncode).name}{cause}.", output
        return (failure.strip() or "A step could not start.") * bool(process.returncode), output

    def terminate(self) -> None:
        for process in list(self._processes):
            with suppress(ProcessLookupError):
                process.terminate()
        if kernel := sys.modules.get("segmentry.report.kernel"):  # which no run without a report imports
            kernel.KERNEL.interrupt()


def _record(job: Job, failure: str) -> None:
    try:
        write_atomically(Path(job.error_file), failure)
    except OSError:  # a full disk has no room for the note either
        tell(Event("error", f"{job.title}: {failure}", job.study))
