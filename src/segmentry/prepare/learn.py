"""The preparation for a table, from the settings and from what its columns show."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from segmentry.common.errors import SegmentryError
from segmentry.common.names import match_column
from segmentry.config.preparing import TransactionSettings
from segmentry.config.study import Study
from segmentry.ingest.reading import Kind
from segmentry.prepare import queries
from segmentry.prepare.database import Database
from segmentry.prepare.expressions import checked, quoted
from segmentry.prepare.joins import check_join, learn_join
from segmentry.prepare.recognise import Suspect, suspect_lines, to_paste
from segmentry.prepare.records import Expression, Preparation, Transactions, table_name
from segmentry.prepare.rows import SourceRows
from segmentry.prepare.sampling import Table
from segmentry.prepare.source import add_joined, plain_rows, with_keys
from segmentry.prepare.sums import Sums, customers_of
from segmentry.prepare.transactions import learn_transactions

_NUMBERS = ("INT", "DOUBLE", "FLOAT", "DECIMAL")


class Past(NamedTuple):
    """What the study's published results took its rows for."""

    rows: bool = False
    lines: bool = False
    transactions: Transactions | None = None  # as they were learned, under the settings that still hold


class Learned(NamedTuple):
    preparation: Preparation
    notes: list[str]
    warnings: list[str]
    of_joins: list[str]  # those of the notes and warnings


def learn_preparation(
    db: Database,
    rows: SourceRows,
    files: Mapping[str, Path],
    study: Study,
    past: Past,
    suspect: Suspect | None = None,
) -> Learned:
    """`files` are the joined ones, by their tables' names; they stay in the database.

    `suspect` saves a look.
    """
    settings, reading = study.prepare, rows.reading
    preparation = Preparation(stated=settings.stated(), kinds=reading.kinds, notations=reading.notations)
    kinds = dict(reading.kinds)
    said: list[tuple[str, bool]] = []
    for wanted in settings.join:
        if any(join.table == table_name(wanted.file) for join in preparation.joins):
            raise SegmentryError(f"prepare.join names two files like {wanted.file}. Give each its own name.")
        join = learn_join(wanted, files[table_name(wanted.file)], kinds, study.read)
        before, preparation = preparation, preparation.replace(joins=[*preparation.joins, join])
        add_joined(db, preparation.replace(joins=[join]), files)
        said.append(check_join(db, join, _joined(db, before, with_keys(rows, preparation), [*join.key])))
        kinds |= {name: join.kinds[theirs] for name, theirs in join.columns.items()}

    def batches(columns: list[str]) -> Iterator[pa.Table]:
        source = _joined(db, preparation, with_keys(rows, preparation), columns)
        return db.batches(queries.query(f"SELECT {', '.join(map(quoted, columns))} FROM source", source=source))

    table = Table(kinds, reading.rows, batches) if settings.join else rows.table
    transactions, warnings = _transactions(table, study, past, suspect)
    preparation = preparation.replace(transactions=transactions)
    source = _joined(db, preparation, with_keys(rows, preparation), list(kinds))
    if transactions:
        _check_type(db, transactions.amount, source, "prepare.transactions.amount", _NUMBERS, "a number")
        _check_type(db, transactions.where, source, "prepare.transactions.where", ("BOOLEAN",), "true or false")
        sums = Sums(transactions, 0, 0).of(queries.lines_of(transactions, source))
        source = customers_of(transactions, sums)
    columns = transactions.made if transactions else list(kinds)
    for name, text in settings.derive.items():
        if match_column(name, columns):
            raise SegmentryError(f"prepare.derive: there is a column '{name}' already. Choose another name.")
        expression = checked(text, columns, f"prepare.derive.{name}")
        _check_type(db, expression, queries.finished(preparation, source), f"prepare.derive.{name}")
        preparation, columns = (
            preparation.replace(derive={**preparation.derive, name: expression}),
            [*columns, name],
        )
    if settings.where:
        where = checked(settings.where, columns, "prepare.where")
        _check_type(
            db, where, queries.finished(preparation, source), "prepare.where", ("BOOLEAN",), "true or false"
        )
        preparation = preparation.replace(where=where)
    return Learned(
        preparation,
        [text for text, warns in said if not warns],
        [*(text for text, warns in said if warns), *warnings],
        [text for text, _ in said],
    )


def _joined(db: Database, preparation: Preparation, rows: SourceRows, columns: list[str]) -> queries.Relation:
    needed = preparation.replace(transactions=None).only_for(columns)
    return queries.joined(needed, plain_rows(db, rows, list(needed.kinds)))


def _transactions(
    table: Table, study: Study, past: Past, suspect: Suspect | None
) -> tuple[Transactions | None, list[str]]:
    given = study.prepare.transactions
    if given is False:
        return None, []
    if past.transactions and (kept := _still_there(past.transactions, table.kinds)):
        return kept, []
    suspect = suspect or (None if given and given.customer else suspect_lines(table))
    if not (given or past.lines or suspect):
        return None, []
    found, warnings = learn_transactions(
        table, given or TransactionSettings(), suspect, bool(given or past.lines), study.report.min_rows
    )
    if past.rows and not given:
        raise SegmentryError(
            "The rows are order lines, but this study's published results segment rows as they are. To go on "
            "doing so, set prepare.transactions to false. To segment the customers instead, "
            f"paste this into the study: {to_paste(found.as_settings)}"
        )
    return found, warnings


def _still_there(transactions: Transactions, kinds: Mapping[str, Kind]) -> Transactions | None:
    """None if a column has gone or been renamed. An attribute may go."""
    kept = transactions.replace(attributes=[name for name in transactions.attributes if name in kinds])
    return kept if all(name in kinds for name in kept.columns) and kinds[kept.date] == "date" else None


def _check_type(
    db: Database,
    expression: Expression | None,
    source: queries.Relation,
    setting: str,
    types: tuple[str, ...] = (*_NUMBERS, "BOOLEAN", "VARCHAR", "DATE", "TIMESTAMP"),
    wanted: str = "a number, a date or text",
) -> None:
    if not expression:
        return
    found = db.type_of(expression.sql, source, setting)
    if (
        found == "INTERVAL"
        or (found.endswith(("]", ")")) and not found.startswith("DECIMAL"))
        or not any(kind in found for kind in types)
    ):
        hint = " For the days between two dates, write DATE_DIFF('day', earlier, later)." * (
            found == "INTERVAL"
        )
        raise SegmentryError(
            f"{setting}: '{expression.text}' should give {wanted}, and gives {found.lower()}.{hint}"
        )
