"""What a run tells: as lines for people, and as JSON for a `segmentry run` that listens."""

import json
import os
import sys
from contextlib import suppress
from time import monotonic
from typing import Literal, NamedTuple

from segmentry.common.progress import LOG_PAUSE

LISTENER = "SEGMENTRY_EVENTS"  # the variable that names a listener's file descriptor
# Taken out of the environment, since the jobs do not inherit the descriptor.
_listener = os.environ.pop(LISTENER, None)
_OPENINGS = {"done": "Done: ", "published": "Published ", "held": "Held: ", "error": "Error: "}


class Event(NamedTuple):
    kind: Literal["progress", "done", "published", "note", "held", "error"]
    text: str
    study: str | None = None  # None where it concerns the whole run
    job: str | None = None  # the one that it is about. Progress with no text is that job's last

    @property
    def line(self) -> str:
        return _OPENINGS.get(self.kind, "") + " ".join(self.text.split())

    @property
    def is_failure(self) -> bool:
        return self.kind in ("held", "error")


def tell(event: Event) -> None:
    # Each in one write, so that the lines of parallel jobs do not mix.
    sys.stderr.write(f"segmentry: {event.line}\n")
    _tell_listener(event)


def _tell_listener(event: Event) -> None:
    if _listener:
        with suppress(BrokenPipeError):  # it was killed, which need not spoil the run
            os.write(int(_listener), f"{json.dumps(event)}\n".encode())


class Running:
    """A job from its start to its end. A listener hears of every advance, and the log only now and then."""

    def __init__(self, name: str, study: str) -> None:
        self._name, self._study = name, study
        self._started = self._logged = monotonic()
        _tell_listener(Event("progress", name, study, name))

    def tell_progress(self, text: str) -> None:
        event = Event("progress", f"{self._name}: {text}", self._study, self._name)
        if monotonic() - self._logged < LOG_PAUSE:
            _tell_listener(event)
        else:
            self._logged = monotonic()
            tell(event)

    def end(self, succeeded: bool) -> None:
        _tell_listener(Event("progress", "", self._study, self._name))
        if succeeded:
            tell(Event("done", f"{self._name} ({monotonic() - self._started:.1f} s)", self._study))
