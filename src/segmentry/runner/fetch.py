"""Getting the studies' data: from databases and buckets, by download, or by simulation."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from threading import Event, Thread

from segmentry.common.disk import STEPS
from segmentry.common.errors import SegmentryError
from segmentry.common.records import Record
from segmentry.config.study import DatabaseSource, Study
from segmentry.ingest.drops import is_dated, slug
from segmentry.ingest.remote.fetching import fetch, is_remote
from segmentry.runner.keys import HashCache
from segmentry.runner.plan import StudyPlan, plan_study
from segmentry.versions.history import History

POLL_SECONDS = 0.1
UNFINISHED = "The run ended before its data had arrived."


class Fetched(Record):
    """What became of each study."""

    copies: dict[str, list[str]] = {}  # where its data and each joined table now lie, if any was remote
    failures: dict[str, str] = {}


def has_remote_data(study: Study) -> bool:
    return any(is_remote(part.data) for part in study.prepare.join) or is_remote(study.data)


def _with_copies(study: Study, data: str, *joined: str) -> Study:
    joins = [
        join.model_copy(update={"data": path}) for join, path in zip(study.prepare.join, joined, strict=True)
    ]
    return study.model_copy(update={"data": data, "prepare": study.prepare.model_copy(update={"join": joins})})


def plan_fetched(
    name: str, study: Study, fetched: Fetched, results: Path, hashes: HashCache, command: str
) -> StudyPlan:
    """Plans remote data by its local copy, and only by one from this run."""
    if name in fetched.copies:
        study = _with_copies(study, *fetched.copies[name])
    if not has_remote_data(study):
        return plan_study(name, study, results, hashes, command)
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
    copies, failures = {}, dict.fromkeys(studies, UNFINISHED)

    def get(name: str) -> None:
        try:
            if has_remote_data(studies[name]):
                copies[name] = _copied(name, studies[name], results)
            else:
                _supply(studies[name])
            del failures[name]
        except (SegmentryError, OSError) as error:
            failures[name] = str(error)
        except Exception as error:  # whose own words might hold a password
            failures[name] = f"Getting the data failed unexpectedly ({type(error).__name__})."

    # Daemons, since a query may take an hour, and a run that is told to stop must not wait for it.
    threads = [Thread(target=get, args=[name], daemon=True) for name in studies]
    for thread in threads:
        thread.start()
    for thread in threads:
        while thread.is_alive() and not stopping.is_set():
            thread.join(POLL_SECONDS)
    return Fetched(copies=copies, failures=failures)


def _copied(name: str, study: Study, results: Path) -> list[str]:
    folder, source = results / STEPS / "sources" / name, study.data
    joined = []
    for place, join in enumerate(study.prepare.join, 1):
        table = join.data.table if isinstance(join.data, DatabaseSource) else None
        title = slug(table.rpartition(".")[2]) if table else f"query_{place}"
        joined.append(
            str(
                fetch(join.data, folder.with_name(f"{name} joined {place}"), title)
                if is_remote(join.data)
                else join.data
            )
        )
    # A query's drop must be undated, or its next result would be taken for a correction.
    drop = "snapshot" if is_dated(name) else slug(name)
    if isinstance(source, DatabaseSource):
        from segmentry.runner.fetch_ledger import store_rows

        beside = [
            j.data
            for j in study.prepare.join
            if isinstance(j.data, DatabaseSource) and j.data.url == source.url
        ]
        store = partial(store_rows, _with_copies(study, "", *joined), beside, results / name)
        return [str(fetch(source, folder, drop, store)), *joined]
    return [str(fetch(source, folder, drop) if source and is_remote(source) else source), *joined]


def _supply(study: Study) -> None:
    if study.download:
        from segmentry.ingest.download import download

        download(study.download, download_target(study))
    elif study.simulate:
        from segmentry.ingest.simulate import simulate

        simulate(study.simulate, study.path)
