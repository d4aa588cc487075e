"""The one statement that reads a study's rows."""

from contextlib import suppress

import sqlglot
from sqlglot import TokenType, exp
from sqlglot.errors import SqlglotError

from segmentry.common.errors import SegmentryError, nearest_hint
from segmentry.config.preparing import DatabaseSource
from segmentry.ingest.remote.database import Database, TableName

_OPENINGS = {
    *(TokenType.SELECT, TokenType.WITH, TokenType.FROM),
    *(TokenType.VALUES, TokenType.TABLE, TokenType.L_PAREN),
}


def query_of(source: DatabaseSource, database: Database) -> str:
    if source.query:
        return _checked(source.query, database.dialect)
    table = TableName.parse(source.table or "")
    if not database.has(table):
        table = in_known_schema(table, database)
        table = table._replace(name=_spelling(table.name, database.table_names(table.schema), "table"))
    return f"SELECT * FROM {database.spelled(table)}"


def in_known_schema(table: TableName, database: Database) -> TableName:
    """With the schema as the database spells it."""
    if not table.schema:
        return table
    schema = _spelling(table.schema, database.schema_names(), "schema")
    return table._replace(within=tuple(schema.split(".", len(table.within) - 1)))


def _spelling(name: str, names: list[str], kind: str) -> str:
    """The database's own, whose letter case may differ."""
    alike = [name] if name in names else [other for other in names if other.casefold() == name.casefold()]
    if len(alike) != 1:
        raise SegmentryError(f"The database has no {kind} '{name}'. {nearest_hint(name, names)}".rstrip())
    return alike[0]


def _checked(query: str, dialect: str) -> str:
    """Without its closing semicolon.

    A read-only transaction is not enough: a second statement could end it, some statements write files
    from within it, and some databases have none.
    """
    try:
        tokens = sqlglot.tokenize(query, dialect)
    except SqlglotError:
        raise SegmentryError("The query has a quotation mark or a comment that is never closed.") from None
    while tokens and tokens[-1].token_type == TokenType.SEMICOLON:
        tokens.pop()
    kinds = [token.token_type for token in tokens]
    reads = bool(kinds) and kinds[0] in _OPENINGS and not {TokenType.SEMICOLON, TokenType.INTO} & set(kinds)
    with suppress(SqlglotError):  # the database knows its own SQL better
        reads = reads and not sqlglot.parse_one(query, dialect=dialect).find(exp.DML, exp.DDL)
    if not reads:
        raise SegmentryError("The query must be one SELECT: Segmentry only reads its sources.")
    return query[: tokens[-1].end + 1]
