"""Gives a job a process of its own, from the job server."""

import os
import signal
import socket
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import Pipe
from pathlib import Path
from threading import Lock

from segmentry.common.errors import INTERRUPTED

EXPECTED = "SEGMENTRY_FORKS"  # the variable by which `segmentry run` says that its data look large
# More would only be idle threads, since every step limits BLAS to one.
ONE_BLAS_THREAD = dict.fromkeys(["OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OMP_NUM_THREADS"], "1")
# Arrow's import would start this thread, in a process that is to fork.
_NO_ALLOCATOR_THREAD = {"JE_ARROW_MALLOC_CONF": "background_thread:false"}
# glibc would hand each batch's arrays back to the system, and pay again for every page of the next.
_REUSED_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(32 << 20), "MALLOC_TRIM_THRESHOLD_": str(128 << 20)}
_SERVER = "segmentry.runner.job_server"


class Forks:
    def __init__(self) -> None:
        self._server: subprocess.Popen[bytes] | None = None
        self._control: socket.socket | None = None
        self._turn = Lock()
        self._interrupted = False

    def start(self, ahead: bool = True) -> socket.socket:
        """Returns at once, while the server imports `ahead` for the jobs to come. It ends with this process."""
        with self._turn:
            if not (self._control and self._server and self._server.poll() is None):
                self._control, theirs = socket.socketpair()
                with theirs:
                    self._server = subprocess.Popen(
                        [sys.executable, "-P", "-m", _SERVER, str(theirs.fileno()), "ahead" * ahead],
                        env=_REUSED_MEMORY | os.environ | ONE_BLAS_THREAD | _NO_ALLOCATOR_THREAD,
                        stdin=subprocess.DEVNULL,
                        stdout=subprocess.DEVNULL,
                        pass_fds=[theirs.fileno()],
                    )
            return self._control

    def run(self, arguments: list[str], log: Path, listener: Callable[[str], None]) -> tuple[str, str]:
        """As `run_script`. Whatever the job prints is added to its log."""
        if self._interrupted:
            return INTERRUPTED, ""
        line, theirs = Pipe()
        with line, suppress(EOFError, ConnectionError):
            with theirs:
                socket.send_fds(self.start(ahead=False), [b"j"], [theirs.fileno()])
            line.send((arguments, Path.cwd(), log))
            while (message := line.recv())[0] == "progress":
                listener(message[1])
            kind, content = message
            if kind == "outcome":
                return content  # type: ignore[no-any-return]
            return INTERRUPTED if self._interrupted or content == -signal.SIGINT else _cause(content), ""
        return INTERRUPTED if self._interrupted else "A step could not start.", ""

    def interrupt(self) -> None:
        """Ends the jobs that are running, and fails those to come."""
        self._interrupted = True
        if self._control:
            with suppress(OSError):
                self._control.shutdown(socket.SHUT_WR)


def _cause(status: int) -> str:
    if status >= 0:
        return "A step could not start."
    memory = ", perhaps for want of memory" * (status == -signal.SIGKILL)
    return f"A step was ended by {signal.Signals(-status).name}{memory}."


FORKS = Forks()
