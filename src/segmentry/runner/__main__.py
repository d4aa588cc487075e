"""Snakemake, as `segmentry run` starts it."""

import os

from segmentry.common.start_up import collect_seldom
from segmentry.runner.forks import EXPECTED, FORKS

if __name__ == "__main__":
    collect_seldom()
    if os.environ.pop(EXPECTED, None):
        FORKS.start()  # on the core that Snakemake's own start leaves idle
    from snakemake.cli import main

    main()
