"""The preparation as SQL, built once from its stored record for DuckDB, PostgreSQL and SQLite alike.

Each function returns a SQLGlot tree; `.sql("postgres")` writes it for a database. A relation is given as a tree
too: `exp.table_("orders")`, or any SELECT. From a ledger to its customers:

    source     = joined(preparation, exp.table_("orders"))
    lines      = lines_of(transactions, source)         # a row per line, in standard columns
    lines      = reduced(transactions, lines)           # optional: the same columns, in fewer rows
    sums       = Sums(transactions, first, last).of(lines)
    customers  = finished(preparation, customers_of(transactions, sums))

Everything after `lines_of` only adds, counts distinct values and takes extremes, so it gives the same answer on
`reduced` lines. A ledger's own database runs the `Sums`, or else reduces: see prepare/in_database.py. For
files, prepare/tallies.py carries them out.
Money is summed in whole ten-thousandths, so no sum depends on the sequence of the rows or on threads. Days are
whole numbers from 1970-01-01.
"""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal, NamedTuple

import sqlglot
from sqlglot import exp

from segmentry.prepare.expressions import quoted
from segmentry.prepare.records import (
    AVERAGE_ORDER,
    LATER_PURCHASES,
    LATER_SPEND,
    ORDERS,
    RECENCY,
    RETURNED_SHARE,
    SPEND,
    TENURE,
    Preparation,
    Transactions,
)

Relation = exp.Table | exp.Query

EPOCH = date(1970, 1, 1)
UNITS = 10_000  # per unit of money, as in SQL's money types
LARGEST_AMOUNT = 1e14  # a line above this would overflow 64 bits, and is unreadable
# A last day so long after the one before it, or a first day so long before the next, is a slip or a
# placeholder.
STRAY_AFTER, STRAY_BEFORE = 100, 730
EARLIER = "earlier_"  # starts the names of the back-test's sums
_UNCOUNTED = ("filtered", "no_customer", "unreadable", "outside")  # the fates that are numbered 1 to 4


def day_number(day: date) -> int:
    return (day - EPOCH).days


def day_of(number: int) -> date:
    return EPOCH + timedelta(number)


def query(sql: str, **relations: Relation) -> exp.Query:
    """From DuckDB's dialect. Each table in the text that is named by a keyword becomes that relation."""
    tree = sqlglot.parse_one(sql, read="duckdb")
    assert isinstance(tree, exp.Query)
    for table in [table for table in tree.find_all(exp.Table) if table.name in relations]:
        relation, alias = relations[table.name], table.alias or table.name
        table.replace(
            relation.subquery(alias)
            if isinstance(relation, exp.Query)
            else exp.alias_(relation, alias, table=True)
        )
    return tree


def _literal(value: str | float) -> str:
    return exp.convert(value).sql("duckdb")


def joined(preparation: Preparation, source: Relation) -> Relation:
    """Every row of the source once, with blanks where a joined table has no match."""
    for join in preparation.joins:
        added = "".join(f", j.{quoted(theirs)} AS {quoted(name)}" for name, theirs in join.columns.items())
        match = " AND ".join(f"s.{quoted(ours)} = j.{quoted(theirs)}" for ours, theirs in join.key.items())
        source = query(
            f"SELECT s.*{added} FROM source AS s LEFT JOIN other AS j ON {match}",
            source=source,
            other=exp.table_(join.table, quoted=True),
        )
    return source


