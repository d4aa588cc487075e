"""The places in a study's history: each drop or period, with its files and the version that it shows now."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from segmentry.common.digests import key_of
from segmentry.ingest.drop_order import in_one_series, in_order, may_be_overwritten
from segmentry.ingest.drops import Drop
from segmentry.ingest.formats import check_size
from segmentry.prepare.listing import Period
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
    exports: list[int] | None = None  # of a known ledger: per part, the export that it belongs to
    period: Period | None = None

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


def find_slots(found: list[Drop], history: History, hashes: HashCache, notes: list[str]) -> Slots:
    drops, slots = {drop.name: drop for drop in found}, []
    inputs_by_name = {name: inputs_of(drop, hashes) for name, drop in drops.items()}
    renamed = _renamed(inputs_by_name, history)
    kept = [version for version in history.current if version not in renamed.values()]
    for name in in_order(drops, [version.drop for version in kept]):
        versions = [renamed[name]] if name in renamed else [version for version in kept if version.drop == name]
        shown, inputs = [Slot(name, version) for version in versions], inputs_by_name.get(name, [])
        if withdrawal := history.withdrawal(name, inputs):
            notes.append(withdrawal_note(drops[name].path.name, withdrawal, history))
        if inputs and not withdrawal:
            overwritten = len(drops) == 1 and may_be_overwritten(name, [version.drop for version in kept])
            slot = Slot(name, shown[-1].shown if shown else None, drops[name].parts, inputs, overwritten)
            is_next_period = overwritten and not slot.is_published
            shown = [*shown, slot._replace(shown=None)] if is_next_period else [*shown[:-1], slot]
        slots += shown
    return Slots(slots, notes, bool(drops))


def _renamed(files: dict[str, list[Input]], history: History) -> dict[str, Manifest]:
    """For each new name, the current version whose file has gone, and had the very same bytes."""
    last = {version.drop: version for version in history.current}
    gone = [version for name, version in last.items() if name not in files]
    renamed = {}
    for name, inputs in files.items():
        twins = (
            version for version in gone if version.has_data(inputs) and not in_one_series(name, version.drop)
        )
        if name not in last and not history.withdrawal(name, inputs) and (twin := next(twins, None)):
            gone.remove(twin)
            renamed[name] = twin
    return renamed


def withdrawal_note(source: str, withdrawal: Manifest, history: History) -> str:
    return (
        f"{source} is passed over, since it was withdrawn. Replace it or, to take it "
        f"back, delete {history.folder.name}/{WITHDRAWN}/{withdrawal.version}.json in the results."
    )


def inputs_of(drop: Drop, hashes: HashCache) -> list[Input]:
    for part in drop.parts:
        check_size(part)  # before the hash reads all of it
    return [
        Input(file=str(part.relative_to(drop.path.parent)), sha256=hashes.of(part), bytes=part.stat().st_size)
        for part in drop.parts
    ]
