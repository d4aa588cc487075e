"""The planner: which version each drop should show, and which of them are not published yet. It only reads."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from segmentry import __version__
from segmentry.common.digests import key_of
from segmentry.common.errors import SegmentryError, nearest_hint
from segmentry.config.load import read_yaml
from segmentry.config.study import Study
from segmentry.ingest.drops import Drop, date_in, find_drops, in_order
from segmentry.ingest.formats import check_size
from segmentry.runner.keys import HashCache, code_hash, library_versions
from segmentry.runner.order import Order, step_folders
from segmentry.versions.manifest import History, Input, Manifest


@dataclass
class StudyPlan:
    name: str
    study: Study
    chain: list[Manifest] = field(default_factory=list)  # per drop, oldest first, the version to show
    orders: dict[str, Order] = field(default_factory=dict)  # for those not yet published, by version
    has_data: bool = False
    problem: str | None = None


def plan_study(name: str, study: Study, results: Path, hashes: HashCache, command: str) -> StudyPlan:
    plan = StudyPlan(name, study)
    try:
        _Planner(plan, History(results / name), hashes, command).run()
    except (SegmentryError, OSError) as error:
        plan.problem = str(error)
    return plan


@dataclass
class _Planner:
    plan: StudyPlan
    history: History
    hashes: HashCache
    command: str

    def run(self) -> None:
        plan, history = self.plan, self.history
        data = Path(plan.study.data or "")
        drops = {drop.name: drop for drop in find_drops(data)}
        plan.has_data = bool(drops)
        names = self._ordered(drops, single=data.is_file())
        for name in names:
            current = history.current(name)
            wanted = self._wanted(drops[name], current, newest=name == names[-1]) if name in drops else current
            assert wanted
            plan.chain.append(wanted)

    def _ordered(self, drops: dict[str, Drop], single: bool) -> list[str]:
        """With the published drops whose files are gone."""
        published = self.history.by_drop
        names = in_order({*drops, *published})
        last = next((name for name in reversed(names) if name in drops), None)
        if last is None or (date_in(last) and not single):
            return names
        # Without dates, a file that arrived after others were removed is the newer one, whatever its name.
        arrived = published[last][0].sequence if last in published and not single else float("inf")
        gone = [name for name in names[names.index(last) + 1 :] if published[name][0].sequence < arrived]
        return [
            *names[: names.index(last)],
            *gone,
            *(name for name in names[names.index(last) :] if name not in gone),
        ]

    def _wanted(self, drop: Drop, current: Manifest | None, newest: bool) -> Manifest:
        plan, history = self.plan, self.history
        for part in drop.parts:
            check_size(part)  # before the hash reads all of it
        inputs = [
            Input(
                file=str(part.relative_to(drop.path.parent)),
                sha256=self.hashes.of(part),
                bytes=part.stat().st_size,
            )
            for part in drop.parts
        ]
        seen = [version for version in history.by_drop.get(drop.name, []) if version.has_data(inputs)]
        if seen and not newest:
            return current if current and current.has_data(inputs) else seen[-1]
        # The parent is chosen when these bytes are first seen, and read from the manifest ever after.
        parent, first_free = (seen[0].parent, seen[0].first_free) if seen else (None, 0)
        if not seen and (source := current or next(reversed(plan.chain), None) or self._earliest()):
            highest = max((version.next_id for version in history.versions), default=0)
            parent, first_free = source.reference, highest if highest > source.next_id > 0 else 0
        study = plan.study
        pinned = self._pinned()
        manifest = Manifest(
            study=plan.name,
            drop=drop.name,
            version="",
            parent=parent,
            pinned=pinned and pinned.reference,
            first_free=first_free,
            inputs=inputs,
            settings=study.model_dump(mode="json", exclude={"data", "download", "published"}),
            code={"version": __version__, "sha256": code_hash()},
            libraries=library_versions(),
            steps={},
        )
        published = self._published(inputs)
        steps = step_folders(manifest, study, published)
        manifest = manifest.replace(steps=steps, version=key_of(steps["export"]))
        if known := history.find(manifest.version):
            return known
        plan.orders[manifest.version] = Order(
            manifest=manifest,
            study=study,
            parts=[str(part) for part in drop.parts],
            parent=parent and self._folder(parent.version, parent.path),
            pinned=pinned and self._folder(pinned.version, pinned.reference.path),
            published=published,
            command=self.command,
        )
        return manifest

    def _earliest(self) -> Manifest | None:
        """A drop that arrives late, dated before all the others, takes its numbers from the first of them."""
        drops = in_order(self.history.by_drop)
        return self.history.current(drops[0]) if drops else None

    def _pinned(self) -> Manifest | None:
        pin = self.plan.study.track.pin
        if pin is None:
            return None
        found = [version for version in self.history.versions if version.version.startswith(pin)]
        if len(found) != 1:
            hint = nearest_hint(pin, [version.version for version in self.history.versions])
            raise SegmentryError(f"track.pin: '{pin}' names no single published version of this study. {hint}")
        return found[0]

    def _folder(self, version: str, path: str) -> str:
        if version in self.plan.orders:
            return self.plan.orders[version].folder("export")
        if not self.history.find(version):
            raise SegmentryError(f"Segment numbers come from {path}, which is no longer there. Restore it.")
        return f"{self.plan.name}/{path}"

    def _published(self, inputs: list[Input]) -> dict[str, Any] | None:
        """Published figures are those of one file, and say nothing about later drops."""
        study = self.plan.study
        if not study.published or (study.download and study.download.sha256 != inputs[0].sha256):
            return None
        return read_yaml(Path(study.published))
