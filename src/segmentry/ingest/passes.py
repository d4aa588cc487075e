"""The passes over a source. One is enough, unless later rows overturn what the first ones showed."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

import numpy as np
import pyarrow as pa

from segmentry.common.errors import SegmentryError
from segmentry.common.names import match_column
from segmentry.common.progress import tell_progress
from segmentry.common.threads import ahead, map_threads
from segmentry.common.wording import counted
from segmentry.config.table import ColumnType, ReadSettings
from segmentry.ingest.body import STRAY_CELLS, table_rows
from segmentry.ingest.cells import Cells
from segmentry.ingest.convert import convert
from segmentry.ingest.header import unique_names
from segmentry.ingest.notation import Notation, Notations
from segmentry.ingest.plans import Decision, Plan, decide
from segmentry.ingest.reading import Reading
from segmentry.ingest.source import Columns, Source, check_width
from segmentry.ingest.survey import Survey
from segmentry.ingest.totals import Totals
from segmentry.ingest.trimming import trimmed

Result = TypeVar("Result")
Value = TypeVar("Value")


def read_source(
    source: Source,
    read: ReadSettings,
    types: Mapping[str, ColumnType],
    notations: Notations,
    consume: Callable[[Iterator[pa.Table]], Result],
    threads: int,
    among_others: bool = False,
) -> tuple[Result, Reading]:
    check_width(len(source.names))
    if not source.names:
        raise SegmentryError("The table is empty.")
    reader = _Reader(source, read, types, notations, threads)
    result = reader.read_into(consume)
    totals, warnings = reader.totals.settle()
    if totals:
        # Afresh, since their labels and figures had a say in the columns' types.
        reader = _Reader(source, read, types, notations, threads, skipped=totals)
        result = reader.read_into(consume)
        source.notes.append(f"The table's totals and subtotals ({counted(len(totals), 'row')}) were skipped.")
    source.warnings += warnings
    for decision in reader.decisions.values():
        if decision.problem and not (among_others and decision.swappable):
            raise SegmentryError(decision.problem)
    return result, reader.reading()


def _by_column(given: Mapping[str, Value], names: list[str]) -> dict[str, Value]:
    return {found: value for name, value in given.items() if (found := match_column(name, names))}


class _Reader:
    def __init__(
        self,
        source: Source,
        read: ReadSettings,
        types: Mapping[str, ColumnType],
        notations: Notations,
        threads: int,
        skipped: Sequence[int] = (),
    ) -> None:
        self.source, self.read, self.threads, self.skipped = source, read, threads, np.array(skipped, int)
        self.given_names = [*source.names, *source.constants]
        self.names = unique_names(self.given_names)
        self.types, notations = _by_column(types, self.names), _by_column(notations, self.names)
        self.surveys = {name: Survey(name, notations.get(name), self.types.get(name)) for name in self.names}
        self.decisions: dict[str, Decision] = {}
        self.kept: list[str] = []
        self.rows, self.junk, self.totals = 0, Counter[str](), Totals()

    def read_into(self, consume: Callable[[Iterator[pa.Table]], Result]) -> Result:
        result = consume(self._tables(surveying=True))
        first = self._plans(), self.kept
        self._decide()
        return result if first == (self._plans(), self.kept) else consume(self._tables(surveying=False))

    def _decide(self) -> None:
        self.decisions = decide(self.surveys, self.read, self.types, self.source.semicolons)
        # A column with no name needs more than a stray cell.
        least = 2 if self.source.header else 1
        self.kept = [
            name
            for given, (name, survey) in zip(self.given_names, self.surveys.items(), strict=True)
            if given
            or survey.tally["filled"] + survey.tally["markers"] >= min(least, survey.tally["blank"] + 1)
        ]

    def _plans(self) -> list[Plan]:
        return [decision.plan for decision in self.decisions.values()]

    def _tables(self, surveying: bool) -> Iterator[pa.Table]:
        self.rows, self.junk, self.totals = 0, Counter(), Totals()
        workers = self.threads - 1  # one makes the next batch
        for columns in ahead(self._batches()) if self.threads > 1 else self._batches():
            cells = [Cells(column) for column in columns]
            if surveying:
                pairs = zip(self.surveys.values(), cells, strict=True)
                map_threads(lambda pair: pair[0].add(pair[1]), pairs, workers)
            if not self.decisions:
                self._decide()
            plans = self._plans()
            typed = map_threads(lambda pair: convert(*pair), zip(cells, plans, strict=True), workers)
            for name, before, after in zip(self.names, columns, typed, strict=True):
                self.junk[name] += after.null_count - before.null_count
            if self.source.header and not len(self.skipped):
                own = len(self.source.names)
                numbers = [
                    column for column, plan in zip(typed[:own], plans, strict=False) if plan.kind == "number"
                ]
                self.totals.add(cells[:own], numbers)
            self.rows += len(columns[0])
            tell_progress("reading", self.rows)
            yield pa.table(typed, self.names).select(self.kept)

    def _batches(self) -> Iterator[Columns]:
        source, done, empty = self.source, 0, True
        batches: Iterable[Columns] = (list(map(trimmed, columns)) for columns in source.batches())
        for columns in table_rows(batches, source.header, source) if source.header else batches:
            start, done = done, done + len(columns[0])
            if len(self.skipped):
                wanted = ~np.isin(np.arange(start, done), self.skipped)
                columns = [column.filter(wanted) for column in columns]
            if len(columns[0]):
                empty = False
                yield [
                    *columns,
                    *(
                        pa.repeat(value or pa.scalar(None, pa.string()), len(columns[0]))
                        for value in source.constants.values()
                    ),
                ]
        if empty:
            yield [pa.array([], pa.string())] * len(self.names)

    def reading(self) -> Reading:
        source, places = self.source, {name: place for place, name in enumerate(self.names)}
        decisions = {name: self.decisions[name] for name in self.kept}
        notations = {
            name: self._as_in_file(decision.notation, places[name])
            for name, decision in decisions.items()
            if decision.notation
        }
        orders = {notations[name].day_first for name in notations if self.surveys[name].tally["day or month"]}
        labels = zip(self.names, source.labels, strict=False)
        strays = any(survey.most_distinct for name, survey in self.surveys.items() if name not in decisions)
        notes = [*source.notes, *[STRAY_CELLS] * strays, *self._notes(notations)]
        return Reading(
            rows=self.rows,
            kinds={name: decision.plan.kind for name, decision in decisions.items()},
            notations=notations,
            scales={
                name: source.scales[places[name]]
                for name, decision in decisions.items()
                if places[name] in source.scales and decision.plan.kind == "text"
            },
            labels={name: label for name, label in labels if label and label != name and name in decisions},
            option_lists=[name for name, decision in decisions.items() if decision.options],
            junk={name: self.junk[name] for name in self.kept if self.junk[name]},
            empty=[name for name in self.kept if not self.surveys[name].tally["filled"]],
            day_first=orders.pop() if len(orders) == 1 else None,
            swappable=[name for name, decision in decisions.items() if decision.swappable],
            code_page=source.code_page,
            notes=list(dict.fromkeys(notes)),
            warnings=list(dict.fromkeys(source.warnings)),
        )

    def _as_in_file(self, notation: Notation, place: int) -> Notation:
        """Without the decimal point that a typed number gains on its way to text."""
        given = self.surveys[self.names[place]].given
        if self.source.typed_numbers and notation.decimal == "." and not self.read.decimal:
            notation = notation.replace(decimal=given.decimal if given else None, decimal_assumed=False)
        return notation.replace(percent_format=place in self.source.percent_formats)

    def _notes(self, notations: Mapping[str, Notation]) -> Iterator[str]:
        for name, notation in notations.items():
            tally = self.surveys[name].tally
            if notation.duration and tally["durations"]:
                parts = "minutes and seconds" if notation.minutes_first else "hours and minutes"
                clocks = f" A time of two parts was read as {parts}." * bool(tally["short clocks"])
                yield f"The durations in '{name}' are counted in {notation.duration}.{clocks}"
            if notation.unix and tally["numbers"]:
                yield f"The numbers in '{name}' were read as Unix times, in UTC."
            elif notation.serial and tally["serials"]:
                yield f"The numbers in '{name}' were read as a spreadsheet's dates."