def lines_of(
    transactions: Transactions,
    source: Relation,
    copies: str | None = None,
    units: str | None = None,
    trimmed: bool = False,
) -> exp.Query:
    """`copies` is a column that says how many lines each row stands for, and `units` SQL for their sum.

    `trimmed` says that no cell is empty or padded, as after the reader. Testing that is most of the work.
    """

    def unless(column: str, key: str, texts: list[str]) -> str:
        text, texts = (
            (f"CAST({column} AS TEXT)", texts) if trimmed else (f"TRIM(CAST({column} AS TEXT))", ["", *texts])
        )
        return f"CASE WHEN {text} NOT IN ({', '.join(map(_literal, texts))}) THEN {key} END" if texts else key

    customer, amount = quoted(transactions.customer), f"CAST(({transactions.amount.sql}) AS DOUBLE)"
    key = f"LOWER({customer})" if transactions.caseless else customer
    order, day = quoted(transactions.order or ""), f"CAST({quoted(transactions.date)} AS DATE)"
    known = unless(order, order, []) if transactions.order else "CAST(NULL AS INT)"
    attributes = "".join(f", {quoted(name)} AS a{n}" for n, name in enumerate(transactions.attributes))
    count = quoted(copies) if copies else 1
    each = (
        f"CASE WHEN ABS({amount}) < {LARGEST_AMOUNT} THEN CAST(FLOOR({amount} * {UNITS} + 0.5) AS BIGINT) END"
    )
    return query(
        f"""SELECT {unless(customer, key, transactions.anonymous)} AS customer,
            CAST(DATE_DIFF('day', CAST('{EPOCH}' AS DATE), {day}) AS INT) AS day_number,
            {known} AS order_key,
            CASE WHEN {transactions.where.sql if transactions.where else "1 = 1"} THEN 1 ELSE 0 END AS kept,
            {_level(transactions, trimmed)} AS mix_level{attributes},
            {count} AS copies, {units or f"{count} * {each}"} AS units
        FROM source""",
        source=source,
    )


def _level(transactions: Transactions, trimmed: bool) -> str:
    """The place of a line's level among those of the mix, from 1; 0 for any other."""
    column, cases = quoted(transactions.mix or ""), ""
    text = f"CAST({column} AS TEXT)" if trimmed else f"TRIM(CAST({column} AS TEXT))"
    for place, level in enumerate(transactions.levels.values(), 1):
        same = f"LOWER({text}) = LOWER({_literal(level)})"
        cases += f" WHEN {same if isinstance(level, str) else f'{column} = {_literal(level)}'} THEN {place}"
    return f"CASE{cases} ELSE 0 END" if cases else "0"


def attribute_columns(transactions: Transactions) -> list[str]:
    return [f"a{place}" for place in range(len(transactions.attributes))]


def reduced(transactions: Transactions, lines: Relation) -> exp.Query:
    """Lines summed per customer, day, order and sign, in the columns of `lines_of`."""
    groups = ", ".join(
        ["customer", "day_number", "order_key", "kept", "mix_level", *attribute_columns(transactions)]
    )
    return query(
        f"""SELECT {groups}, CAST(SUM(copies) AS BIGINT) AS copies, CAST(SUM(units) AS BIGINT) AS units
        FROM ledger GROUP BY {groups}, CASE WHEN units > 0 THEN 1 WHEN units <= 0 THEN 0 END""",
        ledger=lines,
    )


def daily(lines: Relation) -> exp.Query:
    """Per day, the lines that pass the filter."""
    return query(
        """SELECT day_number, SUM(copies) AS copies,
            SUM(CASE WHEN customer IS NULL THEN copies ELSE 0 END) AS anonymous,
            SUM(CASE WHEN units > 0 THEN copies ELSE 0 END) AS purchases,
            SUM(CASE WHEN units > 0 THEN units ELSE 0 END) AS bought
        FROM ledger WHERE kept = 1 GROUP BY day_number""",
        ledger=lines,
    )


def extent(days: Relation) -> exp.Query:
    """The ledger's `first_day` and `last_day`, passing over stray dates. `days` is as `daily` gives it."""
    return query(
        f"""SELECT
            COALESCE(MIN(CASE WHEN onward <= {STRAY_BEFORE} THEN day_number END), MIN(day_number)) AS first_day,
            COALESCE(MAX(CASE WHEN back <= {STRAY_AFTER} THEN day_number END), MAX(day_number)) AS last_day
        FROM (
            SELECT day_number, day_number - LAG(day_number) OVER (ORDER BY day_number) AS back,
                LEAD(day_number) OVER (ORDER BY day_number) - day_number AS onward
            FROM calendar WHERE day_number IS NOT NULL
        ) AS pauses""",
        calendar=days,
    )


