"""What the rules ask about a job: its inputs, its command and its resources."""

import shlex
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from segmentry.common.disk import STEPS
from segmentry.common.home import HOME
from segmentry.runner.order import Order
from segmentry.runner.resources import needs

Wildcards = Any


class Jobs:
    def __init__(self) -> None:
        self._owners: dict[str, Order] = {}

    @classmethod
    def ordered_in(cls, results: Path) -> "Jobs":
        """A cluster's job never plans, so a change to the data or settings cannot confuse it."""
        jobs = cls()
        jobs.add(map(Order.load, (results / STEPS / "orders").glob("*.json")))
        return jobs

    def add(self, orders: Iterable[Order]) -> None:
        for order in orders:
            self._owners |= {folder: order for folders in order.manifest.steps.values() for folder in folders}

    def _owner(self, step: str, wildcards: Wildcards) -> tuple[Order, int]:
        folder = f"{STEPS}/{step}/{wildcards.key}"
        return self._owners[folder], self._owners[folder].folders(step).index(folder)

    def inputs(self, step: str, *upstream: str) -> Callable[[Wildcards], list[str]]:
        """The folders of earlier steps. "part" is this job's own part, and "parent" an unpublished parent."""

        def folders(wildcards: Wildcards) -> list[str]:
            order, place = self._owner(step, wildcards)
            special = {
                "part": order.folders("ingest")[place : place + 1],
                "parent": [order.parent] if order.parent and order.parent in self._owners else [],
            }
            return [folder for name in upstream for folder in special.get(name, order.folders(name))]

        return folders

    def command(self, step: str) -> Callable[[Wildcards], str]:
        return lambda wildcards: f"{self.script(step)} {self._owner(step, wildcards)[0].file}"

    def script(self, step: str) -> str:
        # Snakemake's `script:` does not quote the interpreter's path. One BLAS thread keeps sums repeatable.
        command = shlex.join([sys.executable, "-P", str(HOME / "workflow" / "scripts" / f"{step}.py")])
        return f"OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1 OMP_NUM_THREADS=1 {command}"

    def need(self, step: str, resource: str, cores: int = 1) -> Callable[[Wildcards], int]:
        def amount(wildcards: Wildcards) -> int:
            order, place = self._owner(step, wildcards)
            return int(getattr(needs(order, step, place, cores), resource))

        return amount
