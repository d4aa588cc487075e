"""How far a long loop has got. Nothing happens unless somebody listens."""

from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from time import monotonic
from typing import TypeVar

from segmentry.common.wording import counted

Batch = TypeVar("Batch", bound=Sized)

PAUSE = 0.25  # seconds between two reports, which is as fast as one can read them
LOG_PAUSE = 10  # the same in a log, where each takes a line

_listener: Callable[[str], None] | None = None
_due = 0.0


def tell_progress(doing: str, done: float, total: float | None = None, noun: str = "row") -> None:
    """As "reading, 40%" or, with no total, "reading, 250,000 rows". Cheap, and safe in any thread."""
    global _due
    if (listener := _listener) and monotonic() >= _due:
        _due = monotonic() + PAUSE
        listener(f"{doing}, {f'{min(done / total, 1):.0%}' if total else counted(int(done), noun)}")


def with_progress(batches: Iterable[Batch], doing: str, total: int | None = None) -> Iterator[Batch]:
    """The same batches, each told once it has been dealt with. `total` counts their rows."""
    done = 0
    for batch in batches:
        done += len(batch)
        yield batch
        tell_progress(doing, done, total)


@contextmanager
def listening(listener: Callable[[str], None]) -> Iterator[None]:
    """To all the loops of this process. Work that ends within a pause is never told."""
    global _listener, _due
    earlier, _listener, _due = _listener, listener, monotonic() + PAUSE
    try:
        yield
    finally:
        _listener = earlier
