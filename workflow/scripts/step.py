"""Runs one step on the files that it is given, and opens no others.

`python step.py scale --help` lists a step's files. Each job's log starts with the command that repeats it.
"""

import gc
import sys

from segmentry.common.start_up import collect_seldom

if __name__ == "__main__":
    collect_seldom()
    from segmentry.runner.script import run_script

    failure, details = run_script(sys.argv[1:])
    sys.stderr.write(details)
    sys.stdout.write(failure)
    gc.freeze()  # collecting the imported modules at exit would take as long as a small step does
    sys.exit(bool(failure))
