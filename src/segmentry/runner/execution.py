"""Running one job: in Snakemake's process if it is small, and otherwise in a process of its own."""

import json
import os
import shlex
import sys
from collections.abc import Mapping
from concurrent.futures import Future
from contextlib import nullcontext
from importlib import import_module
from pathlib import Path
from threading import Lock
from typing import Any

from segmentry.common.disk import write_atomically
from segmentry.common.home import HOME
from segmentry.common.progress import listening
from segmentry.common.threads import meanwhile
from segmentry.runner.build import Job
from segmentry.runner.events import Event, Running, tell
from segmentry.runner.forks import FORKS, ONE_BLAS_THREAD
from segmentry.runner.script import run_script
from segmentry.steps.chain import CHAIN

SCRIPT = HOME / "workflow" / "scripts" / "step.py"
_REPORT_IMPORTS = ["papermill", "segmentry.steps.on_disk", CHAIN["report"].module]


class JobFailed(Exception):
    """Its cause is in the job's error file, and is told at the end of the run."""


class Executor:
    def __init__(self) -> None:
        # Imports and the libraries' settings belong to the process, so the steps in it take turns.
        self._turn = Lock()
        self._readying: Future[None] | None = None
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
        takes_turn = shared and not CHAIN[job.step].uses_kernel
        with self._turn if takes_turn else nullcontext():
            running = Running(f"{job.title}: {job.step} {job.detail}".strip(), job.study)
            try:
                # In a file, since a long config would not fit on a command line.
                write_atomically(log.with_suffix(".args"), "\n".join(arguments))
                command = [sys.executable, "-P", str(SCRIPT), f"@{log.with_suffix('.args')}"]
                log.write_text(f"{shlex.join(command)}\n", encoding="utf-8")
                bare = log.stat().st_size
                with listening(running.tell_progress) if takes_turn else nullcontext():
                    failure, details = (
                        run_script(arguments) if shared else FORKS.run(arguments, log, running.tell_progress)
                    )
                has_details = details or log.stat().st_size > bare
                with log.open("a", encoding="utf-8") as file:
                    file.write(details + failure)
                failure += f" The details are in {log}." if failure and has_details else ""
            except OSError as error:
                failure = f"The {job.step} step stopped: {error.strerror}."
        running.end(succeeded=not failure)
        if failure:
            _record(job, failure)
            raise JobFailed(job.title)

    def ready_report(self) -> None:
        """Starts the kernel, and imports what the report needs in this process, while other ones work."""

        def ready() -> None:
            with self._turn:
                from segmentry.report.kernel import KERNEL

                KERNEL.start()
                for module in _REPORT_IMPORTS:
                    import_module(module)
                import_module("segmentry.report.markup").compile_templates()

        self._readying = self._readying or meanwhile(ready)

    def terminate(self) -> None:
        FORKS.interrupt()
        if kernel := sys.modules.get("segmentry.report.kernel"):  # which no run without a report imports
            kernel.KERNEL.interrupt()


def _record(job: Job, failure: str) -> None:
    try:
        write_atomically(Path(job.error_file), failure)
    except OSError:  # a full disk has no room for the note either
        tell(Event("error", f"{job.title}: {failure}", job.study))
