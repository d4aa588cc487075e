"""Nothing published is ever lost."""

import os
import random
import shutil
import signal
import subprocess
import time
from contextlib import suppress
from itertools import islice

import pytest
from support import ROOT, Project, customers, run, segmentry

from segmentry.common.disk import lock
from segmentry.versions import publish
from segmentry.versions.upkeep import verify


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("published"))
    project.add("shop/1.csv", customers())
    project.configure(shop={})
    project.run()
    return project


@pytest.fixture
def copy(published, tmp_path):
    """With one version published, and a second drop waiting."""
    project = Project(shutil.copytree(published.folder, tmp_path / "copy", symlinks=True))
    project.add("shop/2.csv", customers(3_000, seed=1))
    return project


def assert_whole(project):
    versions, problems = verify(project.results)
    assert versions >= 1
    assert problems == []
    assert verify(project.results / "shop/latest") == (1, [])


def test_twenty_kills_lose_nothing(copy):
    data, moments = {path: path.read_bytes() for path in copy.folder.glob("data/*/*")}, random.Random(0)
    hit = set()
    for attempt in range(20):
        with subprocess.Popen(
            copy.command(), cwd=ROOT, stderr=subprocess.PIPE, text=True, start_new_session=True
        ) as process:
            # Timed from a job's start, so that the kills land in one step after another on any machine.
            logs = (line.split("log: ")[1].strip() for line in process.stderr if "    log: " in line)
            started = list(islice(logs, moments.choice([1, 2])))
            time.sleep(moments.uniform(0, 0.1))
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
        # A log is made as its job starts, and the outputs as it ends.
        running = [log for log in started if (copy.results / log).exists()]
        running = [
            log for log in running if not any(copy.results.glob(log.replace("logs/", "")[:-4] + "/[!.]*"))
        ]
        hit |= {(attempt, log.split("/")[2]) for log in running}
        assert_whole(copy)
    assert len({attempt for attempt, _ in hit}) >= 8
    assert len({step for _, step in hit}) >= 4
    copy.run()
    assert copy.read("shop/latest")["drop"] == "2"
    assert_whole(copy)
    assert data == {path: path.read_bytes() for path in copy.folder.glob("data/*/*")}


def test_a_full_disk_then_a_death_in_mid_publication_then_forceall(copy):
    limited = run("bash", "-c", 'ulimit -f 100; exec "$@"', "-", *copy.command(), fails=True)
    assert "step stopped" in limited
    assert copy.read("shop/latest")["drop"] == "1"

    # Snakemake runs in this interpreter, where the last rename of a publication can be made to kill it.
    dying = (
        f"import os, {publish.__name__} as p; p.flush = lambda _: os._exit(9); "
        "from snakemake.cli import main; main()"
    )
    run(copy.command()[0].with_name("python"), "-c", dying, *copy.command()[1:], fails=True)
    assert copy.read("shop/latest")["drop"] == "1"
    assert_whole(copy)

    copy.run()
    finished = copy.read("shop/latest", "manifest.json")
    copy.run("--forceall")
    assert (finished["drop"], finished) == ("2", copy.read("shop/latest", "manifest.json"))
    assert_whole(copy)


def test_a_second_run_is_refused(copy):
    with lock(copy.results):
        assert "Another run is using" in copy.run(fails=True)
        assert "Another run is using" in segmentry("prune", copy.results, fails=True)


def test_somebody_elses_index_is_not_overwritten(copy):
    (copy.results / "index.html").write_text("mine")
    assert "did not write" in copy.run(fails=True)
    assert (copy.results / "index.html").read_text() == "mine"


@pytest.mark.parametrize(
    ("name", "harm", "finding"),
    [
        (
            "assignments.csv",
            lambda path: path.write_bytes(path.read_bytes().replace(b",1,", b",2,", 1)),
            "altered",
        ),
        (
            "manifest.json",
            lambda path: path.write_text(path.read_text().replace('"k_max": 6', '"k_max": 7')),
            "altered",
        ),
        ("model.json", lambda path: path.unlink(), "missing"),
        ("extra.csv", lambda path: path.touch(), "not in the manifest"),
    ],
)
def test_verify_finds_any_change(copy, name, harm, finding):
    harm(copy.results / "shop/latest" / name)
    assert f"{name}: {finding}" in segmentry("verify", copy.results, fails=True)
