"""One run of the workflow, as the Snakefile sees it. Nothing is written until `start`."""

import gc
import logging
import os
import shutil
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from segmentry.common.disk import STEPS, lock
from segmentry.common.errors import SegmentryError
from segmentry.common.start_up import collect_seldom
from segmentry.common.threads import available_threads
from segmentry.runner.conclusion import conclude, remarks, reproduction
from segmentry.runner.events import Event, tell
from segmentry.runner.execution import JobFailed
from segmentry.runner.fetch import Fetched, fetch_all, has_remote_data, plan_fetched
from segmentry.runner.forks import FORKS
from segmentry.runner.jobs import Jobs, Wildcards
from segmentry.runner.keys import HASHES, HashCache
from segmentry.runner.plan import StudyPlan
from segmentry.runner.settings import resolve
from segmentry.versions.front_page import FRONT_PAGE, check_front_page_is_ours, is_current, write_front_page
from segmentry.versions.history import Standing
from segmentry.versions.publish import is_recorded

WORTH_CACHING = 100e6  # bytes that were hashed anew; fewer take under a second


@contextmanager
def _plainly() -> Iterator[None]:
    try:
        yield
    except (SegmentryError, OSError) as error:
        for line in str(error).splitlines():
            tell(Event("error", line))
        sys.exit(1)


