"""From DuckDB's dialect to another, mending what SQLGlot would leave with another meaning."""

from collections.abc import Callable
from datetime import date

import sqlglot
from sqlglot import exp

from segmentry.common.errors import SegmentryError
from segmentry.export.sql.dialects import Target
from segmentry.prepare.queries import Relation
from segmentry.prepare.records import Preparation
from segmentry.prepare.statement import prepared_query

Type = exp.DataType.Type
_FINAL = "final"


def translated(sql: str, target: Target, stand_in: str, source: Relation) -> str:
    """With `source` in place of the table `stand_in`."""
    tree = sqlglot.parse_one(sql, read="duckdb")
    for extreme in tree.find_all(exp.Least, exp.Greatest):
        # Unlike a user's, ours meet no NULL, so the database's own kind will do and needs no emulation.
        extreme.set("ignore_nulls", target.dialect in ("duckdb", "postgres", "spark", "databricks", "tsql"))
    [table] = [table for table in tree.find_all(exp.Table) if table.name == stand_in]
    table.replace(
        source.subquery("c") if isinstance(source, exp.Query) else exp.alias_(source, "c", table=True)
    )
    for node in reversed(list(tree.walk())):  # from the leaves up
        _mend(node, target)
    try:
        return tree.sql(target.dialect, pretty=True, copy=False) + "\n"
    except (ValueError, sqlglot.errors.SqlglotError) as error:
        raise SegmentryError(f"This model cannot be written for {target.name}: {error}") from None


def source_at(path: list[str], preparation: Preparation | None, as_of: date | None, target: Target) -> Relation:
    """The table, whose names are in their final case, after any preparation. Joined tables lie beside it."""
    names = [exp.Identifier(this=name, quoted=True) for name in reversed(path)]
    for name in names:
        name.meta[_FINAL] = True
    table = exp.Table(**dict(zip(("this", "db", "catalog"), names, strict=False)))
    if not preparation:
        return table
    rows = prepared_query(preparation, table, as_of)
    joined = {join.table for join in preparation.joins}
    for other in [other for other in rows.find_all(exp.Table) if other.name in joined]:
        for part, name in zip(("db", "catalog"), names[1:], strict=False):
            other.set(part, name.copy())
    if target.exact_text:
        _with_exact_text(rows, preparation)
    return rows


def _with_exact_text(rows: exp.Query, preparation: Preparation) -> None:
    """Casts the text columns wherever they are compared or grouped, so that the collation has no say."""
    texts = {name for name, kind in preparation.joined_kinds.items() if kind == "text"}
    for join in list(rows.find_all(exp.Join)):
        for match in list(join.args["on"].find_all(exp.EQ)):
            if match.left.name in texts:  # beside the plain match, which can use an index
                join.on(exp.cast(match.left, Type.TEXT).eq(exp.cast(match.right, Type.TEXT)), copy=False)
    for column in list(rows.find_all(exp.Column)):
        is_bare = not isinstance(column.parent, exp.Alias | exp.Select) and not column.table
        if is_bare and column.name in texts and column.this.quoted and not isinstance(column.parent, exp.Cast):
            _wrap(column, lambda own: exp.cast(own, Type.TEXT))


def _wrap(node: exp.Expr, around: Callable[[exp.Expr], exp.Expr]) -> None:
    node.replace(around(node.copy()))


def _template(sql: str, dialect: str) -> Callable[[exp.Expr], exp.Expr]:
    """Puts an expression in place of each `x`."""

    def filled(value: exp.Expr) -> exp.Expr:
        tree = sqlglot.parse_one(sql, read=dialect)
        for column in [column for column in tree.find_all(exp.Column) if column.name == "x"]:
            column.replace(value.copy())
        return tree

    return filled


def _mend(node: exp.Expr, target: Target) -> None:
    dialect = target.dialect
    match node:
        case exp.Identifier() if node.quoted and not node.meta.get(_FINAL):
            node.set("this", target.cased(node.name))
        case exp.Cast() if node.to.is_type(Type.TEXT) and target.exact_text:
            node.replace(exp.paren(_template(target.exact_text, dialect)(node.this), copy=False))
        case exp.Cast() if dialect == "sqlite" and node.to.is_type(Type.DOUBLE) and _is_input(node.this):
            # Any cell may hold text there, and the '' of an imported CSV file would count as 0.
            number = "CASE WHEN x = CAST(x AS REAL) OR TYPEOF(x) = 'integer' THEN CAST(x AS DOUBLE) END"
            node.replace(_template(number, dialect)(node.this))
        case exp.Cast() if dialect == "sqlite" and node.to.is_type(Type.DATE) and _is_input(node.this):
            _wrap(node.this, _template("SUBSTR(x, 1, 10)", dialect))  # or a time zone would change the day
        case exp.Cast() if dialect == "oracle" and node.to.is_type(Type.DATE):
            is_literal = node.this.is_string  # whose cast would follow the session's date format
            node.replace(
                _template("TO_DATE(x, 'YYYY-MM-DD')" if is_literal else "TRUNC(x)", dialect)(node.this)
            )
        case exp.DateDiff() if dialect == "oracle" and node.text("unit").upper() == "DAY":
            node.replace(exp.paren(node.this - node.expression))
        case exp.DateDiff() if dialect == "postgres":  # whose `infinity` is a blank, and cannot be subtracted
            for end in (node.this, node.expression):
                if end.find(exp.Column):
                    _wrap(end, _template("CASE WHEN ISFINITE(x) THEN x END", dialect))
        case exp.Div() if dialect in ("mysql", "snowflake", "clickhouse") and not _is_double(node.right):
            _wrap(node.left, lambda own: exp.cast(own, Type.DOUBLE))  # or few decimals would be kept
        case exp.Filter() if dialect not in ("duckdb", "postgres", "sqlite"):
            [counted] = node.this.this.expressions  # of the roll-up's COUNT(DISTINCT ...)
            _wrap(counted, lambda own: exp.case().when(node.expression.this, own))
            node.replace(node.this)
        case exp.JSONColumnDef() if node.args["kind"].is_type(Type.TEXT):
            node.set("kind", exp.var("TEXT CHARACTER SET utf8mb4 COLLATE utf8mb4_bin"))
        case exp.Chr() if dialect == "mysql" and node.expressions[0].is_int:  # whose CHAR() gives bytes
            node.replace(exp.Literal.string(chr(node.expressions[0].to_py())))
        case exp.Literal() if dialect == "tsql" and node.is_string and not node.name.isascii():
            node.replace(exp.National(this=node.name))


def _is_input(node: exp.Expr) -> bool:
    node = node.unnest()
    return isinstance(node, exp.Column) and bool(node.this.quoted)


def _is_double(node: exp.Expr) -> bool:
    return node.is_number and "e" in node.name
