"""The source's rows in the database: joined, and with the lines of overlapping exports counted once."""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from segmentry.common import vocabulary as names
from segmentry.prepare import queries
from segmentry.prepare.database import Database
from segmentry.prepare.expressions import quoted
from segmentry.prepare.joins import read_joined
from segmentry.prepare.records import ROW, Preparation, Transactions
from segmentry.prepare.rows import SourceRows

SOURCE, OVERLAP, COPIES, EXPORT = (f"segmentry_{name}" for name in ("source", "overlap", "copies", "export"))


def with_keys(rows: SourceRows, preparation: Preparation) -> SourceRows:
    joins = (name for join in preparation.joins for name in join.key if preparation.kinds.get(name) == "text")
    return rows.keyed(*joins, *preparation.keys)


def add_joined(db: Database, preparation: Preparation, files: Mapping[str, Path]) -> None:
    for join in preparation.joins:
        db.hold(join.table, read_joined(join, files[join.table]))


def plain_rows(db: Database, rows: SourceRows, columns: list[str]) -> queries.Relation:
    return db.stream(SOURCE, rows.schema(columns), partial(rows.batches, columns))


def with_places(tables: Iterator[pa.Table]) -> Iterator[pa.Table]:
    start = 0
    for table in tables:
        yield table.append_column(ROW, pa.array(np.arange(start, start + len(table))))
        start += len(table)


def numbered_rows(db: Database, rows: SourceRows, columns: list[str]) -> queries.Relation:
    schema = rows.schema(columns).append(pa.field(ROW, pa.int64()))
    return db.stream(SOURCE, schema, lambda: with_places(rows.batches(columns)))


def lines_in(db: Database, preparation: Preparation, rows: SourceRows) -> queries.Relation:
    """As `queries.lines_of` gives them. Only the days that several exports hold are compared line by line."""
    transactions = preparation.transactions
    assert transactions
    columns = list(preparation.only_for(transactions.made).kinds)
    rows.require(columns)
    preparation = preparation.only_for(transactions.made)
    shared = _shared_days(rows, transactions.date) if len(set(rows.exports)) > 1 else []
    if shared == []:
        return queries.lines_of(
            transactions, queries.joined(preparation, plain_rows(db, rows, columns)), trimmed=True
        )

    def overlaps(table: pa.Table) -> pa.Array:
        if shared is None:
            return pa.repeat(True, len(table))
        return pc.is_in(table[transactions.date].cast(pa.date32()), pa.array(shared, pa.date32()))

    def alone() -> Iterator[pa.Table]:
        return (table.filter(pc.invert(overlaps(table))) for table in rows.batches(columns))

    # A column that numbers each file's rows would make every line differ from its copy.
    compared = [
        name
        for name in rows.reading.kinds
        if name in columns
        or (
            all(name in part.kinds for part in rows.readings)
            and not names.named(name, names.ROW_NUMBER, names.NOT_SALE_DATE)
        )
    ]

    def overlapping() -> Iterator[pa.Table]:
        for export in sorted(set(rows.exports)):
            for table in rows.export(export)(compared):
                table = table.filter(overlaps(table))
                yield table.append_column(EXPORT, pa.repeat(export, len(table)))

    db.stream(SOURCE, rows.schema(columns), alone)
    db.stream(OVERLAP, rows.schema(compared).append(pa.field(EXPORT, pa.int64())), overlapping)
    essential = [transactions.customer, transactions.date, transactions.order, *transactions.amount.columns]
    sale = list(preparation.replace(transactions=None).only_for([*filter(None, essential)]).kinds)
    # A later export may restate a line's status. Those of two shops differ in more than that.
    same = _listed(sale if _hold_the_same_sales(db, sale, transactions) else compared)
    db.store(
        "segmentry_once",
        f"""SELECT {_listed(columns)}
        FROM (SELECT *, COUNT(*) OVER (PARTITION BY {same}, {EXPORT}) AS {COPIES} FROM {OVERLAP})
        QUALIFY RANK() OVER (PARTITION BY {same} ORDER BY {COPIES} DESC, {EXPORT} DESC) = 1""",
    )
    both = queries.query(f"SELECT * FROM {SOURCE} UNION ALL SELECT * FROM segmentry_once")
    return queries.lines_of(transactions, queries.joined(preparation, both), trimmed=True)


def _listed(columns: list[str]) -> str:
    return ", ".join(map(quoted, columns))


def _hold_the_same_sales(db: Database, sale: list[str], transactions: Transactions) -> bool:
    """Whether most of the lines that could repeat another export's do so, by the columns of the `sale`."""
    if not {transactions.customer, transactions.date} <= set(sale):
        return False

    def further(groups: str) -> int:
        """The lines beyond those of each group's fullest export. Lines with no customer often look alike."""
        counted = f"""SELECT SUM(beyond) FROM (SELECT SUM(n) - MAX(n) AS beyond FROM (
            SELECT HASH({groups}) AS part, COUNT(*) AS n FROM {OVERLAP}
            WHERE {quoted(transactions.customer)} IS NOT NULL GROUP BY part, {EXPORT}) GROUP BY part)"""
        return int(db.rows(queries.query(counted))[0][0] or 0)

    return further(_listed(sale)) > further(f"CAST({quoted(transactions.date)} AS DATE)") / 2


def _shared_days(rows: SourceRows, date: str) -> list[object] | None:
    """None if the date comes from a joined table, so that any line may be shared."""
    if date not in rows.reading.kinds:
        return None
    holders: Counter[object] = Counter()
    for export in set(rows.exports):
        days = (pc.unique(table[date].cast(pa.date32())).to_pylist() for table in rows.export(export)([date]))
        holders.update(set().union(*days))
    return [day for day, exports in holders.items() if exports > 1]
