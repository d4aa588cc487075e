"""What a run tells: as lines for people, and as JSON for a `segmentry run` that listens."""

import json
import os
import sys
from typing import Literal, NamedTuple

LISTENER = "SEGMENTRY_EVENTS"  # the variable that names a listener's file descriptor
# Taken out of the environment, since the jobs do not inherit the descriptor.
_listener = os.environ.pop(LISTENER, None)
_OPENINGS = {"done": "Done: ", "published": "Published ", "held": "Held: ", "error": "Error: "}


class Event(NamedTuple):
    kind: Literal["done", "published", "note", "held", "error"]
    text: str
    study: str | None = None  # None where it concerns the whole run

    @property
    def line(self) -> str:
        return _OPENINGS.get(self.kind, "") + " ".join(self.text.split())

    @property
    def is_failure(self) -> bool:
        return self.kind in ("held", "error")


def tell(event: Event) -> None:
    # Each in one write, so that the lines of parallel jobs do not mix.
    sys.stderr.write(f"segmentry: {event.line}\n")
    if _listener:
        os.write(int(_listener), f"{json.dumps(event)}\n".encode())
