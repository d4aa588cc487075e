"""The preparation as SQL, built once from its stored record for DuckDB, PostgreSQL and SQLite alike.

Each function returns a SQLGlot tree; `.sql("postgres")` writes it for a database. A relation is given as a tree
too: `exp.table_("orders")`, or any SELECT. From a ledger to its customers:

    source     = joined(preparation, exp.table_("orders"))
    lines      = lines_of(transactions, source)         # a row per line, in standard columns
    lines      = reduced(transactions, lines)           # optional: the same columns, in fewer rows
    sums       = customer_sums(transactions, lines, first, last)
    customers  = finished(preparation, customers_of(transactions, sums))

Everything after `lines_of` only adds, counts distinct values and takes extremes, so it gives the same answer on
`reduced` lines. A ledger's own database runs `customer_sums`, or else reduces: see prepare/in_database.py.
Money is summed in whole ten-thousandths, so no sum depends on the sequence of the rows or on threads. Days are
whole numbers from 1970-01-01.
"""

from datetime import date, timedelta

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
    transactions: Transactions, source: Relation, copies: str | None = None, units: str | None = None
) -> exp.Query:
    """`copies` is a column that says how many lines each row stands for, and `units` SQL for their sum."""
    customer, amount = quoted(transactions.customer), f"CAST(({transactions.amount.sql}) AS DOUBLE)"
    key = f"LOWER({customer})" if transactions.caseless else customer
    nobody = ", ".join(map(_literal, ["", *transactions.anonymous]))
    order, day = quoted(transactions.order or ""), f"CAST({quoted(transactions.date)} AS DATE)"
    known = (
        f"CASE WHEN TRIM(CAST({order} AS TEXT)) <> '' THEN {order} END"
        if transactions.order
        else "CAST(NULL AS INT)"
    )
    attributes = "".join(f", {quoted(name)} AS a{n}" for n, name in enumerate(transactions.attributes))
    count = quoted(copies) if copies else 1
    each = (
        f"CASE WHEN ABS({amount}) < {LARGEST_AMOUNT} THEN CAST(FLOOR({amount} * {UNITS} + 0.5) AS BIGINT) END"
    )
    return query(
        f"""SELECT CASE WHEN TRIM(CAST({customer} AS TEXT)) NOT IN ({nobody}) THEN {key} END AS customer,
            CAST(DATE_DIFF('day', CAST('{EPOCH}' AS DATE), {day}) AS INT) AS day_number,
            {known} AS order_key,
            CASE WHEN {transactions.where.sql if transactions.where else "1 = 1"} THEN 1 ELSE 0 END AS kept,
            {_level(transactions)} AS mix_level{attributes},
            {count} AS copies, {units or f"{count} * {each}"} AS units
        FROM source""",
        source=source,
    )


def _level(transactions: Transactions) -> str:
    """The place of a line's level among those of the mix, from 1; 0 for any other."""
    column, cases = quoted(transactions.mix or ""), ""
    for place, level in enumerate(transactions.levels.values(), 1):
        text = f"LOWER(TRIM(CAST({column} AS TEXT))) = LOWER({_literal(level)})"
        cases += f" WHEN {text if isinstance(level, str) else f'{column} = {_literal(level)}'} THEN {place}"
    return f"CASE{cases} ELSE 0 END" if cases else "0"


def _groups(transactions: Transactions) -> str:
    attributes = (f"a{place}" for place in range(len(transactions.attributes)))
    return ", ".join(["customer", "day_number", "order_key", "kept", "mix_level", *attributes])


def reduced(transactions: Transactions, lines: Relation) -> exp.Query:
    """Lines summed per customer, day, order and sign, in the columns of `lines_of`."""
    groups = _groups(transactions)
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