class Tally(NamedTuple):
    """One aggregate over those of a customer's lines that meet the condition.

    Of the keys, a condition may ask only whether they are blank, and of the units only their sign too.
    """

    how: Literal["SUM", "MIN", "MAX", "DISTINCT"]
    column: str
    condition: str

    def sql(self) -> str:
        if self.how == "DISTINCT":
            return f"COUNT(DISTINCT {self.column}) FILTER (WHERE {self.condition})"
        return f"{self.how}(CASE WHEN {self.condition} THEN {self.column}{' ELSE 0' * (self.how == 'SUM')} END)"


@dataclass(frozen=True)
class Sums:
    """What is summed per customer. The days are numbers, or SQL that gives one."""

    transactions: Transactions
    first: int | str
    last: int | str
    earlier: tuple[int, int] | None = None  # the back-test's first and last day

    def of(self, lines: Relation) -> exp.Query:
        """A row per customer, and one for the lines with none."""
        return query(
            f"SELECT customer, {self.columns(Tally.sql)} FROM fated GROUP BY customer", fated=self.fated(lines)
        )

    def fated(self, lines: Relation) -> exp.Query:
        """The lines, with what the conditions ask of them."""
        fates = ", ".join(
            f"""CASE WHEN kept = 0 THEN 1 WHEN customer IS NULL THEN 2
            WHEN day_number IS NULL OR units IS NULL THEN 3
            WHEN day_number < {first} OR day_number > {last} THEN 4
            WHEN units > 0 THEN 6 ELSE 5 END AS {prefix}fate"""
            for prefix, (first, last) in self._spans.items()
        )
        return query(f"SELECT ledger.*, {fates} FROM ledger", ledger=lines)

    def tallies(self) -> list[Tally]:
        found: dict[Tally, str] = {}
        self.columns(lambda tally: found.setdefault(tally, ""))
        return list(found)

    def columns(self, spelled: Callable[[Tally], str]) -> str:
        """As a SELECT lists them, with each tally as `spelled` gives it."""

        def total(column: str, condition: str) -> str:
            return spelled(Tally("SUM", column, condition))

        sums: dict[str, str] = {}
        for prefix, (_, last) in self._spans.items():
            sums |= {prefix + name: sql for name, sql in self._within(f"{prefix}fate", last, spelled).items()}
        for number, fate in enumerate(_UNCOUNTED, 1):
            sums[f"{fate}_lines"] = total("copies", f"fate = {number}")
            sums[f"{fate}_units"] = total("units", f"fate = {number}")
        if self.earlier:
            later = f"{EARLIER}fate = 4 AND day_number > {self.earlier[1]} AND day_number <= {self.last}"
            sums |= {
                "later_units": total("units", later),
                "later_lines": total("copies", f"{later} AND units > 0"),
            }
        return ", ".join(f"{sql} AS {name}" for name, sql in sums.items())

    @property
    def _spans(self) -> dict[str, tuple[int | str, int | str]]:
        return {"": (self.first, self.last), **({EARLIER: self.earlier} if self.earlier else {})}

    def _within(self, fate: str, last: int | str, spelled: Callable[[Tally], str]) -> dict[str, str]:
        bought, counted = f"{fate} = 6", f"{fate} >= 5"
        orders = spelled(Tally("DISTINCT", "day_number", f"{bought} AND order_key IS NULL"))
        if self.transactions.order:
            orders += " + " + spelled(Tally("DISTINCT", "order_key", f"{bought} AND order_key IS NOT NULL"))
        sums = {
            "recency": f"{last} - {spelled(Tally('MAX', 'day_number', bought))}",
            "tenure": f"{last} - {spelled(Tally('MIN', 'day_number', bought))}",
            "order_count": orders,
            "bought": spelled(Tally("SUM", "units", bought)),
            "counted_lines": spelled(Tally("SUM", "copies", counted)),
            "counted_units": spelled(Tally("SUM", "units", counted)),
        }
        for level, _ in enumerate(self.transactions.levels, 1):
            sums[f"bought_{level}"] = spelled(Tally("SUM", "units", f"{bought} AND mix_level = {level}"))
        for name in attribute_columns(self.transactions):
            least, most = spelled(Tally("MIN", name, counted)), spelled(Tally("MAX", name, counted))
            sums[name] = f"CASE WHEN {least} = {most} THEN {most} END"  # a blank where the lines disagree
        return sums


