"""The frame around every step: its arguments, an output folder that is whole or absent, and plain errors."""

import gc
import shutil
import sys
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from segmentry.common.disk import scratch_name, write_atomically
from segmentry.common.errors import SegmentryError
from segmentry.config.study import Study
from segmentry.runner.notices import say
from segmentry.runner.order import Order


@dataclass
class Job:
    order: Order
    place: int  # among the step's parts or methods
    out: Path
    threads: int

    @property
    def study(self) -> Study:
        return self.order.study


def run_step(step: str, work: Callable[[Job], None]) -> None:
    """The arguments are the order's file, the output folder and the number of threads."""
    order_file, output, threads = sys.argv[1:]
    started, order, folder = time.monotonic(), Order.load(Path(order_file)), Path(output)
    job = Job(order, order.folders(step).index(output), scratch_name(folder), int(threads))
    try:
        job.out.mkdir(parents=True)
        work(job)
        if not any(folder.glob("[!.]*")):  # else a job that outlived a killed run got there first
            job.out.rename(folder)
    except Exception as error:
        message = str(error)
        if isinstance(error, OSError | MemoryError):
            message = (
                f"The {step} step stopped: {getattr(error, 'strerror', None) or message or 'out of memory'}."
            )
        elif not isinstance(error, SegmentryError):
            traceback.print_exc()
            cause = (message.strip() or type(error).__name__).splitlines()[-1][:200]
            message = f"The {step} step failed unexpectedly: {cause}"
        _report_failure(order, message)
        sys.exit(1)
    finally:
        shutil.rmtree(job.out, ignore_errors=True)
    detail = f" {order.study.methods[job.place]}" if step == "sweep" else ""
    if step != "sweep" and len(order.folders(step)) > 1:
        detail = f" part {job.place + 1} of {len(order.folders(step))}"
    say(f"Done: {order.title}: {step}{detail} ({time.monotonic() - started:.1f} s)")
    # Collecting the imported modules at exit would take as long as a small step does.
    gc.freeze()


def _report_failure(order: Order, message: str) -> None:
    line = message if message.startswith(order.title) else f"{order.title}: {message}"
    try:
        write_atomically(Path(order.error_file), line)
    except OSError:  # a full disk has no room for the note either
        say(f"Error: {line}")
