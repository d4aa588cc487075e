"""Carrying out a preparation, for a version."""

from collections.abc import Iterator
from datetime import date
from typing import Any

import pyarrow as pa

from segmentry.common.errors import SegmentryError
from segmentry.common.spool import Spool
from segmentry.common.wording import counted, listed, percent
from segmentry.ingest.notation import Notation
from segmentry.ingest.reading import Kind, Reading
from segmentry.prepare import queries, spans
from segmentry.prepare.database import Database
from segmentry.prepare.ledger import Ledger
from segmentry.prepare.records import AVERAGE_ORDER, ROW, SPEND, Flow, Preparation, Prepared, Span
from segmentry.prepare.rows import SourceRows
from segmentry.prepare.source import numbered_rows

SCREENED_DAYS = 800  # the latest, whose figures are kept for judging a new drop
MUCH_UNREAD = 0.02  # of the lines; more than slips


def prepared_rows(
    db: Database, preparation: Preparation, rows: SourceRows, columns: list[str]
) -> Iterator[pa.Table]:
    """Of a table that is no ledger, in their own sequence."""
    rows.require(columns)
    source = queries.finished(preparation, queries.joined(preparation, numbered_rows(db, rows, columns)))
    return map(plainly, db.batches(queries.query(f"SELECT * FROM source ORDER BY {ROW}", source=source)))


def plainly(table: pa.Table) -> pa.Table:
    """In the types that the reader gives."""
    return pa.table([_plain(cells) for cells in table.columns], table.column_names)


def _plain(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    kind, types = cells.type, pa.types
    if types.is_integer(kind) or types.is_boolean(kind):
        return cells.cast(pa.int64())
    if types.is_floating(kind) or types.is_decimal(kind):
        return cells.cast(pa.float64())
    return cells.cast(pa.timestamp("us") if types.is_temporal(kind) else pa.string())


def prepare_table(
    db: Database, preparation: Preparation, rows: SourceRows, reading: Reading, out: Spool
) -> Prepared:
    made = _written(out, prepared_rows(db, preparation, rows, list(preparation.kinds)), preparation, reading)
    if preparation.where:
        kept = f"prepare.where kept {made.rows:,} of {counted(reading.rows, 'row')}"
        if not made.rows:
            raise SegmentryError(f"{kept}. Check the condition.")
        made = made.replace(notes=[*made.notes, f"{kept}."])
    return Prepared(preparation=preparation, reading=made)


def prepare_ledger(
    ledger: Ledger, reading: Reading, extent: Span, as_of: date | None, out: Spool, earlier: Spool
) -> Prepared:
    """`earlier` gets the back-test's customers."""
    span, before = spans.rolled_up(extent, ledger.transactions.window, as_of)
    preparation, days = ledger.preparation.replace(span=span), ledger.days(span.replace(first=extent.first))
    flows = ledger.flows(sums := ledger.summed(span, before))
    made = _written(out, map(plainly, ledger.customers(sums)), preparation, reading)
    if not made.rows:
        causes = [f"{flow.lines:,} {_LOSSES[flow.fate]}" for flow in flows if flow.lines]
        raise SegmentryError(f"No customer is left to segment. Of the lines, {listed(causes)}.")
    made = made.replace(warnings=[*made.warnings, *_unread(flows)])
    earlier.write(map(plainly, ledger.earlier_customers(sums)) if before else [pa.table({})])
    return Prepared(
        preparation=preparation, reading=made, waterfall=flows, days=days[-SCREENED_DAYS:], earlier=before
    )


def _unread(flows: list[Flow]) -> Iterator[str]:
    lines = {flow.fate: flow.lines for flow in flows}
    if (share := lines["unreadable"] / sum(lines.values())) >= MUCH_UNREAD:
        yield f"{percent(share)} of the lines have no date or no amount, and count for no customer."


_LOSSES = {
    "filtered": "fail prepare.transactions.where",
    "no_customer": "have no customer",
    "unreadable": "have no date or no amount",
    "outside": "lie outside the window",
    "returns_only": "belong to customers with no positive amount",
    "excluded": "belong to customers who fail prepare.where",
}


def _written(out: Spool, tables: Iterator[pa.Table], preparation: Preparation, source: Reading) -> Reading:
    """The prepared table's reading, with what the source's says of the columns that remain."""
    rows, kinds = 0, dict[str, Kind]()
    with out.writer(compressed=True) as add:
        for table in tables:
            add(table)
            rows += len(table)
            kinds = {field.name: _kind(field.type) for field in table.schema if field.name != ROW}
    notations = source.notations | {
        name: join.notations[theirs]
        for join in preparation.joins
        for name, theirs in join.columns.items()
        if theirs in join.notations
    }
    passed, own = list(kinds), dict[str, Notation]()
    if lines := preparation.transactions:
        units = [notations[name].unit for name in lines.amount.columns if name in notations]
        passed = [lines.customer, *lines.attributes]
        own = dict.fromkeys(
            [SPEND, AVERAGE_ORDER],
            Notation(learned=True, unit=next((u for u in units if u not in ("", "%")), "")),
        )
    by_column: dict[str, dict[str, Any]] = {
        "notations": notations,
        "scales": source.scales,
        "labels": source.labels,
        "junk": {} if lines else source.junk,
    }
    kept = {
        field: {name: found[name] for name in passed if name in found} for field, found in by_column.items()
    }
    return source.replace(
        **kept | {"notations": {**{n: v for n, v in kept["notations"].items() if kinds[n] != "text"}, **own}},
        rows=rows,
        part_rows=[rows],
        kinds=kinds,
        option_lists=[name for name in source.option_lists if name in passed],
        empty=[name for name in source.empty if name in passed],
    )


def _kind(arrow: pa.DataType) -> Kind:
    return "text" if pa.types.is_string(arrow) else "date" if pa.types.is_temporal(arrow) else "number"
