"""`segmentry run`: the same Snakefile, with its log in a file and only progress on the terminal."""

import fcntl
import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from getpass import getuser
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Timer
from typing import IO, Any

from segmentry.common.disk import STEPS
from segmentry.common.errors import SegmentryError
from segmentry.common.home import HOME
from segmentry.config.load import read_yaml
from segmentry.ingest.drops import slug
from segmentry.ingest.formats import table_stem
from segmentry.ingest.remote.address import hidden, is_url, last_name
from segmentry.runner.events import LISTENER, Event
from segmentry.runner.forks import EXPECTED
from segmentry.runner.resources import SMALL_MB, in_memory_mb
from segmentry.runner.settings import resolve

LOG = "snakemake.log"


def study_name(path: Path) -> str:
    if not path.exists():
        raise SegmentryError(f"There is no file or folder {path}.")
    return slug(table_stem(path.absolute()) if path.is_file() else path.resolve().name)


def _one_study(data: str | dict[str, str]) -> tuple[dict[str, Any], list[str]]:
    """The study by its name, and the arguments that name its data in the report."""
    place = data if isinstance(data, str) else data["url"]
    if isinstance(data, str) and not is_url(data):
        return {study_name(Path(data)): {"data": data}}, [Path(data).absolute().name]
    rows = {} if isinstance(data, str) else {name: text for name, text in data.items() if name != "url"}
    options = [
        word for name, text in rows.items() for word in (f"--{name}", text if name == "table" else "QUERY")
    ]
    name = slug(rows.get("table") or table_stem(Path(last_name(place))))
    return {name: {"data": data}}, ["URL", *options]


def workflow_config(
    data: str | dict[str, str] | None,
    file: Path | None,
    out: Path | None,
    only: str | None,
    overrides: list[str],
) -> dict[str, Any]:
    """Validated, with absolute paths, and with its URLs in the environment."""
    if not data and not file and Path("config.yaml").exists():
        file = Path("config.yaml")
    # The command names no folder and no host, since the report is mailed around.
    if file and not data:
        config, source = read_yaml(file), ["--config", file.name]
    elif data and not file:
        studies, source = _one_study(data)
        config = {"studies": studies}
    else:
        raise SegmentryError("Give either a table or --config FILE, as in: segmentry run customers.csv")
    config |= {key: str(value) for key, value in [("results", out), ("only", only)] if value}
    settings = resolve(config, [file] if file else [], overrides)
    options = [word for text in overrides for word in ("--set", _without_places(text))]
    return {
        "studies": {
            name: _with_hidden_urls(study.model_dump(mode="json", exclude_defaults=True))
            for name, study in settings.studies.items()
        },
        "only": settings.chosen,
        "results": str(settings.results),
        "command": shlex.join(["segmentry", "run", *source, *options]),
    }


def _with_hidden_urls(study: dict[str, Any]) -> dict[str, Any]:
    """For the config file that Snakemake gets."""
    for part in [study, *study.get("prepare", {}).get("join", ())]:
        if isinstance(part["data"], dict):
            part["data"]["url"] = hidden(part["data"]["url"])
        elif is_url(part["data"]):
            part["data"] = hidden(part["data"])
    return study


def _without_places(override: str) -> str:
    setting, _, value = override.partition("=")
    if "://" in value:
        return f"{setting}=URL"
    return f"{setting}={Path(value).name}" if value.startswith(("/", "~")) else override


