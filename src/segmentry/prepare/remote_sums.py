"""The roll-up per customer, run by a ledger's own database in the SQL that DuckDB would run here.

That SQL sees cells as the database holds them, and not as the reader does. So the distinct cells travel first,
and the roll-up runs there only if the reader leaves them as they are.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from sqlglot import exp

from segmentry.config.table import ColumnType
from segmentry.prepare import queries, spans
from segmentry.prepare.database import Database
from segmentry.prepare.records import Expression, Preparation, Transactions
from segmentry.prepare.reduced import PLAIN_TYPES, plain_cells
from segmentry.prepare.remote_lines import AMOUNT, CELLS, KEPT, WAS_KEPT, RemoteLines
from segmentry.prepare.rows import SourceRows, key_text
from segmentry.prepare.summed import Daily, SummedLedger

# Gives the rows as a file of them is read, and that file.
Read = Callable[[Iterable[pa.Table], Mapping[str, ColumnType]], tuple[SourceRows, Path]]


@dataclass(frozen=True)
class RemoteSums:
    remote: RemoteLines
    cells: dict[str, str]  # the SQL of each column that the roll-up needs
    customers: SourceRows  # with their attributes, and their LINES per level of the mix

    def summed(
        self, db: Database, preparation: Preparation, as_of: date | None
    ) -> tuple[Daily, Iterator[pa.Table]]:
        assert preparation.transactions
        given = preparation.transactions.replace(
            amount=Expression(sql=AMOUNT, text="", columns=[AMOUNT]),
            where=WAS_KEPT,
        )
        lines = queries.lines_of(given, exp.table_(CELLS), trimmed=True)
        daily: Daily = {}
        for table in self.remote.run(queries.daily(lines), self.cells):
            for name, cells in table.to_pydict().items():
                daily.setdefault(name, []).extend(None if cell is None else int(cell) for cell in cells)
        ledger = SummedLedger(db, preparation, lines, daily)
        sums = ledger.sums(*spans.rolled_up(ledger.extent, given.window, as_of))
        return daily, self.remote.run(sums.of(lines), self.cells)


def remote_sums(
    remote: RemoteLines, preparation: Preparation, transactions: Transactions, read: Read
) -> RemoteSums | None:
    """None where the database might come to other sums than a file of its lines gives."""
    kinds, order = preparation.joined_kinds, transactions.order
    numbers = [name for name, kind in kinds.items() if kind == "number"]
    used = [*transactions.amount.columns, *(transactions.where.columns if transactions.where else ())]
    texts = [name for name in dict.fromkeys(used) if kinds[name] == "text"]
    amount, where = (
        remote.computed(part, numbers, texts) for part in (transactions.amount, transactions.where)
    )
    if not amount or (transactions.where and not where):
        return None
    # These are compared with literals of the kind that they are read as.
    compared = filter(None, [*texts, transactions.mix])
    if any(remote.holds_numbers(name) != (name in numbers) for name in compared):
        return None

    def unchanged(tables: Iterable[pa.Table], types: Mapping[str, ColumnType]) -> SourceRows | None:
        rows, sent = read(tables, types)
        return rows if _are_alike(rows, sent, preparation.keys) else None

    day = {transactions.date: remote.cell(transactions.date, is_day=True)}
    described = filter(None, [transactions.customer, transactions.mix, *transactions.attributes])
    cells = {name: remote.cell(name) for name in described}
    if not (
        unchanged(remote.counts(day), {transactions.date: "date"})
        and all(unchanged(remote.counts({name: remote.cell(name)}), {name: "text"}) for name in texts)
        and (not order or unchanged(remote.odd_keys(order), {order: "text"}))
    ):
        return None
    added = {name: kinds[name] for name in cells if name not in preparation.kinds}
    if not (customers := unchanged(remote.counts(cells), added)):
        return None
    cells |= {order: remote.cell(order)} if order else {}
    cells |= {**day, AMOUNT: amount, KEPT: f"CASE WHEN {where or '1 = 1'} THEN 1 ELSE 0 END"}
    return RemoteSums(remote, cells, customers)


def _are_alike(rows: SourceRows, sent: Path, keys: list[str]) -> bool:
    """Whether the reader gives the cells that were sent. A number may have become the text of a key."""
    for name, kind in rows.reading.kinds.items() if rows.reading.rows else ():
        with pq.ParquetFile(sent) as file:
            before = file.read([name]).column(0)
        after = pa.concat_tables(rows.keyed(*keys).batches([name]))[name]
        try:
            if name in keys:
                before, after = (
                    before if before.type == pa.string() else key_text(before),
                    after.cast(pa.string()),
                )
            else:
                before, after = (plain_cells(cells, PLAIN_TYPES[kind]) for cells in (before, after))
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
            return False
        if not before.equals(after):
            return False
    return True
