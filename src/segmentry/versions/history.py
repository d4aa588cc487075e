"""A study's folder: its published versions, which of them are current, and what is amiss."""

from functools import cached_property
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from segmentry.common.records import Record
from segmentry.ingest.drop_order import released_order
from segmentry.ingest.name_dates import is_dated
from segmentry.versions.manifest import MANIFEST, Input, Manifest, Reference, read_manifest

STANDING, WITHDRAWN = "history.json", "withdrawn"


class Setback(Record):
    kind: Literal["failed", "held", "blocked", "waiting", "stale"]
    drop: str | None  # None where it concerns the whole study
    message: str  # the cause and the remedy


class Standing(Record):
    """As the last run left the study. It is a file, since links do not survive an archive."""

    current: list[Reference] = []  # oldest first: one per drop, or per period of a file that is overwritten
    setbacks: list[Setback] = []


def version_folders(study: Path) -> list[Path]:
    return sorted(
        path
        for path in study.glob("drops/*/*")
        if len(path.name) == 16 and path.name.isalnum() and path.is_dir()
    )


def study_folders(results: Path) -> list[Path]:
    return sorted({path.parent for name in ("drops", STANDING) for path in results.glob(f"*/{name}")})


class History:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        found = (read_manifest(version / MANIFEST) for version in version_folders(folder))
        self.versions = sorted(found, key=lambda version: version.sequence)
        self._by_name = {version.version: version for version in self.versions}
        # Copies of their manifests, which outlast `prune`.
        self._withdrawn = [read_manifest(file) for file in sorted(folder.glob(f"{WITHDRAWN}/*.json"))]

    def is_outdated(self) -> bool:
        """Whether a version has been published, pruned or withdrawn since this was read."""
        now = History(self.folder)
        return (now.versions, now._withdrawn) != (self.versions, self._withdrawn)

    def find(self, reference: Reference | None) -> Manifest | None:
        return self._by_name.get(reference.version) if reference else None

    def of_drop(self, drop: str) -> list[Manifest]:
        return [version for version in self.versions if version.drop == drop]

    def withdrawal(self, drop: str, inputs: list[Input]) -> Manifest | None:
        """The version by which these bytes were withdrawn from that drop, if they were."""
        return next((v for v in self._withdrawn if v.drop == drop and v.has_data(inputs)), None)

    def is_withdrawn(self, version: Manifest | None) -> bool:
        return version is not None and self.withdrawal(version.drop, version.inputs) is not None

    @cached_property
    def standing(self) -> Standing:
        try:
            return Standing.load(self.folder / STANDING)
        except (FileNotFoundError, ValidationError):
            return Standing(current=[version.reference for version in self._linked()])

    @cached_property
    def current(self) -> list[Manifest]:
        found = map(self.find, self.standing.current)
        return [version for version in found if version and not self.is_withdrawn(version)]

    def _linked(self) -> list[Manifest]:
        """The current versions as format 1 recorded them: by each drop's link, or else its last version."""
        current = []
        for drop in released_order({version.drop for version in self.versions}, self._line_of_latest()):
            current.append(self._latest_in(self.folder / "drops" / drop) or self.of_drop(drop)[-1])
        if len(current) == 1 and not is_dated(current[0].drop):
            while earlier := self.find(current[0].parent):
                current.insert(0, earlier)
        return current

    def _latest_in(self, folder: Path) -> Manifest | None:
        """By its manifest, since an archive may have made a copy of what was a link."""
        file = folder / "latest" / MANIFEST
        return self.find(read_manifest(file).reference) if file.exists() else None

    def _line_of_latest(self) -> list[str]:
        """The latest drop and those that it inherits from, oldest first: the order that was published."""
        parents = {
            v.drop: v.parent.drop for v in reversed(self.versions) if v.parent and v.parent.drop != v.drop
        }
        latest = self._latest_in(self.folder)
        line, drop = list[str](), latest and latest.drop
        while drop and drop not in line and self.of_drop(drop):
            line.insert(0, drop)
            drop = parents.get(drop)
        return line

    def rightful_parent(self, drop: str, inputs: list[Input], before: Manifest | None) -> Reference | None:
        """The version `before` it. What format 1 chose stands, though, until an earlier drop changes."""
        if precedent := self.precedent(drop, inputs, before):
            return precedent.parent
        return before.reference if before else None

    def precedent(self, drop: str, inputs: list[Input], before: Manifest | None) -> Manifest | None:
        """The version of format 1 that gave these bytes another parent than `before`, if its choice stands.

        There a correction inherited from the version that it replaced, and a late drop from a later one.
        """
        if before and (before.format > 1 or before.drop == drop):
            return None
        first = next((v for v in self.of_drop(drop) if v.format == 1 and v.has_data(inputs)), None)
        if not first or first.parent == (before and before.reference) or self._was_withdrawn(first.parent):
            return None
        return first

    def staleness(self) -> list[Setback]:
        """For each current version that rests on another than the one before it."""
        found = []
        for before, version in zip([None, *self.current], self.current, strict=False):
            settled = version.parent == self.rightful_parent(version.drop, version.inputs, before)
            if version.parent and self.find(version.parent) not in self.current:
                fate = "withdrawn" if self._was_withdrawn(version.parent) else "replaced"
                cause = f"rests on a {fate} version of {version.parent.drop}"
            elif settled:
                continue
            else:
                cause = f"was computed without {before and before.drop}, which arrived late"
            also = ", and the later ones rest on it" * (version != self.current[-1])
            remedy = "To compute it again, run with its file in the data folder."
            if settled:
                remedy = "The first release chose so; to mend that, run into a fresh results folder."
            found.append(Setback(kind="stale", drop=version.drop, message=f"{cause}{also}. {remedy}"))
        return found

    def _was_withdrawn(self, reference: Reference | None) -> bool:
        marked = any(version.reference == reference for version in self._withdrawn)
        return marked or self.is_withdrawn(self.find(reference))