class Session:
    def __init__(self, workflow: Any, config: Mapping[str, Any]) -> None:
        if (
            workflow.resource_settings.cores is None
        ):  # here, since a default in our profile would beat the user's
            workflow.resource_settings.cores = available_threads()
            workflow.register_resource("_cores", available_threads())
        collect_seldom()
        self._workflow, self._acting, self._reproducing = workflow, False, False
        with _plainly():
            self._settings = resolve(config, [Path(file) for file in workflow.overwrite_configfiles])
        self.results = self._settings.results
        self.jobs = Jobs(workflow, self.results)
        self.scratch = f"{STEPS}/runs/{os.urandom(4).hex()}"  # for outputs that must be made anew in every run
        self._hashes = HashCache(self.results / HASHES)
        self._plans: dict[str, StudyPlan] = {}
        self._fetched, self._stopping = Fetched(), threading.Event()
        for name in self._settings.chosen:
            self._plan(name)
        self._absent = {
            name: plan.study
            for name, plan in self._plans.items()
            if not plan.has_data and not plan.problem
            if plan.study.download or plan.study.simulate or has_remote_data(plan.study)
        }
        self._arrived: set[str] = set()  # studies whose plans are older than their data

    def _plan(self, name: str) -> StudyPlan:
        study, command = self._settings.studies[name], self._settings.command.replace("{study}", name)
        plan = self._plans[name] = plan_fetched(name, study, self._fetched, self.results, self._hashes, command)
        self.jobs.add(plan.jobs)
        if self._acting:
            self._start_server()
        if self._acting and not self._is_one_process:
            self.jobs.save()
        return plan

    def _start_server(self) -> None:
        """As soon as a job is known to need it."""
        jobs = (job for plan in self._plans.values() for job in plan.jobs)
        if self._is_one_process and not all(map(self.jobs.shares_process, jobs)):
            FORKS.start()

    @property
    def _is_one_process(self) -> bool:
        return bool(self._workflow.local_exec and self._workflow.execution_settings.use_threads)

    def targets(self, checkpoints: Any, papers_only: bool = False) -> list[Callable[[Wildcards], list[str]]]:
        """Input functions. One that waits for a checkpoint gives nothing else, so each study has two."""
        names = [name for name, plan in self._plans.items() if plan.study.published or not papers_only]
        return [
            partial(self._hooks, names, papers_only),
            *(partial(self._awaited, name, checkpoints) for name in names),
            *(partial(self._decided, name) for name in names),
        ]

    def _awaited(self, name: str, checkpoints: Any, _: Wildcards) -> list[str]:
        if name in self._absent:
            checkpoints.fetch.get()
        if awaited := self._replanned(name).undecided:
            getattr(checkpoints, awaited.step).get(key=awaited.key)
        return []

    def _decided(self, name: str, _: Wildcards) -> list[str]:
        plan = self._replanned(name)
        return [
            str(path) for build in plan.builds if plan.undecided not in build.jobs for path in build.outputs
        ]

    def _replanned(self, name: str) -> StudyPlan:
        """Afresh, if a checkpoint that the plan waited for has finished."""
        plan = self._plans[name]
        arrived = name in self._arrived
        self._arrived.discard(name)
        screened = plan.undecided and any((self.results / plan.undecided.folder).glob("*.json"))
        return self._plan(name) if arrived or screened else plan

    def _hooks(self, names: list[str], papers_only: bool, _: Wildcards) -> list[str]:
        """Snakemake calls the hooks only if it has a job to run."""
        self._plans, self._reproducing = {name: self._plans[name] for name in names}, papers_only
        if papers_only or not self._is_settled():
            return [f"{self.scratch}/hooks"]
        for plan in self._plans.values():
            assert plan.history
            for event in remarks(plan, plan.history):
                tell(event)
            plan.notes = []
        return [FRONT_PAGE]

    def _is_settled(self) -> bool:
        def shows_all(plan: StudyPlan) -> bool:
            standing = Standing(current=[wanted.version.reference for wanted in plan.chain])
            amiss = plan.problem or plan.jobs or plan.remembered or plan.held or not plan.has_data
            return not amiss and plan.history is not None and is_recorded(plan.history, standing)

        cached = self._hashes.unsaved_bytes < WORTH_CACHING
        return cached and all(map(shows_all, self._plans.values())) and is_current(self.results)

    def start(self) -> None:
        with _plainly():
            check_front_page_is_ours(self.results)
            self._lock = lock(self.results)
            for history in filter(None, (plan.history for plan in self._plans.values())):
                if history.is_outdated():
                    raise SegmentryError("The results changed while this run planned. Run again.")
            os.chdir(self.results)
            # Snakemake makes these wherever it finds itself, which a later dry run must not have to do.
            for folder in Path(self._workflow.persistence.path).glob("*/"):
                Path(".snakemake", folder.name).mkdir(parents=True, exist_ok=True)
            for leftover in [Path(STEPS, "errors"), Path(STEPS, "runs"), *Path(STEPS).glob("*/*/.*.tmp*")]:
                shutil.rmtree(leftover, ignore_errors=True) if leftover.is_dir() else leftover.unlink(
                    missing_ok=True
                )
            self._acting = True
            self._start_server()
            self._hashes.save()
            if not self._is_one_process:
                self.jobs.save()
        jobs = [job for plan in self._plans.values() for job in plan.jobs]
        # Beside large jobs, it would take a core that they need, and so starts later.
        if self._is_one_process and (self._absent or jobs) and all(map(self.jobs.shares_process, jobs)):
            from segmentry.report.kernel import KERNEL

            KERNEL.start()
        logging.getLogger("snakemake.logging").addFilter(self._unexplained)
        self._end_jobs_on_signals()

    def _end_jobs_on_signals(self) -> None:
        """Snakemake would wait for them to finish."""
        stop_scheduling = signal.getsignal(signal.SIGTERM)

        def terminate(*arguments: Any) -> None:
            self._stopping.set()
            self.jobs.executor.terminate()
            # In a thread, since it waits for a lock that the interrupted scheduler may hold.
            threading.Thread(target=stop_scheduling, args=arguments).start()  # type: ignore[arg-type]

        def interrupt(*_: Any) -> None:
            self._stopping.set()
            self.jobs.executor.terminate()
            raise KeyboardInterrupt

        if callable(stop_scheduling) and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, terminate)
            signal.signal(signal.SIGINT, interrupt)

    def _unexplained(self, record: logging.LogRecord) -> bool:
        """Holds back Snakemake's account of a failed job, if that job has left its own."""
        logs = getattr(record, "log", None) or ()
        explained = any(Path(STEPS, "errors", Path(log).stem + ".txt").exists() for log in logs)
        return record.levelno < logging.ERROR or not (explained or JobFailed.__name__ in record.getMessage())

    def fetch(self, outcome: str) -> None:
        studies = {name: study for name, study in self._absent.items() if name in self._plans}
        self._fetched = fetch_all(studies, self.results, self._stopping)
        self._arrived = set(studies)
        self._fetched.save(Path(outcome))

    def finish(self, succeeded: bool) -> None:
        """Publishes what is finished, whether or not all of it is, and has the last word."""
        events: list[Event] = []
        for name in list(self._plans):
            try:
                events += conclude(self._replanned(name), self.results, self._fetched.failures.get(name))
                events += reproduction(self._plans[name], self.results) if self._reproducing else ()
            except (SegmentryError, OSError) as error:
                events.append(Event("error", f"{name}: {error}", name))
        if not self._plans:
            events.append(Event("error", "No study has a paper's figures to reproduce."))
        if not any(plan.has_data or plan.chain or plan.study.download for plan in self._plans.values()):
            events = [event._replace(kind="error") for event in events]  # there is nothing but waiting
        for event in sorted(events, key=lambda event: (event.is_failure, event.kind != "published")):
            tell(event)
        with _plainly():
            self._hashes.save()
            write_front_page(self.results)
        _hasten_exit()
        if not succeeded or any(event.is_failure for event in events):
            sys.exit(1)


def _hasten_exit() -> None:
    """The scheduler's last timer and a final collection would hold the process for over a second."""
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer):
            thread.cancel()
    gc.freeze()