def customers_of(transactions: Transactions, sums: Relation, earlier: bool = False) -> exp.Query:
    """Those who bought something. `earlier` gives the back-test's, with what they went on to do."""
    own = f"sums.{EARLIER * earlier}"
    bought, spend = f"CAST({own}bought AS DOUBLE)", f"CAST({own}counted_units AS DOUBLE) / {UNITS}"
    columns = {
        transactions.customer: "sums.customer",
        RECENCY: f"CAST({own}recency AS BIGINT)",
        ORDERS: f"{own}order_count",
        SPEND: spend,
        TENURE: f"CAST({own}tenure AS BIGINT)",
        AVERAGE_ORDER: f"{spend} / {own}order_count",
        RETURNED_SHARE: f"CAST({own}bought - {own}counted_units AS DOUBLE) / {bought}",
        **{
            name: f"CAST({own}bought_{n} AS DOUBLE) / {bought}" for n, name in enumerate(transactions.levels, 1)
        },
        **{name: f"{own}a{place}" for place, name in enumerate(transactions.attributes)},
    }
    if earlier:
        columns |= {
            LATER_SPEND: f"CAST(sums.later_units AS DOUBLE) / {UNITS}",
            LATER_PURCHASES: "CAST(sums.later_lines AS BIGINT)",
        }
    listed = ", ".join(f"{sql} AS {quoted(name)}" for name, sql in columns.items())
    return query(f"SELECT {listed} FROM sums WHERE {own}order_count > 0", sums=sums)


def finished(preparation: Preparation, rows: Relation) -> Relation:
    """With the derived columns, each of which may use those before it, and after the filter."""
    for name, expression in preparation.derive.items():
        rows = query(f"SELECT source.*, {expression.sql} AS {quoted(name)} FROM source", source=rows)
    if preparation.where:
        rows = query(f"SELECT * FROM source WHERE {preparation.where.sql}", source=rows)
    return rows


def waterfall(preparation: Preparation, sums: Relation) -> exp.Query:
    """One row. For each `Fate` in turn: its lines, their units, and the customers whom they belong to."""
    transactions = preparation.transactions
    assert transactions
    passes = (
        f"customer IN (SELECT {quoted(transactions.customer)} FROM segmented)" if preparation.where else "TRUE"
    )
    fates = [(fate, "TRUE") for fate in _UNCOUNTED]
    fates += [("counted", f"order_count {rest}") for rest in ("= 0", "> 0 AND NOT passes", "> 0 AND passes")]
    figures = ", ".join(
        f"SUM(CASE WHEN {part}_lines > 0 AND {condition} THEN {figure} ELSE 0 END)"
        for part, condition in fates
        for figure in (f"{part}_lines", f"{part}_units", "CAST(customer IS NOT NULL AS INT)")
    )
    return query(
        f"SELECT {figures} FROM (SELECT *, {passes} AS passes FROM sums)",
        sums=sums,
        segmented=finished(preparation, customers_of(transactions, sums)),
    )


def prepared_query(preparation: Preparation, source: Relation, as_of: date | None = None) -> exp.Query:
    """The whole preparation in one statement. A ledger runs to `as_of`, or to its own last day if that is later
    than the model's.
    """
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
