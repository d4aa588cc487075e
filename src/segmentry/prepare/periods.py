"""One ledger as a drop per week, month or quarter, each named by the content of its lines."""

import hashlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from pathlib import Path

from segmentry.ingest.reading import Reading
from segmentry.prepare import queries, spans
from segmentry.prepare.ledger import Ledger
from segmentry.prepare.listing import Period, Periods
from segmentry.prepare.queries import day_number
from segmentry.prepare.reduced import Origin, open_reduced, write_reduced


def reduce_into_periods(
    ledger: Ledger, reading: Reading, every: str, window: str | None, path: Path
) -> Periods:
    """Writes the reduced lines to `path`, by day, so that a period reads only its own."""
    transactions = ledger.transactions.replace(window=window or spans.default_window(every, ledger.extent))
    origin = Origin(preparation=ledger.preparation.replace(transactions=transactions), reading=reading)
    by_day = queries.query(
        "SELECT * FROM sums ORDER BY day_number", sums=queries.reduced(transactions, ledger.lines)
    )
    write_reduced(path, origin, ledger.db.batches(by_day))
    return _periods(open_reduced(ledger.db, path), every)


def _periods(ledger: Ledger, every: str) -> Periods:
    transactions, extent = ledger.transactions, ledger.extent
    assert transactions.window
    cells = ["customer", "order_key", "kept", "mix_level", "copies", "units"]
    cells += [f"a{place}" for place in range(len(transactions.attributes))]
    text = ", ".join(f"COALESCE(CAST({cell} AS TEXT), '')" for cell in cells)
    # A sum of hashes owes nothing to the sequence of the rows, and MD5 is the same in every release of DuckDB.
    daily = ledger.db.rows(
        queries.query(
            f"""SELECT day_number, SUM(MD5_NUMBER_LOWER(CONCAT_WS('|', {text}))), COUNT(*), SUM(copies)
            FROM ledger GROUP BY day_number ORDER BY day_number NULLS LAST""",
            ledger=ledger.lines,
        )
    )
    numbers = [number for number, *_ in daily if number is not None]
    shut = set(range(7)) - {day.day.weekday() for day in ledger.days(extent)}

    def found(window: str) -> Iterator[Period]:
        for name, last in spans.periods(every, window, extent, shut):
            earliest = spans.before_backtest(extent, window, last) or spans.within(extent, window, last)
            own = daily[
                bisect_left(numbers, day_number(earliest.first)) : bisect_right(numbers, day_number(last))
            ]
            content = [window, str(earliest.first), *(row[:2] for row in own)]
            yield Period(
                name=name,
                first=earliest.first,
                last=last,
                sha256=hashlib.sha256(repr(content).encode()).hexdigest(),
                rows=sum(row[2] for row in own),
            )

    inside = range(day_number(extent.first), day_number(extent.last) + 1)
    strays = sum(lines for number, *_, lines in daily if number is None or number not in inside)
    return Periods(periods=list(found(transactions.window)), strays=strays)
