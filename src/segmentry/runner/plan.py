"""The planner: which version each drop should show, and how to build those that are missing. It only reads."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from segmentry import __version__
from segmentry.common.digests import key_of
from segmentry.common.errors import SegmentryError, nearest_hint
from segmentry.common.home import REPORT_NOTEBOOK
from segmentry.config.load import load_study
from segmentry.config.study import Study
from segmentry.runner.build import Build, Job, Outside, plan_build, source_of
from segmentry.runner.edits import edit_basis
from segmentry.runner.keys import HashCache, chain_code, library_versions
from segmentry.runner.ledgers import Remembered, Survey, is_ledger
from segmentry.runner.slots import Slot, Slots
from segmentry.versions.history import History, Setback
from segmentry.versions.manifest import EditBasis, Input, Manifest, Reference


class Wanted(NamedTuple):
    version: Manifest
    build: Build | None = None  # None once it is published
    shown: Manifest | None = None  # what stays current until then


@dataclass
class StudyPlan:
    name: str
    study: Study
    history: History | None = None  # None if it cannot be read
    chain: list[Wanted] = field(default_factory=list)  # oldest first
    undecided: Job | None = None  # the checkpoint that the rest of the chain waits for
    survey: list[Job] = field(default_factory=list)  # what must run before the drops are known
    remembered: Remembered | None = None  # what it found, for later runs
    blocked: list[str] = field(default_factory=list)  # the drops in that rest which have something to publish
    held: list[Setback] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    has_data: bool = False
    problem: str | None = None

    @property
    def builds(self) -> list[Build]:
        return [wanted.build for wanted in self.chain if wanted.build]

    @property
    def jobs(self) -> list[Job]:
        return [*self.survey, *(job for build in self.builds for job in build.jobs)]


def plan_study(name: str, study: Study, results: Path, hashes: HashCache, command: str) -> StudyPlan:
    plan = StudyPlan(name, study)
    try:
        plan.history = History(results / name)
        if plan.history.versions:
            plan.study = study.keeping_method(plan.history.versions[-1].settings)
        _Planner(plan, plan.history, results, hashes, command).run()
    except (SegmentryError, OSError) as error:
        plan.problem, plan.chain = str(error), []
    return plan


@dataclass
class _Planner:
    plan: StudyPlan
    history: History
    results: Path
    hashes: HashCache
    command: str

    def run(self) -> None:
        plan = self.plan
        survey = Survey(
            plan.name, plan.study, self.history, self.results, self.hashes, self._joined(plan.study)
        )
        slots = self._follow(survey.slots())
        if plan.builds and any(slot.period and not slot.parts[0].exists() for slot in slots):
            plan.chain, plan.undecided, plan.blocked, plan.held = [], None, [], []
            self._follow(survey.slots(afresh=True))
        plan.survey, plan.remembered = survey.jobs, survey.remembered
        plan.undecided = survey.jobs[-1] if survey.jobs else plan.undecided

    def _follow(self, found: Slots) -> list[Slot]:
        plan = self.plan
        slots, plan.notes, plan.has_data = found
        newest = None
        for slot, following in zip(slots, [*slots[1:], None], strict=False):
            if plan.undecided and slot.parts and not slot.is_published:
                plan.blocked.append(slot.drop)
            wanted = self._wanted(slot, following) if slot.parts and not plan.undecided else None
            if wanted and wanted.build and (screening := wanted.build.job("screen")):
                wanted = self._screened(slot, wanted, screening)
            if wanted := wanted or (Wanted(slot.shown) if slot.shown else None):
                plan.chain.append(wanted)
                newest = slot
        # Drops that are held must not keep new settings from the report that stays current.
        if newest and newest is not slots[-1] and newest.is_published and not (plan.undecided or plan.builds):
            plan.chain.pop()
            plan.chain.append(self._wanted(newest, None))
        return slots

    def _screened(self, slot: Slot, wanted: Wanted, screening: Job) -> Wanted | None:
        """None if the drop is held."""
        try:
            objections = json.loads((self.results / screening.folder / "screening.json").read_bytes())[
                "objections"
            ]
        except FileNotFoundError:
            self.plan.undecided = screening
            return wanted
        if not objections:
            return wanted
        remedy = f"Replace the file or, if it is right, set track.accept: ['{slot.handle}']."
        self.plan.held.append(Setback(kind="held", drop=slot.drop, message=" ".join([*objections, remedy])))
        return None

    def _wanted(self, slot: Slot, following: Slot | None) -> Wanted:
        history, shown = self.history, slot.shown
        before = self.plan.chain[-1].version if self.plan.chain else None
        parent = history.rightful_parent(slot.drop, slot.inputs, before)
        same = [v for v in history.of_drop(slot.drop) if v.has_data(slot.inputs) and v.parent == parent]
        if same and following:  # new settings and code recompute only the newest drop
            return Wanted(shown if shown in same else same[-1])
        study = self._settings(slot) if shown and following else self.plan.study
        numbered_like, first_free = (
            (same[0].numbered_like, same[0].first_free) if same else self._numbering(slot, parent, following)
        )
        notebook = self._file(Path(study.report.notebook or REPORT_NOTEBOOK), "report.notebook")
        manifest = Manifest(
            study=self.plan.name,
            drop=slot.drop,
            version="",
            parent=parent,
            pinned=self._pinned(study),
            numbered_like=numbered_like,
            first_free=first_free,
            inputs=slot.inputs,
            joined=[
                Input(file=path.name, sha256=self.hashes.of(path), bytes=path.stat().st_size)
                for path in (join.path for join in study.prepare.join)
            ],
            settings=study.recorded(),
            code={"version": __version__, "sha256": chain_code(), "notebook": notebook.identity},
            libraries=library_versions(),
        )
        # A paper's figures are those of one file, and say nothing about later drops.
        compared = study.published and (not study.download or study.download.sha256 == slot.inputs[0].sha256)
        paper = self._file(Path(study.published or ""), "published") if compared else None

        def keyed(editing: EditBasis | None) -> Manifest:
            own = manifest.replace(editing=editing)
            # Not the inputs' sizes: that of a snapshot changes with the order of its rows.
            fields = own.model_dump(mode="json", exclude={"inputs": {"__all__": {"bytes"}}})
            return own.replace(version=key_of(fields, paper and paper.identity))

        # Edits that were made once stand, whichever version has been shown since.
        for editing in (version.editing for version in reversed(same)):
            if published := history.find(keyed(editing).reference):
                return Wanted(published)
        manifest = keyed(edit_basis(study, shown, manifest, is_newest=not following))
        build = self._build(slot, manifest, study, {"notebook": notebook, "paper": paper})
        return Wanted(build.manifest, build, shown)

    def _settings(self, slot: Slot) -> Study:
        """Those that an older drop had.

        Every new report follows today's, and so does the reading of new bytes.
        """
        assert slot.shown
        had, today = load_study(slot.shown.settings), self.plan.study
        replaced = ["report", "download", "published", *([] if slot.is_published else ["read"])]
        # Only today's settings say where joined files are, and what a ledger's periods were made from.
        replaced += ["prepare"] * bool(had.prepare.join or slot.period)
        return had.model_copy(update={name: getattr(today, name) for name in replaced})

    def _numbering(
        self, slot: Slot, parent: Reference | None, following: Slot | None
    ) -> tuple[Reference | None, int]:
        """A version that takes another's place keeps the numbers of the segments that both have."""
        like = slot.shown
        if not parent and not (like and self.plan.study.edit):
            # The first drop numbers from 1, unless edits name its numbers, or the next drop cannot follow it.
            like = following.shown if following and not following.parts else None
            if not like:
                return None, 0
        highest = max((version.next_id for version in self.history.versions), default=0)
        known = self.history.find(parent) if parent else None
        return like.reference if like else None, 0 if known and known.next_id >= highest else highest

    def _build(self, slot: Slot, manifest: Manifest, study: Study, files: dict[str, Outside | None]) -> Build:
        parent, pinned = self._folder(manifest.parent), self._folder(manifest.pinned)
        if manifest.parent and not parent:
            raise SegmentryError(
                f"Segment numbers come from {manifest.parent.path}, which is gone. Restore it."
            )
        seen = slot.is_published or any(v.has_data(slot.inputs) for v in self.history.of_drop(slot.drop))
        like = self._folder(manifest.numbered_like)
        if manifest.numbered_like and not like and slot.shown:  # pruned, after it handed its numbers on
            like = self._folder(slot.shown.reference)
        source = manifest.parent or manifest.pinned
        outside = {
            **source_of(slot.parts, slot.inputs),
            "joined": self._joined(study),
            "previous": parent or pinned,
            "pinned": pinned,
            "previous_version": parent,
            "baseline": None if seen or slot.is_among(self.plan.study.track.accept) else parent,
            "numbered_like": like,
            "seen": self._folder(manifest.editing.seen if manifest.editing else None),
            **files,
        }
        facts = {
            "sha256": [part.sha256 for part in slot.inputs],
            "drop": slot.drop,
            "exports": slot.exports,
            "period": slot.period and slot.period.model_dump(mode="json"),
            "rows_were": None if source else self._rows_were(slot),
            "parent": source and source.model_dump(),
            "first_free": manifest.first_free,
            "editing": manifest.editing and manifest.editing.model_dump(exclude={"seen"}),
            "title": study.title or self.plan.name,
            "identity": {
                **manifest.model_dump(include={"study", "drop", "version"}),
                "provenance": {
                    "inputs": {part.file: part.sha256 for part in [*slot.inputs, *manifest.joined]},
                    "command": self.command,
                    "release": __version__,
                    "code_hash": chain_code(),
                    "libraries": manifest.libraries,
                },
            },
        }
        return plan_build(manifest, study, outside, facts)

    def _rows_were(self, slot: Slot) -> str | None:
        """What the results take the rows for, unless these very bytes were judged already."""
        last = next(reversed(self.history.current), None)
        if not last:
            return None
        told = "transactions" in last.settings.get("prepare", {})
        if (
            last.format > 1
            and last.has_data(slot.inputs)
            and not (told and self.plan.study.prepare.transactions is None)
        ):
            return None
        return "lines" if is_ledger(self.history, last) else "rows"

    def _joined(self, study: Study) -> Outside | None:
        files = [self._file(join.path, "prepare.join") for join in study.prepare.join]
        if not files:
            return None
        return Outside(
            files[0].path,
            key_of([file.identity for file in files]),
            others=tuple(file.path for file in files[1:]),
        )

    def _file(self, path: Path, setting: str) -> Outside:
        if not path.is_file():
            raise SegmentryError(f"{setting}: there is no file {path.name}.")
        return Outside(str(path), self.hashes.of(path))

    def _folder(self, reference: Reference | None) -> Outside | None:
        if not reference:
            return None
        if self.history.find(reference):
            return Outside(f"{self.plan.name}/{reference.path}", reference.version)
        staged = (build.staged for build in self.plan.builds if build.manifest.reference == reference)
        return next((Outside(str(folder), reference.version, pending=True) for folder in staged), None)

    def _pinned(self, study: Study) -> Reference | None:
        if (pin := study.track.pin) is None:
            return None
        found = [version for version in self.history.versions if version.version.startswith(pin)]
        if len(found) != 1:
            hint = nearest_hint(pin, [version.version for version in self.history.versions])
            raise SegmentryError(f"track.pin: '{pin}' names no single published version of this study. {hint}")
        if self.history.is_withdrawn(found[0]):
            raise SegmentryError(f"track.pin: version {found[0].version} is withdrawn. Pin another, or none.")
        return found[0].reference
