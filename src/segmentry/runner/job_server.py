"""The process that large jobs are forked from, so that none of them pays for the imports.

Unlike multiprocessing's forkserver, it serves jobs between two imports, so the first need not wait for the
libraries of the last. Nor does each job run the main script again, which here is Snakemake.
"""

import gc
import os
import signal
import socket
import sys
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.context import ForkProcess

from segmentry.common.start_up import collect_seldom
from segmentry.runner.warming import warming


def serve(control: socket.socket, ahead: bool) -> None:
    """Each message on `control` brings a job's line. When it closes, as by a kill, the jobs end too."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the run says when to stop
    collect_seldom()
    # macOS's own libraries, which NumPy loads, do not survive a fork.
    loading = warming() if ahead and sys.platform == "linux" else None
    if loading:
        next(loading)  # no job could start any sooner by itself
    jobs: dict[int, tuple[ForkProcess, Connection]] = {}
    while True:
        ready = wait([control, *jobs], 0 if loading else None)
        for ended in jobs.keys() & ready:
            _tell_end(*jobs.pop(ended))
        if control in ready:
            if not (lines := socket.recv_fds(control, 1, 1)[1]):
                break
            line = Connection(lines[0])
            gc.freeze()  # or the job's collector would copy every page that it shares
            process = ForkProcess(target=_work, args=[line, control])
            process.start()
            jobs[process.sentinel] = process, line
        elif loading:
            try:
                next(loading)
            except Exception:  # all is loaded; or else the job that needs it will tell what is wrong
                loading = None
    for process, _ in jobs.values():
        process.terminate()
    for job in jobs.values():
        _tell_end(*job)


def _tell_end(process: ForkProcess, line: Connection) -> None:
    process.join()
    with line, suppress(OSError):  # nobody listens to a job that has had its own last word
        line.send(("exit", process.exitcode))
    process.close()


def _work(line: Connection, control: socket.socket) -> None:
    control.close()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    arguments, folder, log = line.recv()
    os.chdir(folder)
    with open(log, "ab") as file:  # noqa: PTH123
        for stream in (sys.stdout, sys.stderr):
            os.dup2(file.fileno(), stream.fileno())
    from segmentry.common.progress import listening
    from segmentry.runner.script import run_script

    with listening(lambda text: line.send(("progress", text))):
        outcome = run_script(arguments)
    sys.stdout.flush()
    line.send(("outcome", outcome))


if __name__ == "__main__":
    serve(socket.socket(fileno=int(sys.argv[1])), ahead=bool(sys.argv[2]))
    os._exit(0)  # taking the libraries apart would only hold memory for longer
