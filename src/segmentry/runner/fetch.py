"""Getting the studies' data: from databases and buckets, by download, or by simulation."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from threading import Event, Thread

from segmentry.common.disk import STEPS
from segmentry.common.errors import SegmentryError
from segmentry.common.records import Record
from segmentry.config.preparing import DatabaseSource
from segmentry.config.study import Study
from segmentry.ingest.drops import slug
from segmentry.ingest.name_dates import is_dated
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
    folder, source, joins = results / STEPS / "sources" / name, study.data, study.prepare.join
    # A query's drop must be undated, or its next result would be taken for a correction.
    drop = "snapshot" if is_dated(name) else slug(name)
    if isinstance(source, DatabaseSource):
        from segmentry.runner.fetch_ledger import store_rows

        joined = [_joined_copy(join.data, place, folder) for place, join in enumerate(joins, 1)]
        beside = [j.data for j in joins if isinstance(j.data, DatabaseSource) and j.data.url == source.url]
        store = partial(store_rows, _with_copies(study, "", *joined), beside, results / name)
        return [str(fetch(source, folder, drop, store)), *joined]
    if not (source and is_remote(source)):
        return [str(source), *(_joined_copy(join.data, place, folder) for place, join in enumerate(joins, 1))]
    from segmentry.ingest.remote.bucket import mirrored_in

    # A joined file that lies in the data's folder goes by its place there, so that it is taken for no drop.
    data = fetch(source, folder, drop)
    return [
        str(data),
        *(
            mirrored_in(data, source, join.data) or _joined_copy(join.data, place, folder)
            for place, join in enumerate(joins, 1)
        ),
    ]


def _joined_copy(source: str | DatabaseSource, place: int, beside: Path) -> str:
    if not is_remote(source):
        return str(source)
    table = source.table if isinstance(source, DatabaseSource) else None
    title = slug(table.rpartition(".")[2]) if table else f"query_{place}"
    return str(fetch(source, beside.with_name(f"{beside.name} joined {place}"), title))


def _supply(study: Study) -> None:
    if study.download:
        from segmentry.ingest.download import download

        download(study.download, download_target(study))
    elif study.simulate:
        from segmentry.ingest.simulate import simulate

        simulate(study.simulate, study.path)
