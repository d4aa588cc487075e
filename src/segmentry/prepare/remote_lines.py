"""The SQL that a ledger's own database runs.

It computes only what it is sure to compute as we would. By every other cell it merely groups, so that the
reader and DuckDB see that cell as they would in a file.
"""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa
import sqlglot
from sqlglot import exp

from segmentry.ingest.remote.database import Database
from segmentry.prepare.queries import SIGN, in_units
from segmentry.prepare.records import Expression, Join, Transactions
from segmentry.prepare.transactions import FEW_STATES

LINES, SUM, KEPT, MATCHES = (f"segmentry_{name}" for name in ("lines", "sum", "kept", "matches"))
CELLS, AMOUNT = "segmentry_cells", "segmentry_amount"
WAS_KEPT = Expression(sql=f"{KEPT} = 1", text="", columns=[KEPT])  # for a filter that the database computed

_SAME_EVERYWHERE = (
    *(exp.Column, exp.Identifier, exp.Null, exp.Paren, exp.Neg, exp.Add, exp.Sub, exp.Mul, exp.Div, exp.Abs),
    *(exp.Nullif, exp.Coalesce, exp.Case, exp.If, exp.And, exp.Or, exp.Not, exp.Is, exp.In, exp.Between),
    *(exp.EQ, exp.NEQ, exp.LT, exp.LTE, exp.GT, exp.GTE),
)
# Times as SQLite keeps them. With a zone after it, a time is left for the reader.
_ISO_TIMES = [f"____-__-__{mark}__:__{end}" for mark in " T" for end in ("", ":__", ":__.___", ":__.______")]


_MOST_LEVELS = 2 * FEW_STATES  # of a column whose first rows show few, but which may have millions
_KEY_SIGNS = "A-Za-z0-9_/#-"  # a key of these, with a digit among them, is read as it is
# Whether a text has a character of a class.
_HAS = {"sqlite": "{} GLOB '*[{}]*'", "postgres": "{} ~ '[{}]'", "duckdb": "REGEXP_MATCHES({}, '[{}]')"}


def is_number(kind: pa.DataType) -> bool:
    return bool(pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind))


def _is_same_everywhere(node: exp.Expr, texts: Collection[str]) -> bool:
    """Text may only be tested for being equal or blank, since databases sort it in different ways."""

    def is_text(part: exp.Expr) -> bool:
        return part.is_string or (isinstance(part, exp.Column) and part.name in texts)

    if not is_text(node):
        return isinstance(node, _SAME_EVERYWHERE) or node.is_number
    return isinstance(node.parent, exp.EQ | exp.NEQ | exp.In | exp.Is) and all(
        is_text(part) or isinstance(part, exp.Null) for part in node.parent.iter_expressions()
    )


@dataclass(frozen=True)
class RemoteTable:
    query: str
    types: Mapping[str, pa.DataType]  # of its columns, as far as they were seen


