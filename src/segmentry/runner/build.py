"""The jobs that build one version, and the keys that name their folders."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from segmentry.common.digests import key_of
from segmentry.common.disk import STEPS
from segmentry.common.records import Record
from segmentry.config.study import Study
from segmentry.prepare.listing import REDUCED
from segmentry.runner.keys import step_code
from segmentry.runner.resources import Needs, needs
from segmentry.steps.calling import settings_of
from segmentry.steps.tasks import Task, unroll
from segmentry.versions.manifest import Input, Manifest


class Outside(NamedTuple):
    """An input that no step of this version makes."""

    path: str  # absolute, or within the results folder
    identity: str  # stands for its content in keys
    pending: bool = False  # another version of this run makes it
    others: tuple[str, ...] = ()  # further files, where a step takes a list of them

    @property
    def paths(self) -> list[str]:
        return [self.path, *self.others]


def source_of(parts: list[Path], inputs: list[Input]) -> dict[str, Outside | list[Outside]]:
    """Lines that are reduced already need no reading."""
    files = [Outside(str(path), part.file + part.sha256) for path, part in zip(parts, inputs, strict=True)]
    return {"reduced": files[0]} if parts[0].name.endswith(REDUCED) else {"table": files}


class Job(Record):
    study: str
    title: str  # the study and the drop
    step: str
    detail: str  # which part or method
    key: str
    made: dict[str, list[tuple[str, str]]]  # per input, the step and key of each job that makes it
    outside: dict[str, Outside]
    settings: dict[str, Any]
    given: dict[str, Any]
    needs: Needs

    @property
    def folder(self) -> str:
        return f"{STEPS}/{self.step}/{self.key}"

    @property
    def error_file(self) -> str:
        return f"{STEPS}/errors/{self.key}.txt"


@dataclass(frozen=True)
class Build:
    manifest: Manifest
    jobs: list[Job]

    @property
    def title(self) -> str:
        return self.jobs[0].title

    def job(self, step: str) -> Job | None:
        return next((job for job in self.jobs if job.step == step), None)

    def folder(self, step: str) -> Path:
        return next(Path(job.folder) for job in self.jobs if job.step == step)

    @property
    def staged(self) -> Path:
        """The version's folder until it is published, without the report, the workbook and the slides."""
        return self.folder("export") / "version"

    @property
    def outputs(self) -> list[Path]:
        """That folder, and the files that are made of it."""
        report = [self.folder("report") / name for name in ("report.ipynb", "report.html")]
        return [
            self.staged,
            *report,
            self.folder("workbook") / "segments.xlsx",
            self.folder("slides") / "slides.pptx",
        ]


def plan_build(
    manifest: Manifest,
    study: Study,
    outside: Mapping[str, Outside | list[Outside] | None],
    facts: Mapping[str, Any],
) -> Build:
    title = manifest.study if manifest.study == manifest.drop else f"{manifest.study}/{manifest.drop}"
    jobs = plan_jobs(manifest.study, title, study, manifest.inputs, outside, facts)
    folders = {
        job.step: [other.folder for other in jobs if other.step == job.step]
        for job in {job.step: job for job in jobs}.values()
    }
    return Build(manifest.replace(steps=folders), jobs)


def plan_jobs(
    name: str,
    title: str,
    study: Study,
    inputs: list[Input],
    outside: Mapping[str, Outside | list[Outside] | None],
    facts: Mapping[str, Any],
    until: str | None = None,
) -> list[Job]:
    """A job's key covers its code, its settings, its facts and the keys of its inputs."""
    jobs: dict[Task, Job] = {}
    planned: set[str] = set()
    ledger, present = bool(facts.get("exports")), {name for name, found in outside.items() if found}
    for task in unroll(study, len(inputs), present, until, ledger):
        made = {
            name: [(one.name, jobs[one].key) for one in (makers if isinstance(makers, list) else [makers])]
            for name, makers in task.makers.items()
        }
        taken = {name: task.own(outside[name]) for name in task.step.takes_from_outside(present, ledger)}
        settings, given = settings_of(task.step, study), task.given(study, facts)
        identities = {name: found.identity for name, found in taken.items()}
        part = f"part {task.place + 1} of {task.count}" if task.step.each == "part" and task.count > 1 else ""
        jobs[task] = Job(
            study=name,
            title=title,
            step=task.name,
            detail=given.get("method", part),
            key=key_of(
                title,
                task.name,
                task.place * bool(part),
                step_code(task.name),
                made,
                identities,
                settings,
                given,
            ),
            made=made,
            outside=taken,
            settings=settings,
            given=given,
            needs=needs(task, inputs, ledger and "prepare" in planned),
        )
        planned.add(task.name)
    return list(jobs.values())
