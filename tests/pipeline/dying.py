"""Snakemake, killed with all its processes just after the first rename into a place that is new.

The first argument is a file that lists the places of earlier deaths. So a series of runs dies once in every
step and at every stage of a publication, however fast the machine is.
"""

import os
import re
import signal
import sys
from pathlib import Path

from snakemake.cli import main

DEATHS = Path(sys.argv.pop(1))
PLACE = re.compile(
    r"_steps/export/\w+/(?P<staging>\.version)\.|_steps/(?!logs)(?P<step>\w+)/|/shop/(?P<published>.+)"
)


def deadly(rename):
    def renamed(source, target, **options):
        rename(source, target, **options)
        found = PLACE.search(str(Path(target).absolute()))
        if found and (place := found[found.lastgroup]) not in DEATHS.read_text().split():
            with DEATHS.open("a") as file:
                print(place, file=file)
            os.killpg(0, signal.SIGKILL)

    return renamed


os.rename, os.replace = deadly(os.rename), deadly(os.replace)
main()
