"""What the rules ask about a job. Each finds it by the key in its wildcards."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from pydantic import TypeAdapter
from snakemake.io import ancient

from segmentry.common.disk import STEPS, write_atomically
from segmentry.common.threads import available_threads
from segmentry.runner.build import Job, Outside
from segmentry.runner.execution import Executor

RESULTS_VARIABLE = "SEGMENTRY_RUN"
_LIST = f"{STEPS}/jobs.json"

Wildcards = Any


class Jobs:
    def __init__(self, workflow: Any, results: Path) -> None:
        self._workflow, self._results = workflow, results
        self._by_key: dict[str, Job] = {}
        self.executor = Executor()
        os.environ[RESULTS_VARIABLE] = quote(str(results))
        # Snakemake's `workdir:` would make the folder, even in a dry run. A run that acts makes it as it
        # starts.
        if results.is_dir():
            os.chdir(results)

    @classmethod
    def of_live_run(cls, workflow: Any) -> "Jobs":
        """For a cluster's job. It never plans, so a change to the data or the settings cannot confuse it."""
        jobs = cls(workflow, Path(unquote(os.environ[RESULTS_VARIABLE])))
        jobs.add(TypeAdapter(list[Job]).validate_json(Path(_LIST).read_bytes()))
        return jobs

    def add(self, jobs: Iterable[Job]) -> None:
        self._by_key |= {job.key: job for job in jobs}

    def save(self) -> None:
        write_atomically(
            self._results / _LIST, TypeAdapter(list[Job]).dump_json([*self._by_key.values()]).decode()
        )

    def input(self, name: str) -> Callable[[Wildcards], list[str]]:
        """The files of that name which the chain gives the job.

        There may be none, or one per part or method.
        """

        def files(wildcards: Wildcards) -> list[str]:
            job = self._by_key[wildcards.key]
            if (found := job.outside.get(name)) and _can_declare(found):
                # The key covers its content, so its mtime plays no part.
                return [path if found.pending else ancient(path) for path in found.paths]
            makers = job.made.get(name, ())
            return [
                str(self._workflow.get_rule(step).output[name].apply_wildcards({"key": key}))
                for step, key in makers
            ]

        return files

    @property
    def is_local(self) -> bool:
        return bool(self._workflow.is_main_process and self._workflow.local_exec)

    def shares_process(self, job: Job) -> bool:
        return job.needs.small and self.is_local

    def threads(self, wildcards: Wildcards) -> int:
        """What the scheduler sets aside for the job."""
        job = self._by_key[wildcards.key]
        # Part of each job runs on one core, so jobs side by side beat one job on all the cores.
        rivals = max(job.needs.rivals, 2) if self._has_every_core else job.needs.rivals
        return 1 if self.shares_process(job) else max(1, min(job.needs.threads, self._cores // rivals))

    def _threads_to_use(self, job: Job, set_aside: int) -> int:
        if self.shares_process(job):  # such jobs take turns, so each may use the cores of all
            return min(job.needs.threads, self._cores)
        if self._has_every_core and job.needs.rivals <= self._cores:
            # Twice its share, so that no core idles while it runs alone, or once a rival has ended.
            return min(job.needs.threads, self._cores, 2 * set_aside + 1)
        return set_aside

    @property
    def _has_every_core(self) -> bool:
        """Then more threads than cores take nothing from anybody."""
        return self.is_local and self._cores >= available_threads()

    @property
    def _cores(self) -> int:
        return int(self._workflow.resource_settings.cores or 1)

    @property
    def resources(self) -> dict[str, Callable[[Wildcards], int]]:
        return {
            "mem_mb": lambda wildcards: self._by_key[wildcards.key].needs.mem_mb,
            "runtime": lambda wildcards: self._by_key[wildcards.key].needs.runtime,
        }

    @property
    def params(self) -> dict[str, Callable[[Wildcards], dict[str, Any]]]:
        return {
            "settings": lambda wildcards: self._by_key[wildcards.key].settings,
            "given": lambda wildcards: self._by_key[wildcards.key].given,
        }

    def run(self, wildcards: Wildcards, inputs: Any, outputs: Any, params: Any, log: Any, threads: int) -> None:
        """Hands a rule's files and params to workflow/scripts/step.py."""
        job = self._by_key[wildcards.key]
        files = {name: [*map(str, paths)] for name, paths in [*inputs.items()]}
        files |= {f"new_{name}": [str(path)] for name, path in outputs.items()}
        files |= {name: found.paths for name, found in job.outside.items() if not _can_declare(found)}
        shared = self.shares_process(job)
        threads = self._threads_to_use(job, threads)
        if job.step == "fit" and self.is_local:  # from here on, a core is often idle
            self.executor.ready_report()
        self.executor.run(job, files, dict(params.items()), Path(log[0]), threads, shared)


def _can_declare(found: Outside) -> bool:
    """Snakemake takes braces in an input's path for a wildcard, and has no escape for them."""
    return not any("{" in path for path in found.paths)
