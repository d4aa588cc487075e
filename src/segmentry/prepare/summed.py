"""A ledger that its own database has summed per customer, for the spans that the settings give."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property, partial

import pyarrow as pa
from sqlglot import exp

from segmentry.prepare import queries, spans
from segmentry.prepare.ledger import Ledger
from segmentry.prepare.records import Span

_EARLIER = "earlier_"  # starts the names of the back-test's sums

Daily = dict[str, list[int | None]]  # the columns of `queries.daily`


@dataclass(frozen=True)
class SummedLedger(Ledger):
    """Its `lines` are the rows that `all_sums` gave."""

    daily: Daily

    @cached_property
    def _daily(self) -> queries.Relation:
        table = pa.table(self.daily, pa.schema(dict.fromkeys(self.daily, pa.int64())))
        return self.db.stream("segmentry_daily", table.schema, partial(iter, [table]))

    def sums(self, span: Span, later: Span | None = None) -> exp.Query:
        names = super().sums(span, later).named_selects[1:]
        listed = ", ".join(f"{_EARLIER * bool(later)}{name} AS {name}" for name in names)
        return queries.query(f"SELECT customer, {listed} FROM sums", sums=self.lines)


def all_sums(ledger: Ledger, extent: Span, as_of: date | None) -> exp.Query:
    """A row per customer, with the back-test's sums beside the version's."""
    span, before = spans.rolled_up(extent, ledger.transactions.window, as_of)
    if not before:
        return ledger.sums(span)
    earlier = ledger.sums(before, span)
    listed = ", ".join(f"e.{name} AS {_EARLIER}{name}" for name in earlier.named_selects[1:])
    return queries.query(
        f"SELECT s.*, {listed} FROM sums AS s LEFT JOIN earlier AS e ON s.customer = e.customer",
        sums=ledger.sums(span),
        earlier=earlier,
    )


def attribute_of(column: str) -> int | None:
    """The place of the attribute that a column of lines or of sums holds."""
    name = column.removeprefix(_EARLIER)
    return int(name[1:]) if name[0] == "a" and name[1:].isdigit() else None
