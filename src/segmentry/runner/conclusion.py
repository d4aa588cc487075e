"""The end of a run, for one study: publish what is finished, and say what became of the rest."""

import json
from collections.abc import Iterator
from pathlib import Path

from segmentry.common.wording import counted
from segmentry.ingest.formats import KNOWN_FORMATS
from segmentry.runner.build import Build, Job
from segmentry.runner.events import Event
from segmentry.runner.fetch import UNFINISHED, download_target, has_remote_data
from segmentry.runner.plan import StudyPlan
from segmentry.versions.history import History, Setback, Standing
from segmentry.versions.manifest import Manifest
from segmentry.versions.publish import publish, record

MOST_CAUSES = 3


def conclude(plan: StudyPlan, results: Path, fetch_failure: str | None) -> Iterator[Event]:
    history = plan.history
    if not history:
        yield Event("error", f"{plan.name}: {plan.problem}", plan.name)
        return
    current: list[Manifest] = []
    unfinished: list[Build] = []
    setbacks = [*_of_study(plan, results, fetch_failure), *plan.held]
    sequence = max((version.sequence for version in history.versions), default=0)
    for version, build, shown in plan.chain:
        # A drop is never published before the one whose numbers it inherits.
        if build and (unfinished or not all((results / path).exists() for path in build.outputs)):
            unfinished.append(build)
            current += [shown] if shown else []
            continue
        if build:
            sequence += 1
            staged, *report = (results / path for path in build.outputs)
            version = publish(version, history.folder, sequence, staged, report)
            yield _published(history.folder / version.reference.path, results, plan.name)
        current.append(version)
    if plan.survey:
        setbacks.append(Setback(kind="failed", drop=None, message=_cause(plan.survey, results)))
    if plan.remembered:
        plan.remembered.write(history)
    setbacks += _of_builds(unfinished, plan.blocked, results)
    current = history.current if plan.problem or has_remote_data(plan.study) else current
    record(history, Standing(current=[version.reference for version in current], setbacks=setbacks))
    yield from remarks(plan, History(history.folder))
    yield from (_told(plan.name, setback) for setback in setbacks)


def remarks(plan: StudyPlan, history: History) -> Iterator[Event]:
    """What is worth saying even when there is nothing to do."""
    yield from (Event("note", f"{plan.name}: {note}", plan.name) for note in plan.notes)
    yield from (_told(plan.name, setback) for setback in history.staleness())


def _published(folder: Path, results: Path, study: str) -> Event:
    summary = json.loads((folder / "summary.json").read_bytes())
    text = (
        f"{counted(summary['k'], 'segment')} ({summary['verdict']}): {_shown(folder / 'report.html', results)}"
    )
    return Event("published", text, study)


def _told(study: str, setback: Setback) -> Event:
    title = study if setback.drop in (None, study) else f"{study}/{setback.drop}"
    if setback.kind in ("waiting", "blocked", "stale"):
        return Event("note", f"{title} {setback.message}", study)
    return Event("held" if setback.kind == "held" else "error", f"{title}: {setback.message}", study)


def _of_builds(unfinished: list[Build], blocked: list[str], results: Path) -> Iterator[Setback]:
    """Each drop inherits from the one before, so only the first can have failed."""
    if not unfinished:
        return
    first, *later = unfinished
    for drop in [*(build.manifest.drop for build in later), *blocked]:
        yield Setback(kind="blocked", drop=drop, message=f"must wait until {first.title} is mended or removed.")
    yield Setback(kind="failed", drop=first.manifest.drop, message=_cause(first.jobs, results))


def _cause(jobs: list[Job], results: Path) -> str:
    notes = (results / job.error_file for job in jobs)
    causes = list(dict.fromkeys(note.read_text(encoding="utf-8") for note in notes if note.exists()))
    # The files of one ledger are apt to fail alike.
    return " ".join(causes[:MOST_CAUSES]) or "It did not finish. Snakemake's log says why; run again to go on."


def _of_study(plan: StudyPlan, results: Path, fetch_failure: str | None) -> Iterator[Setback]:
    study = plan.study
    if problem := plan.problem or (study.simulate and fetch_failure):
        yield Setback(kind="failed", drop=None, message=problem)
    elif has_remote_data(study):
        yield Setback(kind="failed", drop=None, message=UNFINISHED)
    elif study.download and not plan.has_data:
        target, cause = download_target(study), f" ({fetch_failure})" if fetch_failure else ""
        where = f"Download it from {study.download.url} and put it in {_shown(target.parent, results)}"
        yield Setback(kind="waiting", drop=None, message=f"waits for '{target.name}'. {where}{cause}.")
    elif not plan.has_data:
        data = study.path
        lack = f"{_shown(data, results)} holds no table ({KNOWN_FORMATS})"
        lack = lack if data.is_dir() else f"there is no file or folder {_shown(data, results)}"
        yield Setback(kind="waiting", drop=None, message=f"waits for data: {lack}.")


def _shown(path: Path, results: Path) -> str:
    """Without the user's own folders, since the front page repeats it."""
    return str(path.relative_to(results.parent)) if path.is_relative_to(results.parent) else path.name


def reproduction(plan: StudyPlan, results: Path) -> Iterator[Event]:
    """How the study's results compare with its paper."""
    files = (results / plan.name / wanted.version.reference.path / "summary.json" for wanted in plan.chain)
    found = (json.loads(file.read_bytes())["published"] for file in files if file.exists())
    if not (comparison := next(filter(None, found), None)):
        yield Event(
            "error", f"{plan.name}: not reproduced, since there is no result for the paper's file.", plan.name
        )
        return
    checks = [*comparison["figures"], *comparison["claims"]]
    missed = [check["label"] for check in checks if not check["agrees"]]
    tally = (
        f"{len(checks) - len(missed)} of {len(checks)} of the paper's figures and claims come out as expected."
    )
    yield Event("note", f"{plan.name}: {tally}", plan.name)
    if missed:
        yield Event("error", f"{plan.name}: not reproduced: {'; '.join(missed[:6])}.", plan.name)
