"""The places in a study's history: each drop or period, with its files and the version that it shows now."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from segmentry.common.digests import key_of
from segmentry.ingest.drops import Drop, find_drops, in_order, is_dated
from segmentry.ingest.formats import check_size
from segmentry.runner.keys import HashCache
from segmentry.versions.history import WITHDRAWN, History
from segmentry.versions.manifest import Input, Manifest

HANDLE_LENGTH = 12  # of a hash: too long to match by chance, and short enough to type


class Slot(NamedTuple):
    drop: str
    shown: Manifest | None
    parts: list[Path] = []  # none where its files are gone or withdrawn
    inputs: list[Input] = []
    overwritten: bool = False  # the study's one undated drop, whose new bytes are the next period

    @property
    def is_published(self) -> bool:
        return self.shown is not None and self.shown.has_data(self.inputs)

    @property
    def handle(self) -> str:
        """What `track.accept` calls it. An overwritten file's name would stand for all its periods."""
        return self._hash[:HANDLE_LENGTH] if self.overwritten else self.drop

    @property
    def _hash(self) -> str:
        hashes = [part.sha256 for part in self.inputs]
        return hashes[0] if len(hashes) == 1 else key_of(hashes)

    def is_among(self, handles: Iterable[str]) -> bool:
        return any(
            given == self.handle or (len(given) >= 8 and self._hash.startswith(given)) for given in handles
        )


class Slots(NamedTuple):
    slots: list[Slot]  # oldest first
    notes: list[str]
    has_data: bool


def find_slots(data: Path, history: History, hashes: HashCache) -> Slots:
    found = find_drops(data)
    drops = {drop.name: drop for drop in found.drops}
    slots, notes = [], [f"Passed over: {'; '.join(found.passed_over)}."] * bool(found.passed_over)
    for name in in_order(drops, [version.drop for version in history.current]):
        shown = [Slot(name, version) for version in history.current if version.drop == name]
        inputs = _inputs(drops[name], hashes) if name in drops else []
        if withdrawal := history.withdrawal(name, inputs):
            notes.append(
                f"{drops[name].path.name} is passed over, since it was withdrawn. Replace it or, to take it "
                f"back, delete {history.folder.name}/{WITHDRAWN}/{withdrawal.version}.json in the results."
            )
        if inputs and not withdrawal:
            overwritten = len(drops) == 1 and not is_dated(name)
            slot = Slot(name, shown[-1].shown if shown else None, drops[name].parts, inputs, overwritten)
            is_next_period = overwritten and not slot.is_published
            shown = [*shown, slot._replace(shown=None)] if is_next_period else [*shown[:-1], slot]
        slots += shown
    return Slots(slots, notes, bool(drops))


def _inputs(drop: Drop, hashes: HashCache) -> list[Input]:
    for part in drop.parts:
        check_size(part)  # before the hash reads all of it
    return [
        Input(file=str(part.relative_to(drop.path.parent)), sha256=hashes.of(part), bytes=part.stat().st_size)
        for part in drop.parts
    ]
