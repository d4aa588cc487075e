"""The preparation as SQL, built once from its stored record for DuckDB, PostgreSQL and SQLite alike.

Each function returns a SQLGlot tree; `.sql("postgres")` writes it for a database. A relation is given as a tree
too: `exp.table_("orders")`, or any SELECT. From a ledger to its customers:

    source     = joined(preparation, exp.table_("orders"))
    lines      = lines_of(transactions, source)         # a row per line, in standard columns
    lines      = reduced(transactions, lines)           # optional: the same columns, in fewer rows
    sums       = Sums(transactions, first, last).of(lines)
    customers  = finished(preparation, customers_of(transactions, sums))

`Sums` and `customers_of` are in sums.py, and statement.py puts it all in one statement.

Everything after `lines_of` only adds, counts distinct values and takes extremes, so it gives the same answer on
`reduced` lines. A ledger's own database runs the `Sums`, or else reduces: see prepare/in_database.py. For
files, prepare/tallies.py carries them out.
Money is summed in whole ten-thousandths, so no sum depends on the sequence of the rows or on threads. Days are
whole numbers from 1970-01-01.
"""

from datetime import date, timedelta

import sqlglot
from sqlglot import exp

from segmentry.prepare.expressions import quoted
from segmentry.prepare.records import Join, Preparation, Transactions

Relation = exp.Table | exp.Query

EPOCH = date(1970, 1, 1)
UNITS = 10_000  # per unit of money, as in SQL's money types
LARGEST_AMOUNT = 1e14  # a line above this would overflow 64 bits, and is unreadable
SIGN = "CASE WHEN units > 0 THEN 1 WHEN units <= 0 THEN 0 END"  # keeps returns apart from purchases
# A last day so long after the one before it, or a first day so long before the next, is a slip or a
# placeholder.
STRAY_AFTER, STRAY_BEFORE = 100, 730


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


def matching(join: Join) -> str:
    """The condition for a row of `s` to meet one of the joined table `j`."""
    return " AND ".join(f"s.{quoted(ours)} = j.{quoted(theirs)}" for ours, theirs in join.key.items())


def joined(preparation: Preparation, source: Relation) -> Relation:
    """Every row of the source once, with blanks where a joined table has no match."""
    for join in preparation.joins:
        added = "".join(f", j.{quoted(theirs)} AS {quoted(name)}" for name, theirs in join.columns.items())
        source = query(
            f"SELECT s.*{added} FROM source AS s LEFT JOIN other AS j ON {matching(join)}",
            source=source,
            other=exp.table_(join.table, quoted=True),
        )
    return source


def in_units(amount: str) -> str:
    """`amount` is one term, such as a cast or a bracket."""
    units = f"CAST(FLOOR({amount} * {UNITS} + 0.5) AS BIGINT)"
    return f"CASE WHEN ABS({amount}) < {LARGEST_AMOUNT} THEN {units} END"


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
    return query(
        f"""SELECT {unless(customer, key, transactions.anonymous)} AS customer,
            CAST(DATE_DIFF('day', CAST('{EPOCH}' AS DATE), {day}) AS INT) AS day_number,
            {known} AS order_key,
            CASE WHEN {transactions.where.sql if transactions.where else "1 = 1"} THEN 1 ELSE 0 END AS kept,
            {_level(transactions, trimmed)} AS mix_level{attributes},
            {count} AS copies, {units or f"{count} * {in_units(amount)}"} AS units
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
        FROM ledger GROUP BY {groups}, {SIGN}""",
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


def finished(preparation: Preparation, rows: Relation) -> Relation:
    """With the derived columns, each of which may use those before it, and after the filter."""
    for name, expression in preparation.derive.items():
        rows = query(f"SELECT source.*, {expression.sql} AS {quoted(name)} FROM source", source=rows)
    if preparation.where:
        rows = query(f"SELECT * FROM source WHERE {preparation.where.sql}", source=rows)
    return rows