@dataclass(frozen=True)
class RemoteLines:
    db: Database
    own: RemoteTable
    joins: list[tuple[Join, RemoteTable]]

    def sample(self, customer: str, step: int, most: int, states: Collection[str]) -> Iterator[pa.Table]:
        """All the lines of every `step`th customer, but for one with more than `most`, such as a guest.

        One more customer stands for each level of the `states`, so that a rare currency or status is seen.
        """
        key = self.db.quote(customer)
        lines = f"({self.own.query}) AS s WHERE {key} IS NOT NULL"
        ranked = (
            f"SELECT {key} AS k, ROW_NUMBER() OVER (ORDER BY {key}) AS n FROM {lines} "
            f"GROUP BY {key} HAVING COUNT(*) <= {most}"
        )
        chosen = [f"SELECT k FROM ({ranked}) AS r WHERE (n - 1) % {step} = 0"]
        for level in map(self._comparable, states):
            ranked = (
                f"SELECT {key} AS k, ROW_NUMBER() OVER (PARTITION BY {level} ORDER BY COUNT(*), {key}) AS n, "
                f"DENSE_RANK() OVER (ORDER BY {level}) AS place, "
                f"SUM(COUNT(*)) OVER (PARTITION BY {key}) AS total FROM {lines} GROUP BY {level}, {key}"
            )
            chosen.append(
                f"SELECT k FROM ({ranked}) AS r WHERE n = 1 AND total <= {most} AND place <= {_MOST_LEVELS}"
            )
        return self.db.tables(f"SELECT * FROM {lines} AND {key} IN ({' UNION '.join(chosen)})")

    def key_counts(self, place: int) -> Iterator[pa.Table]:
        """Per value of a join's key: its lines, and the rows that it matches."""
        join, other = self.joins[place]
        keys = ", ".join(f"s.{self.db.quote(name)}" for name in join.key)
        counted = f"SELECT {keys}, COUNT(*) AS {LINES} FROM ({self.own.query}) AS s GROUP BY {keys}"
        matched = f"j{place}.{self.db.quote(next(iter(join.key.values())))}"
        return self.db.tables(
            f"SELECT {keys}, {LINES}, COUNT({matched}) AS {MATCHES} FROM ({counted}) AS s "
            f"{self._join(place, join, other)} GROUP BY {keys}, {LINES}"
        )

    def grouped(self, transactions: Transactions, numbers: Collection[str]) -> Iterator[pa.Table]:
        """With LINES, and with SUM and KEPT where the database computes them. `numbers` are read as such."""
        amount, where = (self.computed(part, numbers) for part in (transactions.amount, transactions.where))
        whole = [transactions.customer, transactions.order, transactions.mix, *transactions.attributes]
        whole += [] if amount else transactions.amount.columns
        whole += [] if where or not transactions.where else transactions.where.columns
        cells = {transactions.date: self._day(transactions.date)}
        cells |= {name: self._comparable(name) for name in filter(None, whole)}
        cells |= {KEPT: f"CASE WHEN {where} THEN 1 ELSE 0 END"} if where else {}
        inner = [f"{sql} AS g{place}" for place, sql in enumerate(cells.values())]
        groups = [f"g{place}" for place in range(len(cells))]
        outer = [f"{group} AS {self.db.quote(name)}" for group, name in zip(groups, cells, strict=True)]
        if amount:
            inner.append(f"{in_units(amount)} AS units")
            outer.append(f"CAST(SUM(units) AS BIGINT) AS {SUM}")
            groups.append(SIGN)
        return self.db.tables(
            f"SELECT {', '.join(outer)}, COUNT(*) AS {LINES} "
            f"FROM (SELECT {', '.join(inner)} FROM {self._source}) AS cells GROUP BY {', '.join(groups)}"
        )

    def cell(self, name: str, is_day: bool = False) -> str:
        """As near as SQL comes to what the reader makes of it. `counts` shows whether that is near enough."""
        sql, kind = self._column(name)
        if kind in (pa.string(), pa.bool_()) or (is_number(kind) and not self.holds_numbers(name)):
            sql = f"NULLIF(TRIM(CAST({self._day(name) if is_day else sql} AS TEXT)), '')"
        elif pa.types.is_temporal(kind) and not pa.types.is_duration(kind) and not pa.types.is_time(kind):
            sql = f"CASE WHEN ISFINITE({sql}) THEN {self._day(name) if is_day else sql} END"
        return sql

    def counts(self, cells: Mapping[str, str], where: str = "1 = 1") -> Iterator[pa.Table]:
        """The LINES of each combination of the cells."""
        groups = ", ".join(str(place) for place in range(1, len(cells) + 1))
        return self.db.tables(
            f"SELECT {self._listed(cells)}, COUNT(*) AS {LINES} FROM {self._source} WHERE {where} "
            f"GROUP BY {groups}"
        )

    def odd_keys(self, name: str) -> Iterator[pa.Table]:
        """The `counts` of those keys that the reader might change."""
        cell = self.cell(name)
        has = _HAS[self.db.dialect].format
        # Most keys are plain before the trimming, which takes longer than the test.
        texts = (f"CAST({sql} AS TEXT)" for sql in (self._column(name)[0], cell))
        odd = " AND ".join(f"({has(text, '^' + _KEY_SIGNS)} OR NOT {has(text, '0-9')})" for text in texts)
        return self.counts({name: cell}, "1 = 0" if self.holds_numbers(name) else odd)

    def run(self, query: exp.Query, cells: Mapping[str, str]) -> Iterator[pa.Table]:
        """A query of ours on the table CELLS, which has these columns."""
        query = query.with_(CELLS, exp.select(exp.var(self._listed(cells))).from_(exp.var(self._source)))
        # Unless a subquery has an offset, these two compute its columns anew wherever they are named.
        for inner in list(query.find_all(exp.Select)) if self.db.dialect != "duckdb" else ():
            if inner is not query:
                inner.offset(0, copy=False)
        return self.db.tables(query.sql(self.db.dialect))

    def _listed(self, cells: Mapping[str, str]) -> str:
        return ", ".join(f"{sql} AS {self.db.quote(name)}" for name, sql in cells.items())

    @cached_property
    def _source(self) -> str:
        joins = (self._join(place, *join) for place, join in enumerate(self.joins))
        return " ".join([f"({self.own.query}) AS s", *joins])

    def _join(self, place: int, join: Join, other: RemoteTable) -> str:
        quote = self.db.quote
        match = " AND ".join(f"s.{quote(ours)} = j{place}.{quote(theirs)}" for ours, theirs in join.key.items())
        return f"LEFT JOIN ({other.query}) AS j{place} ON {match}"

    def _column(self, name: str) -> tuple[str, pa.DataType]:
        for place, (join, other) in enumerate(self.joins):
            if theirs := join.columns.get(name):
                return f"j{place}.{self.db.quote(theirs)}", other.types[theirs]
        return f"s.{self.db.quote(name)}", self.own.types[name]

    def _comparable(self, name: str) -> str:
        """PostgreSQL cannot group by JSON, which arrives as text anyway."""
        sql, kind = self._column(name)
        return f"CAST({sql} AS TEXT)" if self.db.dialect == "postgres" and kind == pa.string() else sql

    def _day(self, name: str) -> str:
        sql, kind = self._column(name)
        if pa.types.is_timestamp(kind):
            return f"CAST({sql} AS DATE)"
        if kind != pa.string():
            return sql
        is_time = " OR ".join(f"{sql} LIKE '{pattern}'" for pattern in _ISO_TIMES)
        return f"CASE WHEN {is_time} THEN SUBSTR({sql}, 1, 10) ELSE {sql} END"

    def computed(
        self, expression: Expression | None, numbers: Collection[str], texts: Collection[str] = ()
    ) -> str | None:
        """In doubles throughout, as a file's numbers are. None where the database might answer otherwise.

        The caller vouches that the `texts` are read as `cell` gives them.
        """
        if not expression or not all(
            name in texts or (name in numbers and self.holds_numbers(name)) for name in expression.columns
        ):
            return None
        tree = exp.paren(sqlglot.parse_one(expression.sql, read="duckdb"))
        if not all(_is_same_everywhere(node, texts) for node in tree.walk()):
            return None
        for column in list(tree.find_all(exp.Column)):
            if column.name in texts:
                column.replace(exp.var(self.cell(column.name)))
                continue
            sql, kind = self._column(column.name)
            # A four-byte float arrives as its shortest decimal, which a direct cast would miss.
            as_sent = self.db.dialect != "sqlite" and pa.types.is_floating(kind)
            column.replace(exp.cast(exp.var(f"CAST({sql} AS TEXT)" if as_sent else sql), "double"))
        return tree.sql(self.db.dialect)

    def holds_numbers(self, name: str) -> bool:
        sql, kind = self._column(name)
        if self.db.dialect != "sqlite" or not is_number(kind):
            return is_number(kind)
        # Any cell of SQLite's may be text, whatever its column holds in the sample.
        texts = f"SELECT 1 FROM {self._source} WHERE typeof({sql}) IN ('text', 'blob') LIMIT 1"
        return not sum(map(len, self.db.tables(texts)))
