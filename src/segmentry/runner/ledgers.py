"""Planning for ledgers, where the list of drops can depend on the data. It only reads."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from segmentry.common.digests import key_of
from segmentry.common.disk import write_atomically
from segmentry.common.records import Record
from segmentry.common.wording import counted
from segmentry.config.study import Study
from segmentry.ingest.drop_order import naturally
from segmentry.ingest.drops import Drop, find_drops, slug
from segmentry.prepare.listing import REDUCED, Folder, Periods, is_period
from segmentry.runner.build import Job, Outside, plan_jobs, source_of
from segmentry.runner.keys import HashCache, step_code
from segmentry.runner.slots import Slot, Slots, find_slots, inputs_of, withdrawal_note
from segmentry.steps.calling import settings_of
from segmentry.steps.chain import CHAIN
from segmentry.versions.history import History
from segmentry.versions.manifest import Input, Manifest

Answer = TypeVar("Answer", bound=Record)

REMEMBERED = "periods.json"
PILED_LINE_BYTES = 15  # about, by which a job's needs are reckoned


class Remembered(Record):
    """The last listing of periods, so that a run with nothing to do need not read the ledger."""

    source: str  # a key of the files and of the settings for reading them
    folder: str  # of the job that made it
    periods: Periods

    def write(self, history: History) -> None:
        write_atomically(history.folder / REMEMBERED, self.model_dump_json(indent=1))


def is_ledger(history: History, version: Manifest) -> bool:
    if "customers.parquet" not in version.outputs:
        return False
    return bool(
        json.loads((history.folder / version.reference.path / "summary.json").read_bytes())["transactions"]
    )


@dataclass
class Survey:
    """Finds a study's slots. Until a checkpoint has said what they are, it offers only the published ones."""

    name: str
    study: Study
    history: History
    results: Path
    hashes: HashCache
    joined: Outside | None
    jobs: list[Job] = field(default_factory=list)  # which end in the checkpoint that is awaited
    remembered: Remembered | None = None

    def slots(self, afresh: bool = False) -> Slots:
        """`afresh` distrusts what is remembered, since the lines behind it were pruned."""
        data, given, current = self.study.path, self.study.prepare.transactions, self.history.current
        found, joined = find_drops(data), {join.path for join in self.study.prepare.join}
        drops = [drop for drop in found.drops if drop.path not in joined or drop.path == data]
        # A database's ledger is one drop, whether its lines travelled or only their sums.
        drops = (
            [drop._replace(name=slug(data.name.removesuffix(REDUCED))) for drop in drops]
            if data.name.endswith(REDUCED)
            else drops
        )
        notes = [f"Passed over: {'; '.join(found.passed_over)}."] * bool(found.passed_over)
        ledger: bool | None = bool(given)
        if given is None and drops:
            ledger = (
                is_ledger(self.history, current[-1]) if current else len(drops) > 1 and self._recognised(drops)
            )
        if ledger is None:
            return Slots([], notes, True)
        if ledger and drops:
            drops.sort(key=lambda drop: naturally(drop.name))
            exports = [number for number, drop in enumerate(drops) for _ in drop.parts]
            if len(drops) > 1 or (data.is_dir() and current and current[-1].drop == slug(data.name)):
                drops = [Drop(slug(data.name), data, [part for drop in drops for part in drop.parts])]
            if given and given.every:
                return self._periods(drops[0], exports, given.every, notes, afresh)
            slots = find_slots(drops, self.history, self.hashes, notes)
            if (
                len(exports) == 1
            ):  # planned as any file is, so that its jobs keep their keys once it is published
                return slots
            return slots._replace(slots=[slot._replace(exports=exports) for slot in slots.slots])
        return find_slots(drops, self.history, self.hashes, notes)

    def _recognised(self, drops: list[Drop]) -> bool | None:
        firsts = [
            drop._replace(parts=drop.parts[:1]) for drop in sorted(drops, key=lambda drop: naturally(drop.name))
        ]
        inputs = [part for drop in firsts for part in inputs_of(drop, self.hashes)]
        paths = [str(drop.parts[0]) for drop in firsts]
        files = Outside(paths[0], key_of([part.model_dump() for part in inputs]), others=tuple(paths[1:]))
        _, answer = self._asked("recognise", inputs[-1:], {"files": files}, {}, Folder, "folder.json")
        return answer.is_ledger if answer else None

    def _asked(
        self,
        step: str,
        inputs: list[Input],
        outside: Mapping[str, Outside | list[Outside] | None],
        facts: Mapping[str, object],
        kind: type[Answer],
        file: str,
    ) -> tuple[Job, Answer | None]:
        jobs = plan_jobs(self.name, self.name, self.study, inputs, outside, facts, until=step)
        try:
            return jobs[-1], kind.load(self.results / jobs[-1].folder / file)
        except FileNotFoundError:
            self.jobs = jobs
            return jobs[-1], None

    def _periods(self, drop: Drop, exports: list[int], every: str, notes: list[str], afresh: bool) -> Slots:
        inputs = inputs_of(drop, self.hashes)
        shown = {version.drop: version for version in self.history.current if is_period(version.drop, every)}
        slots = {name: Slot(name, version) for name, version in shown.items()}
        source = key_of(
            [part.sha256 for part in inputs],
            exports,
            self.joined and self.joined.identity,
            [settings_of(CHAIN[step], self.study) for step in ("ingest", "periods")],
            step_code("periods"),
        )
        known = None if afresh else self._recalled(source)
        if not known:
            last = next(reversed(shown.values()), None)
            previous = Outside(f"{self.name}/{last.reference.path}", last.version) if last else None
            outside = {**source_of(drop.parts, inputs), "joined": self.joined, "previous": previous}
            facts = {"sha256": [part.sha256 for part in inputs], "exports": exports}
            job, answer = self._asked("periods", inputs, outside, facts, Periods, REMEMBERED)
            if not answer:
                return Slots(self._published(), notes, True)
            known = self.remembered = Remembered(source=source, folder=job.folder, periods=answer)
        lines = self.results / known.folder / f"lines{REDUCED}"
        for period in known.periods.periods:
            named = Input(
                file=f"{period.first} to {period.last}",
                sha256=period.sha256,
                bytes=PILED_LINE_BYTES * period.lines,
            )
            version = shown.get(period.name)
            if withdrawal := self.history.withdrawal(period.name, [named]):
                notes.append(withdrawal_note(period.name, withdrawal, self.history))
            elif not (version and self._has_lost_files(version, named)):  # or else what was published stands
                slots[period.name] = Slot(period.name, version, [lines], [named], exports=[0], period=period)
        if strays := known.periods.strays:
            notes.append(
                f"{counted(strays, 'line')} with no date, or one far from all others, count in no {every}."
            )
        return Slots([slots[name] for name in sorted(slots)], notes, True)

    def _has_lost_files(self, version: Manifest, lines: Input) -> bool:
        """Whether a period's lines start later than they did, and no setting can be the cause."""
        had = version.settings.get("prepare", {}).get("transactions")
        return had == self.study.prepare.stated()["transactions"] and version.inputs[0].file < lines.file

    def _published(self) -> list[Slot]:
        return [Slot(version.drop, version) for version in self.history.current]

    def _recalled(self, source: str) -> Remembered | None:
        try:
            known = Remembered.load(self.history.folder / REMEMBERED)
        except (FileNotFoundError, ValidationError):
            return None
        return known if known.source == source else None
