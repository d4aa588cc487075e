"""A ledger, and what can be asked of it."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import get_args

import pyarrow as pa

from segmentry.common.errors import SegmentryError
from segmentry.prepare import queries
from segmentry.prepare.database import Database
from segmentry.prepare.expressions import quoted
from segmentry.prepare.line_kinds import with_kinds
from segmentry.prepare.piles import Piles, deal
from segmentry.prepare.queries import UNITS, day_number, day_of
from segmentry.prepare.records import ROW, Day, Fate, Flow, Preparation, Span, Transactions
from segmentry.prepare.source import with_places
from segmentry.prepare.sums import Sums, customers_of, waterfall
from segmentry.prepare.tallies import tallied

BACKTESTED = 500_000  # customers; more would not move the back-test's second decimal
DEALT_CELLS = 2_500_000  # at a time; enough that each of many piles gets a fair piece


@dataclass(frozen=True)
class Ledger(ABC):
    db: Database
    preparation: Preparation

    @property
    def transactions(self) -> Transactions:
        assert self.preparation.transactions
        return self.preparation.transactions

    @abstractmethod
    def _daily(self) -> queries.Relation:
        """As `queries.daily` gives it."""

    @abstractmethod
    def summed(self, span: Span, before: Span | None = None) -> queries.Relation:
        """As `sums` asks for them."""

    @cached_property
    def extent(self) -> Span:
        [(first, last)] = self.db.rows(queries.extent(self._daily()))
        if first is None:
            cause = (
                "passes prepare.transactions.where"
                if self.transactions.where
                else f"has a date in '{self.transactions.date}'"
            )
            raise SegmentryError(f"No line {cause}.")
        return Span(first=day_of(min(first, last)), last=day_of(last))

    def days(self, span: Span) -> list[Day]:
        found = queries.query(
            f"SELECT * FROM days WHERE day_number BETWEEN {day_number(span.first)} AND "
            f"{day_number(span.last)} ORDER BY 1",
            days=self._daily(),
        )
        return [
            Day(
                day=day_of(number),
                lines=lines,
                anonymous=anonymous,
                purchases=purchases,
                bought=int(bought) / UNITS,
            )
            for number, lines, anonymous, purchases, bought in self.db.rows(found)
        ]

    def sums(self, span: Span, before: Span | None) -> Sums:
        earlier = (day_number(before.first), day_number(before.last)) if before else None
        return Sums(self.transactions, day_number(span.first), day_number(span.last), earlier)

    def flows(self, sums: queries.Relation) -> list[Flow]:
        """What became of the lines."""
        [row] = self.db.rows(waterfall(self.preparation, sums))
        figures = [int(figure or 0) for figure in row]
        return [
            Flow(fate=fate, lines=lines, money=units / UNITS, customers=count)
            for fate, lines, units, count in zip(
                get_args(Fate), *(figures[n::3] for n in range(3)), strict=True
            )
        ]

    def customers(self, sums: queries.Relation) -> Iterator[pa.Table]:
        """In the sequence of their keys."""
        customers = queries.finished(self.preparation, customers_of(self.transactions, sums))
        return self._numbered(customers)

    def earlier_customers(self, sums: queries.Relation) -> Iterator[pa.Table]:
        """The back-test's, with what they went on to spend. Evenly thinned, if many."""
        customers = queries.finished(self.preparation, customers_of(self.transactions, sums, True))
        [(count,)] = self.db.rows(queries.query("SELECT COUNT(*) FROM customers", customers=customers))
        step = count // BACKTESTED + 1
        return (table.filter(table[ROW].to_numpy() % step == 0) for table in self._numbered(customers))

    def _numbered(self, customers: queries.Relation) -> Iterator[pa.Table]:
        key = f"CAST({quoted(self.transactions.customer)} AS TEXT)"  # as text, so that its type changes nothing
        ordered = queries.query(f"SELECT * FROM customers ORDER BY LENGTH({key}), {key}", customers=customers)
        return with_places(self.db.batches(ordered))


@dataclass(frozen=True)
class PiledLedger(Ledger):
    piles: Piles

    def _daily(self) -> queries.Relation:
        return queries.daily(self.piles.kinds.as_lines(self.db, self.piles.places))

    def summed(self, span: Span, before: Span | None = None) -> queries.Relation:
        return tallied(self.db, self.piles, self.sums(span, before))


def piled(db: Database, preparation: Preparation, lines: queries.Relation, count: int) -> PiledLedger:
    """The one pass over so many `lines`, which are as `queries.lines_of` gives them."""
    assert preparation.transactions
    typed = with_kinds(lines, queries.attribute_columns(preparation.transactions))
    tables = db.batches(typed, DEALT_CELLS // len(typed.selects))
    return PiledLedger(db, preparation, deal(tables, count, db.scratch / "piles", db.threads))