def customer_sums(
    transactions: Transactions, lines: Relation, first: int | str, last: int | str, until: int | None = None
) -> exp.Query:
    """A row per customer, and one for the lines with none. The days are numbers, or SQL that gives one.

    With `until`, it also sums what was spent after `last` up to that day.
    """
    fated = query(
        f"""SELECT ledger.*, CASE WHEN kept = 0 THEN 1 WHEN customer IS NULL THEN 2
            WHEN day_number IS NULL OR units IS NULL THEN 3
            WHEN day_number < {first} OR day_number > {last} THEN 4 WHEN units > 0 THEN 6 ELSE 5 END AS fate
        FROM ledger""",
        ledger=lines,
    )

    def total(column: str, condition: str) -> str:
        return f"SUM(CASE WHEN {condition} THEN {column} ELSE 0 END)"

    bought, counted = "fate = 6", "fate >= 5"
    orders = f"COUNT(DISTINCT CASE WHEN {bought} THEN day_number END)"
    if transactions.order:
        orders = (
            f"COUNT(DISTINCT CASE WHEN {bought} THEN order_key END)"
            f" + COUNT(DISTINCT day_number) FILTER (WHERE {bought} AND order_key IS NULL)"
        )
    sums = {
        "recency": f"{last} - MAX(CASE WHEN {bought} THEN day_number END)",
        "tenure": f"{last} - MIN(CASE WHEN {bought} THEN day_number END)",
        "order_count": orders,
        "bought": total("units", bought),
        **{
            f"bought_{n}": total("units", f"{bought} AND mix_level = {n}")
            for n, _ in enumerate(transactions.levels, 1)
        },
        "counted_lines": total("copies", counted),
        "counted_units": total("units", counted),
    }
    for place in range(len(transactions.attributes)):
        least, most = (f"{end}(CASE WHEN {counted} THEN a{place} END)" for end in ("MIN", "MAX"))
        sums[f"a{place}"] = f"CASE WHEN {least} = {most} THEN {most} END"  # a blank where the lines disagree
    if until is None:
        for number, fate in enumerate(["filtered", "no_customer", "unreadable", "outside"], 1):
            sums |= {
                f"{fate}_{part}": total(column, f"fate = {number}")
                for part, column in [("lines", "copies"), ("units", "units")]
            }
    else:
        later = f"fate = 4 AND day_number > {last} AND day_number <= {until}"
        sums |= {"later_units": total("units", later), "later_lines": total("copies", f"{later} AND units > 0")}
    listed = ", ".join(f"{sql} AS {name}" for name, sql in sums.items())
    return query(f"SELECT customer, {listed} FROM fated GROUP BY customer", fated=fated)


def customers_of(transactions: Transactions, sums: Relation, later: bool = False) -> exp.Query:
    """Those who bought something. `later` adds the back-test's columns, for sums that were given `until`."""
    bought, spend = "CAST(bought AS DOUBLE)", f"CAST(counted_units AS DOUBLE) / {UNITS}"
    columns = {
        transactions.customer: "customer",
        RECENCY: "CAST(recency AS BIGINT)",
        ORDERS: "order_count",
        SPEND: spend,
        TENURE: "CAST(tenure AS BIGINT)",
        AVERAGE_ORDER: f"{spend} / order_count",
        RETURNED_SHARE: f"CAST(bought - counted_units AS DOUBLE) / {bought}",
        **{name: f"CAST(bought_{n} AS DOUBLE) / {bought}" for n, name in enumerate(transactions.levels, 1)},
        **{name: f"a{place}" for place, name in enumerate(transactions.attributes)},
    }
    if later:
        columns |= {
            LATER_SPEND: f"CAST(later_units AS DOUBLE) / {UNITS}",
            LATER_PURCHASES: "CAST(later_lines AS BIGINT)",
        }
    listed = ", ".join(
        f"sums.{sql} AS {quoted(name)}" if sql.isidentifier() else f"{sql} AS {quoted(name)}"
        for name, sql in columns.items()
    )
    return query(f"SELECT {listed} FROM sums WHERE sums.order_count > 0", sums=sums)


def finished(preparation: Preparation, rows: Relation) -> Relation:
    """With the derived columns, each of which may use those before it, and after the filter."""
    for name, expression in preparation.derive.items():
        rows = query(f"SELECT source.*, {expression.sql} AS {quoted(name)} FROM source", source=rows)
    if preparation.where:
        rows = query(f"SELECT * FROM source WHERE {preparation.where.sql}", source=rows)
    return rows


def waterfall(transactions: Transactions, sums: Relation, segmented: Relation) -> exp.Query:
    """Per fate: its lines, their units, and the customers whom they belong to."""
    inside = f"customer IN (SELECT {quoted(transactions.customer)} FROM segmented)"
    fates = {
        **{fate: (fate, "1 = 1") for fate in ("filtered", "no_customer", "unreadable", "outside")},
        "returns_only": ("counted", "order_count = 0"),
        "excluded": ("counted", f"order_count > 0 AND NOT {inside}"),
        "segmented": ("counted", inside),
    }
    return exp.union(
        *(
            query(
                f"""SELECT '{fate}' AS fate, SUM({part}_lines) AS copies, SUM({part}_units) AS units,
                    COUNT(customer) AS customers FROM sums WHERE {part}_lines > 0 AND {condition}""",
                sums=sums,
                segmented=segmented,
            )
            for fate, (part, condition) in fates.items()
        ),
        distinct=False,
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
    customers = finished(
        preparation, customers_of(transactions, customer_sums(transactions, lines, first, last))
    )
    return (
        query("SELECT * FROM source", source=customers)
        .with_("segmentry_lines", lines_of(transactions, rows))
        .with_("segmentry_extent", days)
    )
