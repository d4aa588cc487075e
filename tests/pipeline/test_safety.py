"""Nothing published is ever lost."""

import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT, Project, customers, run, segmentry

from segmentry.common.disk import lock
from segmentry.versions.history import STANDING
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


def test_a_kill_in_every_step_and_stage_of_publication_loses_nothing(copy):
    data, deaths = {path: path.read_bytes() for path in copy.folder.glob("data/*/*")}, copy.folder / "deaths"
    deaths.touch()
    dying = [sys.executable, Path(__file__).with_name("dying.py"), deaths, *copy.command()[1:]]
    while (ended := subprocess.run(dying, cwd=ROOT, capture_output=True, start_new_session=True)).returncode:
        assert ended.returncode == -signal.SIGKILL, ended.stderr.decode()[-4000:]
        assert_whole(copy)
    version = (copy.results / "shop/latest").readlink()
    steps = copy.read("shop/latest", "manifest.json")["steps"]
    publication = {".version", str(version), STANDING, "drops/2/latest", "latest"}
    assert set(deaths.read_text().split()) >= {*steps, *publication}
    assert copy.read("shop/latest")["drop"] == "2"
    assert_whole(copy)
    assert data == {path: path.read_bytes() for path in copy.folder.glob("data/*/*")}


def test_a_full_disk_then_forceall(copy):
    limited = run("bash", "-c", 'ulimit -f 100; exec "$@"', "-", *copy.command(), fails=True)
    assert "step stopped" in limited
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
