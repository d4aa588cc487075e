"""Users' expressions: each is a value computed from one row's columns, and can do nothing else."""

from collections.abc import Collection

import sqlglot
from sqlglot import exp

from segmentry.common.errors import SegmentryError
from segmentry.common.names import match_column, require_column
from segmentry.prepare.records import Expression

# DuckDB's harmless functions that SQLGlot has no class for. Any other such name might reach outside the row.
_PLAIN_FUNCTIONS = {"date_part", "datepart", "isfinite", "strlen", "prefix", "suffix", "even"}
_REFUSED: list[tuple[tuple[type[exp.Expr], ...], str]] = [
    (
        (exp.Query, exp.Table, exp.Star, exp.Columns, exp.Placeholder, exp.Parameter, exp.Alias, exp.Dot),
        "It can use only the columns of its own row",
    ),
    ((exp.AggFunc, exp.Window, exp.Explode, exp.Unnest), "It cannot combine or multiply rows"),
    (
        (exp.CurrentDate, exp.CurrentTime, exp.CurrentTimestamp, exp.Localtime, exp.Localtimestamp),
        "It cannot use the clock, since the same data must give the same result",
    ),
    ((exp.Rand, exp.Uuid), "It cannot be random, since the same data must give the same result"),
    (
        (exp.ReadCSV, exp.ReadParquet, exp.GenerateSeries, exp.Lambda, exp.CurrentUser, exp.NextValueFor),
        "It can use only the columns of its own row",
    ),
]


def quoted(name: str) -> str:
    return exp.to_identifier(name, quoted=True).sql("duckdb")


def checked(text: str, columns: Collection[str], setting: str) -> Expression:
    """A column's name needs no quotes where it is the whole expression."""
    if name := match_column(text, columns):
        return Expression(sql=quoted(name), text=name, columns=[name])
    tree = _parsed(text, setting)
    for node in tree.walk():
        why = next((why for kinds, why in _REFUSED if isinstance(node, kinds)), None)
        if isinstance(node, exp.Anonymous) and node.name.lower() not in _PLAIN_FUNCTIONS:
            why = f"There is no function {node.name}() that can be used here"
        if why:
            raise SegmentryError(f"{setting}: '{text}' is refused. {why}.")
    used = []
    for column in tree.find_all(exp.Column):
        used.append(require_column(".".join(part.name for part in column.parts), columns, setting))
        column.args.clear()
        column.set("this", exp.to_identifier(used[-1], quoted=True))
    return Expression(
        sql=_guarded(tree).sql("duckdb", comments=False), text=text, columns=list(dict.fromkeys(used))
    )


def _parsed(text: str, setting: str) -> exp.Expr:
    hint = 'Put a name with spaces in double quotes, as in "Unit price", and text in single ones.'
    try:
        found = sqlglot.parse(text, read="duckdb")
    except (sqlglot.errors.SqlglotError, RecursionError):
        raise SegmentryError(f"{setting}: '{text}' is not an SQL expression. {hint}") from None
    if len(found) != 1 or not isinstance(found[0], exp.Condition | exp.Paren):
        raise SegmentryError(f"{setting}: '{text}' is not a single SQL expression. {hint}")
    return found[0]


def _guarded(tree: exp.Expr) -> exp.Expr:
    """With a blank wherever arithmetic has no answer, which databases would answer in different ways."""
    for node in reversed(list(tree.walk())):  # from the leaves up
        if isinstance(node, exp.Div | exp.IntDiv | exp.Mod):
            node.set("expression", exp.Nullif(this=node.expression, expression=exp.Literal.number(0)))
        elif isinstance(node, exp.Ln | exp.Log | exp.Sqrt):
            part = "expression" if node.args.get("expression") else "this"
            value = exp.paren(node.args[part])
            defined = value >= 0 if isinstance(node, exp.Sqrt) else value > 0
            node.set(part, exp.case().when(defined, value))
    return tree
