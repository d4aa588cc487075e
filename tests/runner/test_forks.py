"""Jobs in processes of their own, and what is told of a job while it runs."""

import io
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest
from rich.console import Console
from support import survivors

from segmentry.cli import status
from segmentry.common import progress
from segmentry.common.errors import INTERRUPTED
from segmentry.runner.forks import Forks


@pytest.fixture
def stuck(tmp_path):
    """The arguments of a job that waits for ever for its input."""
    os.mkfifo(tmp_path / "report.json")
    return ["slides", f"--version={tmp_path}", f"--new_deck={tmp_path / 'slides.pptx'}"]


def job_under(process):
    for _ in range(3_000):
        for server in process.children():
            with suppress(psutil.NoSuchProcess):  # such as an earlier test's kernel
                if "segmentry.runner.job_server" in server.cmdline() and (jobs := server.children()):
                    return server, jobs[0]
        time.sleep(0.01)
    raise AssertionError("No job started.")


def test_a_killed_job_is_told_apart_and_an_interrupt_ends_the_rest(stuck, tmp_path):
    forks = Forks()
    with ThreadPoolExecutor() as pool:
        first = pool.submit(forks.run, stuck, tmp_path / "log", print)
        job_under(psutil.Process())[1].kill()
        assert first.result()[0] == "A step was ended by SIGKILL, perhaps for want of memory."
        second = pool.submit(forks.run, stuck, tmp_path / "log", print)
        job_under(psutil.Process())
        forks.interrupt()
        assert second.result()[0] == INTERRUPTED
    assert forks.run(stuck, tmp_path / "log", print)[0] == INTERRUPTED


def test_no_process_outlives_a_killed_run(stuck, tmp_path):
    script = f"from segmentry.runner.forks import FORKS; FORKS.run({stuck!r}, 'log', print)"
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path) as run:
        server, job = job_under(psutil.Process(run.pid))
        run.send_signal(signal.SIGKILL)
    assert survivors([job, server]) == []


def test_progress_is_told_only_to_a_listener_and_seldom_in_a_log(monkeypatch, capsys):
    now = [0.0]
    for module in (progress, status):
        monkeypatch.setattr(module, "monotonic", lambda: now[0])

    def work(total):
        for _ in progress.with_progress([range(10)] * 25, "reading", total):
            now[0] += 1

    work(250)
    with status.Status(Console(file=io.StringIO())) as shown, progress.listening(shown.show):
        work(250)
        work(None)
    told = ["reading, 44%", "reading, 84%", "reading, 60 rows", "reading, 160 rows"]
    assert capsys.readouterr().err.splitlines() == told
