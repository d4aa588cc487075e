"""Summing a ledger in the database that holds it, so that its lines need not travel.

It is summed per customer where that is sure to give what a file would, and otherwise per order and day too.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from sqlglot import exp

from segmentry.common.spool import Spool
from segmentry.config.study import Study
from segmentry.config.table import ColumnType
from segmentry.ingest.reading import Reading
from segmentry.ingest.remote.database import FIRST_BATCH, Database
from segmentry.ingest.remote.snapshot import write_rows
from segmentry.ingest.source import BATCH_ROWS
from segmentry.ingest.table import read_file, wanted_types
from segmentry.prepare import database as local
from segmentry.prepare import queries
from segmentry.prepare.expressions import quoted
from segmentry.prepare.joins import check_join
from segmentry.prepare.learn import Learned, Past, learn_preparation
from segmentry.prepare.records import Join, Preparation, Transactions, joined_files
from segmentry.prepare.reduced import Origin, write_reduced
from segmentry.prepare.remote_lines import (
    KEPT,
    LINES,
    MATCHES,
    SUM,
    WAS_KEPT,
    RemoteLines,
    RemoteTable,
    is_number,
)
from segmentry.prepare.remote_sums import remote_sums
from segmentry.prepare.rows import SourceRows
from segmentry.prepare.sampling import SAMPLE_ROWS, Table
from segmentry.prepare.source import plain_rows, with_keys
from segmentry.prepare.transactions import FEW_STATES, with_all_lines

SAMPLED = 20  # one line in so many, between FIRST_BATCH and SAMPLE_ROWS


class _Sampled(NamedTuple):
    reading: Reading
    types: dict[str, pa.DataType]  # the database's own
    learned: Learned
    transactions: Transactions


@dataclass(frozen=True)
class Reduction:
    db: Database
    query: str
    lines: int
    head: pa.Table  # its first rows
    joined: Mapping[str, str]  # the query of each joined table, by its name
    study: Study  # whose joined tables are local files by now
    past: Past
    scratch: Path

    def write(self, customer: str, path: Path) -> bool:
        """`customer` is the likeliest column for one. False if the rows are no lines, or must all travel."""
        with local.database(1) as db:
            sampled = self._sampled(db, customer)
            if sampled and sampled.transactions.customer != customer:  # of whose lines the sample has only some
                sampled = self._sampled(db, sampled.transactions.customer)
            if not sampled:
                return False
            reading, types, learned, transactions = sampled
            preparation = learned.preparation
            joins = [(join, self._joined_table(join)) for join in preparation.joins]
            remote = RemoteLines(self.db, RemoteTable(self.query, types), joins)
            checks = (self._checked_join(db, preparation, remote, place) for place in range(len(joins)))
            if len(said := list(filter(None, checks))) < len(joins):
                return False
            # Periods are cut from the days, which sums per customer no longer have.
            every = (given := self.study.prepare.transactions) and given.every
            sums = None if every else remote_sums(remote, preparation, transactions, self._read_cells)
            rows, whole = self._counted(sums.customers if sums else None, remote, preparation, transactions)
            # SQLite, and some locales of PostgreSQL, know the letter case of ASCII alone.
            if sums and not "".join(map(str, whole.levels.values())).isascii():
                sums, (rows, whole) = None, self._counted(None, remote, preparation, transactions)
            kinds = {name: rows.reading.kinds.get(name, kind) for name, kind in preparation.kinds.items()}
            warnings = [text for text in learned.warnings if text not in learned.of_joins]
            origin = Origin(
                preparation=preparation.replace(transactions=whole, kinds=kinds),
                reading=reading.replace(
                    rows=self.lines,
                    part_rows=[self.lines],
                    kinds=kinds,
                    notes=[*reading.notes, *(text for text, warns in said if not warns)],
                    warnings=[*reading.warnings, *(text for text, warns in said if warns), *warnings],
                ),
            )
            if sums:
                daily, tables = sums.summed(db, origin.preparation, self.study.clean.as_of)
                write_reduced(path, origin.replace(daily=daily), tables)
            else:
                write_reduced(path, origin, db.batches(_reduced(db, whole, rows)))
        return True

    def _counted(
        self, customers: SourceRows | None, remote: RemoteLines, preparation: Preparation, sampled: Transactions
    ) -> tuple[SourceRows, Transactions]:
        """Rows that account for every line, and what they add to the sample's findings."""
        rows = (customers or self._grouped(remote, preparation, sampled)).keyed(*preparation.keys)
        if sampled == self.past.transactions:
            return rows, sampled
        return rows, with_all_lines(sampled, _as_lines(rows, self.lines), self.study.report.min_rows)

    @property
    def _files(self) -> dict[str, Path]:
        return joined_files([join.path for join in self.study.prepare.join])

    def _sampled(self, db: local.Database, customer: str) -> _Sampled | None:
        wanted = min(max(self.lines // SAMPLED, FIRST_BATCH), SAMPLE_ROWS)
        seen = {field.name: field.type for field in self.head.schema}
        texts = [name for name, kind in seen.items() if kind == pa.string() or pa.types.is_dictionary(kind)]
        # Each costs a scan, and serves only to infer the columns.
        states = [n for n in texts if not self.past.transactions and len(self.head[n].unique()) <= FEW_STATES]
        remote = RemoteLines(self.db, RemoteTable(self.query, seen), [])
        tables = remote.sample(customer, self.lines // wanted or 1, wanted, states)
        sample, types = self._read(tables, "sample", {})
        if not sample.reading.rows:
            return None
        learned = learn_preparation(db, sample, self._files, self.study, self.past)
        found = learned.preparation.transactions
        return _Sampled(sample.reading, types, learned, found) if found and found.customer in types else None

    def _read(
        self, tables: Iterable[pa.Table], name: str, types: Mapping[str, ColumnType]
    ) -> tuple[SourceRows, dict[str, pa.DataType]]:
        """As a file of these rows would be read; and the database's own types."""
        file, spool = self.scratch / f"{name}.parquet", Spool(self.scratch / f"{name}.arrow")
        write_rows(tables, file)
        _, reading = read_file(
            file, self.study.read, {**wanted_types(self.study.columns), **types}, spool.write
        )
        return SourceRows([spool], [reading]), {field.name: field.type for field in pq.read_schema(file)}

    def _read_cells(
        self, tables: Iterable[pa.Table], types: Mapping[str, ColumnType]
    ) -> tuple[SourceRows, Path]:
        return self._read(tables, "cells", types)[0], self.scratch / "cells.parquet"

    def _joined_table(self, join: Join) -> RemoteTable:
        schema = pq.read_schema(self._files[join.table])
        return RemoteTable(self.joined[join.table], {field.name: field.type for field in schema})

    def _checked_join(
        self, db: local.Database, preparation: Preparation, remote: RemoteLines, place: int
    ) -> tuple[str, bool] | None:
        """What `check_join` says of all the lines. None if the database would match other keys than we do."""
        join, other = remote.joins[place]
        for ours, theirs in join.key.items():
            one, another = remote.own.types.get(ours), other.types[theirs]
            if one is None or not (one == another or (is_number(one) and is_number(another))):
                return None
        kinds: dict[str, ColumnType] = {name: preparation.kinds[name] for name in join.key}
        keys = with_keys(self._read(remote.key_counts(place), "keys", kinds)[0], preparation)
        found = f"SELECT COUNT(*) FROM {quoted(join.table)} AS j WHERE {queries.matching(join)}"
        differing = f"SELECT 1 FROM source AS s WHERE {MATCHES} <> ({found}) LIMIT 1"
        if db.rows(queries.query(differing, source=plain_rows(db, keys, [*join.key, MATCHES]))):
            return None
        lines = partial(_as_lines(keys, self.lines).batches, [*join.key])
        return check_join(db, join, db.stream("segmentry_keys", keys.schema([*join.key]), lines))

    def _grouped(self, remote: RemoteLines, preparation: Preparation, transactions: Transactions) -> SourceRows:
        kinds = preparation.joined_kinds
        added: dict[str, ColumnType] = {name: kinds[name] for name in kinds if name not in preparation.kinds}
        numbers = {name for name, kind in kinds.items() if kind == "number"}
        # A sum may have more digits than the reader keeps in a number.
        types: dict[str, ColumnType] = {**added, transactions.date: "date", SUM: "text"}
        types |= {name: "number" for name in transactions.amount.columns if name in numbers}
        return self._read(remote.grouped(transactions, numbers), "lines", types)[0]


def _as_lines(rows: SourceRows, lines: int) -> Table:
    """Each row as often as it has lines."""

    def batches(columns: list[str]) -> Iterator[pa.Table]:
        for table in rows.batches([*columns, LINES]):
            ends = np.cumsum(table[LINES].to_numpy())
            for start in range(0, ends[-1], BATCH_ROWS):
                places = np.searchsorted(ends, np.arange(start, min(start + BATCH_ROWS, ends[-1])), "right")
                yield table.select(columns).take(places)

    return Table(rows.reading.kinds, lines, batches)


def _reduced(db: local.Database, transactions: Transactions, rows: SourceRows) -> exp.Query:
    """As `queries.reduced` gives it, from rows of which the database has done a part."""
    columns = list(rows.reading.kinds)
    if KEPT in columns:
        transactions = transactions.replace(where=WAS_KEPT)
    units = f"CAST({SUM} AS BIGINT)" if SUM in columns else None
    return queries.reduced(
        transactions, queries.lines_of(transactions, plain_rows(db, rows, columns), LINES, units, trimmed=True)
    )
