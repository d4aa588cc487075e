"""A ledger that its own database has summed per customer, for the spans that the settings give."""

from dataclasses import dataclass

import pyarrow as pa

from segmentry.prepare import queries
from segmentry.prepare.ledger import Ledger
from segmentry.prepare.records import Span

Daily = dict[str, list[int | None]]  # the columns of `queries.daily`


@dataclass(frozen=True)
class SummedLedger(Ledger):
    rows: queries.Relation  # as `Sums.of` gave them
    daily: Daily

    def _daily(self) -> queries.Relation:
        return self.db.hold(
            "segmentry_daily", pa.table(self.daily, pa.schema(dict.fromkeys(self.daily, pa.int64())))
        )

    def summed(self, span: Span, before: Span | None = None) -> queries.Relation:
        return self.rows
