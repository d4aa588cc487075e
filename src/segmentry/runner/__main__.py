"""Snakemake, as `segmentry run` starts it."""

import atexit
import os
import sys

from segmentry.common.start_up import collect_seldom
from segmentry.runner.forks import EXPECTED, FORKS


def _exit_at_once(status: list[int]) -> None:
    """Spares the wait while Python takes every library apart."""
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status[0])


if __name__ == "__main__":
    status = [1]
    atexit.register(_exit_at_once, status)  # first, so that it runs after all other handlers
    collect_seldom()
    if os.environ.pop(EXPECTED, None):
        FORKS.start()  # on the core that Snakemake's own start leaves idle
    from snakemake.cli import main

    try:
        main()
        status[0] = 0
    except SystemExit as end:
        status[0] = int(bool(end.code))
        raise
