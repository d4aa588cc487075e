"""One run of the workflow, as the Snakefile sees it."""

import gc
import json
import logging
import shutil
import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from segmentry.common.disk import STEPS, link_target, lock, write_atomically
from segmentry.common.errors import SegmentryError
from segmentry.runner import notices
from segmentry.runner.jobs import Jobs
from segmentry.runner.keys import HashCache
from segmentry.runner.plan import StudyPlan, plan_study
from segmentry.runner.settings import resolve
from segmentry.versions.front_page import INDEX, check_index_is_ours, index_is_current, write_index
from segmentry.versions.publish import publish, wanted_links

FETCH_ORDER, FETCHED, UNPUBLISHED = (
    f"{STEPS}/fetch/studies.json",
    f"{STEPS}/fetch/notes.json",
    f"{STEPS}/unpublished",
)


@contextmanager
def _plainly() -> Iterator[None]:
    try:
        yield
    except (SegmentryError, OSError) as error:
        notices.say(f"Error: {error}")
        sys.exit(1)


def _hasten_exit() -> None:
    """The scheduler's last timer and a final collection would hold the process for over a second."""
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer):
            thread.cancel()
    gc.freeze()


class Run:
    def __init__(self, config: Mapping[str, Any], files: Sequence[Path], acting: bool) -> None:
        """A dry run is not acting, and writes nothing."""
        self.acting, self.reproducing = acting, False
        with _plainly():
            self.settings = resolve(config, [Path(file) for file in files])
            self.results = self.settings.results
            if acting:
                check_index_is_ours(self.results)
                self._lock = lock(self.results)
                self._tidy()
            self._hashes = HashCache(self.results / STEPS / "hashes.json")
            self.plans: dict[str, StudyPlan] = {}
            self.jobs = Jobs()
            self._plan(self.settings.chosen)
        self.absent = {name: plan.study for name, plan in self.plans.items() if notices.can_fetch(plan)}
        logging.getLogger("snakemake.logging").addFilter(self._unexplained)

    def _tidy(self) -> None:
        steps = self.results / STEPS
        for folder in [steps / "errors", steps / "orders", steps / "fetch", *steps.glob("*/.*.tmp")]:
            shutil.rmtree(folder, ignore_errors=True)
        (self.results / UNPUBLISHED).unlink(missing_ok=True)

    def _plan(self, names: Sequence[str]) -> None:
        for name in names:
            command = self.settings.command.replace("{study}", name)
            self.plans[name] = plan = plan_study(
                name, self.settings.studies[name], self.results, self._hashes, command
            )
            self.jobs.add(plan.orders.values())
            for order in plan.orders.values() if self.acting else ():
                write_atomically(self.results / order.file, order.model_dump_json())
        if self.acting:
            self._hashes.save()

    def targets(self, fetched: Callable[[], object], reproduce: bool = False) -> list[str]:
        """What to ask Snakemake for. `fetched` waits for the checkpoint that downloads."""
        if reproduce:
            self.reproducing = True
            self.plans = {name: plan for name, plan in self.plans.items() if plan.study.published}
        absent = {name: study for name, study in self.absent.items() if name in self.plans}
        with _plainly():
            if absent:
                if self.acting:
                    studies = {name: study.model_dump(mode="json") for name, study in absent.items()}
                    write_atomically(self.results / FETCH_ORDER, json.dumps(studies))
                fetched()
                self._plan(list(absent))
        orders = [order for plan in self.plans.values() for order in plan.orders.values()]
        folders = [order.folder(step) for order in orders for step in ("export", "report")]
        return [INDEX] if not folders and not reproduce and self._settled() else [*folders, UNPUBLISHED]

    def _settled(self) -> bool:
        links = (pair for plan in self.plans.values() for pair in wanted_links(plan, self.results).items())
        return (
            all(plan.has_data and not plan.problem for plan in self.plans.values())
            and all(link_target(link) == target for link, target in links)
            and index_is_current(self.results, notices.waiting(self.settings.studies, self.results))
        )

    def _unexplained(self, record: logging.LogRecord) -> bool:
        """Holds back Snakemake's account of a failed job once the step has given its own."""
        return record.levelno < logging.ERROR or not any((self.results / STEPS).glob("errors/*.txt"))

    def finish(self, succeeded: bool) -> None:
        """Publishes what is finished, whether or not all of it is, and has the last word."""
        with _plainly():
            new = [version for plan in self.plans.values() for version in publish(plan, self.results)]
            waiting = notices.waiting(self.settings.studies, self.results)
            write_index(self.results, waiting)
        fine = notices.conclude(self.plans, new, waiting, self.results, self.reproducing)
        _hasten_exit()
        if not (fine and succeeded):
            sys.exit(1)