def launch(config: dict[str, Any], cores: int | None, profile: str | None) -> int:
    """Returns the exit status."""
    results = Path(config["results"])
    with _snakemake(config, cores, profile) as (process, events):
        from segmentry.cli.terminal import Terminal  # while Snakemake starts

        terminal, told = Terminal(), []
        with terminal.status:
            for event in events:
                terminal.show_progress(event)
                told += [event] if event.kind != "progress" else []
    failures = [event for event in told if event.is_failure]
    if process.returncode and not failures:
        failures.append(Event("error", f"The run did not finish. The details are in {results / LOG}."))
    failed = {event.study for event in failures}
    for name in config["only"]:
        published = [event for event in told if event.kind == "published" and event.study == name]
        in_full = not failed & {name, None} and (results / name / "latest" / "summary.json").exists()
        if len(published) > 1 or not in_full:
            terminal.show_lines(published)
        if in_full:
            terminal.show_version(results / name / "latest")
    terminal.show_lines([event for event in told if event.kind == "note"], "yellow")
    sys.stderr.writelines(f"{event.line}\n" for event in failures)
    return int(process.returncode != 0)


def _looks_large(config: dict[str, Any]) -> bool:
    """A guess ahead of the planner. A wrong one costs only time."""
    places = (config["studies"][name]["data"] for name in config["only"])
    paths = [Path(place) for place in places if isinstance(place, str)]
    files = (file for path in paths for file in [path, *path.rglob("*")] if file.is_file())
    with suppress(OSError):  # which the planner tells, for that study alone
        return any(in_memory_mb(file.name, file.stat().st_size) > SMALL_MB for file in files)
    return False


def _environment(results: Path) -> dict[str, str]:
    """A container's user may have neither a name, which Snakemake asks for, nor a home for the caches."""
    environment = dict(os.environ)
    try:
        getuser()
    except (KeyError, OSError):
        environment["USER"] = str(os.getuid())
    if not os.access(os.path.expanduser("~"), os.W_OK):  # noqa: PTH111, since Path.home() may raise
        environment["HOME"] = str(results / STEPS / "home")
    return environment


@contextmanager
def _config_file(config: dict[str, Any], results: Path) -> Iterator[IO[str]]:
    """Under the results, where a cluster's nodes can read it too. It is locked for as long as it is in use."""
    for other in results.glob(".launch*/config.json"):
        with suppress(OSError), other.open("r+") as file:
            if file.read(1):  # an empty one is about to be locked
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                shutil.rmtree(other.parent)  # its run was killed
    with (
        TemporaryDirectory(dir=results, prefix=".launch") as scratch,
        Path(scratch, "config.json").open("w") as file,
    ):
        fcntl.flock(file, fcntl.LOCK_EX)
        print(json.dumps(config), file=file, flush=True)
        yield file


@contextmanager
def _snakemake(
    config: dict[str, Any], cores: int | None, profile: str | None
) -> Iterator[tuple[subprocess.Popen[bytes], Iterator[Event]]]:
    results = Path(config["results"])
    results.mkdir(parents=True, exist_ok=True)
    with _config_file(config, results) as file, (results / LOG).open("ab") as log:
        command = [sys.executable, "-P", "-m", "segmentry.runner", "--snakefile", str(HOME / "Snakefile")]
        command += ["--workflow-profile", str(HOME / "profiles" / "default"), "--configfile", file.name]
        command += ["--cores", str(cores)] if cores else []
        command += [] if profile else ["--scheduler", "greedy"]  # the default starts a solver for each choice
        if profile:
            bundled = HOME / "profiles" / profile
            command += ["--profile", str(bundled if bundled.is_dir() else Path(profile).absolute())]
        reading, writing = os.pipe()
        environment = {**_environment(results), LISTENER: str(writing)}
        environment |= {EXPECTED: "1"} if not profile and _looks_large(config) else {}
        with (
            subprocess.Popen(
                command, cwd=results, env=environment, stdout=log, stderr=log, pass_fds=[writing, file.fileno()]
            ) as process,
            os.fdopen(reading, "rb") as pipe,
        ):
            os.close(writing)
            signal.signal(signal.SIGTERM, lambda *_: process.terminate())
            # Ctrl-C reaches Snakemake too, so wait for its last words. It can miss two signals sent at once.
            signal.signal(signal.SIGINT, lambda *_: Timer(1, process.terminate).start())
            yield process, (Event(*json.loads(line)) for line in pipe)
