"""URLs on the command line, which every user of the machine can see in the list of processes."""

import os
import re
import sys

from segmentry.ingest.remote.address import hidden

# Without one of these signs, a URL has no place for a password.
_WITH_SECRET = re.compile(r"(?P<before>--\w+=|)(?P<text>.*://.*[@?;].*)", re.DOTALL)


def hide_urls() -> None:
    """Starts this process afresh with such URLs in its environment, which only its owner can read."""
    given = sys.argv[1:]
    safe = [
        url["before"] + hidden(url["text"]) if (url := _WITH_SECRET.fullmatch(text)) else text for text in given
    ]
    if safe != given:
        os.execv(sys.executable, [sys.executable, *sys.orig_argv[1 : -len(given)], *safe])
