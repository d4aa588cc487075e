"""What a command is busy with: redrawn in place on a terminal, and now and then a line in a log."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Self

from rich.console import Console
from rich.progress import Progress, SpinnerColumn, TaskID, TextColumn

from segmentry.common.progress import LOG_PAUSE, PAUSE, listening


class Status:
    def __init__(self, console: Console) -> None:
        self._lines = Progress(
            SpinnerColumn(),
            TextColumn("{task.description}", markup=False),
            console=console,
            transient=True,
            refresh_per_second=1 / PAUSE,
            redirect_stdout=False,
        )
        self._is_live = console.is_terminal and not console.is_dumb_terminal
        self._tasks: dict[str, TaskID] = {}
        self._logged: dict[str, float] = {}

    def __enter__(self) -> Self:
        if self._is_live:
            self._lines.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._is_live:
            self._lines.stop()

    def show(self, text: str, job: str = "") -> None:
        """Each job has one line, until it has no text."""
        if not self._is_live:
            if text and monotonic() - self._logged.setdefault(job, monotonic()) >= LOG_PAUSE:
                self._logged[job] = monotonic()
                print(text, file=sys.stderr, flush=True)
        elif job not in self._tasks:
            self._tasks |= {job: self._lines.add_task(text)} if text else {}
        elif text:
            self._lines.update(self._tasks[job], description=text)
        else:
            self._lines.remove_task(self._tasks.pop(job))


@contextmanager
def showing_progress() -> Iterator[None]:
    """Of the loops in this process."""
    with Status(Console(stderr=True)) as status, listening(status.show):
        yield
