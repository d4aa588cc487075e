"""Getting the studies' data: from their databases and buckets, or by download or simulation where they lack
it.
"""

from collections.abc import Mapping
from pathlib import Path
from threading import Event, Thread

from segmentry.common.disk import STEPS
from segmentry.common.errors import SegmentryError
from segmentry.common.records import Record
from segmentry.config.study import Study
from segmentry.ingest.drops import is_dated, slug
from segmentry.ingest.remote.fetching import fetch, is_remote
from segmentry.runner.keys import HashCache
from segmentry.runner.plan import StudyPlan, plan_study
from segmentry.versions.history import History

POLL_SECONDS = 0.1
UNFINISHED = "The run ended before its data had arrived."


class Fetched(Record):
    """What became of each study."""

    paths: dict[str, str] = {}  # of the local copies of remote data
    failures: dict[str, str] = {}


def plan_fetched(
    name: str, study: Study, fetched: Fetched, results: Path, hashes: HashCache, command: str
) -> StudyPlan:
    """Plans remote data by its local copy, and only by one from this run."""
    if not is_remote(study.data):
        return plan_study(name, study, results, hashes, command)
    if name in fetched.paths:
        return plan_study(
            name, study.model_copy(update={"data": fetched.paths[name]}), results, hashes, command
        )
    try:
        return StudyPlan(name, study, History(results / name), problem=fetched.failures.get(name))
    except (SegmentryError, OSError) as error:
        return StudyPlan(name, study, problem=str(error))


def download_target(study: Study) -> Path:
    assert study.download
    data = study.path
    return data if data.suffix == Path(study.download.file).suffix else data / study.download.file


def fetch_all(studies: Mapping[str, Study], results: Path, stopping: Event) -> Fetched:
    """Always succeeds, so that one study's source does not stop the others."""
    paths, failures = {}, dict.fromkeys(studies, UNFINISHED)

    def get(name: str) -> None:
        try:
            if path := _fetch(name, studies[name], results):
                paths[name] = str(path)
            del failures[name]
        except (SegmentryError, OSError) as error:
            failures[name] = str(error)

    # Daemons, since a query may take an hour, and a run that is told to stop must not wait for it.
    threads = [Thread(target=get, args=[name], daemon=True) for name in studies]
    for thread in threads:
        thread.start()
    for thread in threads:
        while thread.is_alive() and not stopping.is_set():
            thread.join(POLL_SECONDS)
    return Fetched(paths=paths, failures=failures)


def _fetch(name: str, study: Study, results: Path) -> Path | None:
    if study.data and is_remote(study.data):
        # A query's drop must be undated, or its next result would be taken for a correction.
        drop = "snapshot" if is_dated(name) else slug(name)
        return fetch(study.data, results / STEPS / "sources" / name, drop)
    if study.download:
        from segmentry.ingest.download import download

        download(study.download, download_target(study))
    elif study.simulate:
        from segmentry.ingest.simulate import simulate

        simulate(study.simulate, study.path)
    return None
