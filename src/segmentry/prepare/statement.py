"""The whole preparation in one statement, for a user's own database to run."""

from datetime import date

from sqlglot import exp

from segmentry.prepare.queries import Relation, day_number, extent, finished, joined, lines_of, query
from segmentry.prepare.records import Preparation
from segmentry.prepare.sums import Sums, customers_of


def prepared_query(preparation: Preparation, source: Relation, as_of: date | None = None) -> exp.Query:
    """A ledger runs to `as_of`, or to its own last day if that is later than the model's."""
    rows, transactions, span = joined(preparation, source), preparation.transactions, preparation.span
    if not (transactions and span):
        return query("SELECT * FROM source", source=finished(preparation, rows))
    lines, fitted = exp.table_("segmentry_lines"), day_number(span.last)
    last = str(day_number(as_of)) if as_of else "(SELECT last_day FROM segmentry_extent)"
    first = f"{last} - {span.days - 1}" if transactions.window else "(SELECT first_day FROM segmentry_extent)"
    days = query(
        f"SELECT first_day, CASE WHEN last_day > {fitted} THEN last_day ELSE {fitted} END AS last_day FROM own",
        own=extent(query("SELECT DISTINCT day_number FROM ledger WHERE kept = 1", ledger=lines)),
    )
    customers = finished(preparation, customers_of(transactions, Sums(transactions, first, last).of(lines)))
    return (
        query("SELECT * FROM source", source=customers)
        .with_("segmentry_lines", lines_of(transactions, rows))
        .with_("segmentry_extent", days)
    )
