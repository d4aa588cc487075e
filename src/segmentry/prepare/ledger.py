"""A ledger's lines in the database, and what can be asked of them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa
from sqlglot import exp

from segmentry.common.errors import SegmentryError
from segmentry.prepare import queries
from segmentry.prepare.database import Database
from segmentry.prepare.expressions import quoted
from segmentry.prepare.queries import UNITS, day_number, day_of
from segmentry.prepare.records import ROW, Day, Flow, Preparation, Span, Transactions

BACKTESTED = 500_000  # customers; more would not move the back-test's second decimal


@dataclass(frozen=True)
class Ledger:
    db: Database
    preparation: Preparation
    lines: queries.Relation  # as `queries.lines_of` gives them

    @property
    def transactions(self) -> Transactions:
        assert self.preparation.transactions
        return self.preparation.transactions

    @cached_property
    def _daily(self) -> queries.Relation:
        return self.db.store("segmentry_days", queries.daily(self.lines))

    @cached_property
    def extent(self) -> Span:
        [(first, last)] = self.db.rows(queries.extent(self._daily))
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
            days=self._daily,
        )
        return [
            Day(
                day=day_of(number), lines=lines, anonymous=anonymous, purchases=purchases, bought=bought / UNITS
            )
            for number, lines, anonymous, purchases, bought in self.db.rows(found)
        ]

    def sums(self, span: Span, later: Span | None = None) -> exp.Query:
        days = day_number(span.first), day_number(span.last), day_number(later.last) if later else None
        return queries.customer_sums(self.transactions, self.lines, *days)

    def roll_up(self, span: Span) -> tuple[list[Flow], Iterator[pa.Table]]:
        """What became of the lines; and the customers, in the sequence of their keys."""
        transactions = self.transactions
        stored = self.db.store("segmentry_sums", self.sums(span))
        customers = queries.finished(self.preparation, queries.customers_of(transactions, stored))
        flows = [
            Flow(fate=fate, lines=lines or 0, money=(units or 0) / UNITS, customers=count)
            for fate, lines, units, count in self.db.rows(queries.waterfall(transactions, stored, customers))
        ]
        return flows, self.db.batches(self._numbered(customers))

    def before(self, span: Span, later: Span) -> Iterator[pa.Table]:
        """The customers as they were in that span, with what they went on to spend. Evenly thinned, if many."""
        sums = self.db.store("segmentry_sums", self.sums(span, later))
        customers = queries.finished(
            self.preparation, queries.customers_of(self.transactions, sums, later=True)
        )
        [(count,)] = self.db.rows(queries.query("SELECT COUNT(*) FROM customers", customers=customers))
        thinned = f"SELECT * FROM numbered WHERE {ROW} % {count // BACKTESTED + 1} = 0 ORDER BY {ROW}"
        return self.db.batches(queries.query(thinned, numbered=self._numbered(customers)))

    def _numbered(self, customers: queries.Relation) -> exp.Query:
        key = f"CAST({quoted(self.transactions.customer)} AS TEXT)"  # as text, so that its type changes nothing
        return queries.query(
            f"SELECT *, ROW_NUMBER() OVER (ORDER BY LENGTH({key}), "
            f"{key}) - 1 AS {ROW} FROM customers ORDER BY {ROW}",
            customers=customers,
        )
