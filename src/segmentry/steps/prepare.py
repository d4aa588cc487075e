"""Joins, rolls up, derives and filters. A table that needs none of that is only checked, and not copied."""

from pathlib import Path
from typing import TYPE_CHECKING, Literal

import pyarrow as pa

from segmentry.common.errors import SegmentryError
from segmentry.common.spool import Spool
from segmentry.config.study import Study
from segmentry.ingest.reading import Reading
from segmentry.model.model import Model
from segmentry.prepare.listing import Folder, Period, Periods
from segmentry.prepare.recognise import Suspect, suspect_lines
from segmentry.prepare.records import Preparation, Prepared, Span, Transactions, joined_files
from segmentry.prepare.rows import SourceRows

if TYPE_CHECKING:
    from segmentry.prepare.database import Database
    from segmentry.prepare.learn import Past
    from segmentry.prepare.ledger import Ledger

RowsAre = Literal["rows", "lines"] | None  # what the study's results take its rows for, where no model says


def prepare(
    rows: list[Spool],
    reading: list[Reading],
    reduced: Path | None,
    joined: list[Path],
    previous: Model | None,
    customers: Spool,
    earlier: Spool,
    exports: list[int] | None,
    period: Period | None,
    rows_were: RowsAre,
    study: Study,
    threads: int,
) -> Prepared:
    for spool in (customers, earlier):
        spool.write([pa.table({})])
    settings, source, suspect = study.prepare, SourceRows(rows, reading, exports or ()), None
    asked = settings.join or settings.transactions or settings.derive or settings.where
    if not (asked or reduced or _was(previous, rows_were) == "lines"):
        suspect = None if settings.transactions is False else suspect_lines(source.table)
        if not suspect:
            return Prepared()

    from segmentry.prepare.database import database
    from segmentry.prepare.preparing import prepare_ledger, prepare_table
    from segmentry.prepare.source import with_keys

    only = Span(first=period.first, last=period.last) if period else None
    with database(threads) as db:
        preparation, whole, ledger = _opened(
            db, source, reduced, only, joined, previous, rows_were, study, suspect
        )
        if not ledger:
            return prepare_table(db, preparation, with_keys(source, preparation), whole, customers)
        as_of = None if only else study.clean.as_of
        prepared = prepare_ledger(ledger, whole, only or ledger.extent, as_of, customers, earlier)
    if not reduced and (repeats := whole.rows - sum(flow.lines for flow in prepared.waterfall)):
        return prepared.replace(repeats=repeats)
    return prepared


def list_periods(
    rows: list[Spool],
    reading: list[Reading],
    reduced: Path | None,
    joined: list[Path],
    previous: Model | None,
    lines: Path,
    exports: list[int] | None,
    study: Study,
    threads: int,
) -> Periods:
    """Reduces the ledger once, for all its periods."""
    from segmentry.prepare.database import database
    from segmentry.prepare.ledger import PiledLedger
    from segmentry.prepare.periods import reduce_into_periods

    assert study.prepare.transactions and study.prepare.transactions.every
    with database(threads) as db:
        source = SourceRows(rows, reading, exports or ())
        _, whole, ledger = _opened(db, source, reduced, None, joined, previous, None, study, None)
        assert isinstance(ledger, PiledLedger)
        window = study.prepare.transactions.window or _default_window_before(previous)
        return reduce_into_periods(ledger, whole, study.prepare.transactions.every, window, lines)


def recognise_folder(files: list[Path], study: Study) -> Folder:
    from segmentry.prepare.folders import is_one_ledger

    return Folder(is_ledger=is_one_ledger(files, study))


def _was(previous: Model | None, rows_were: RowsAre) -> RowsAre:
    return rows_were if not previous else "lines" if previous.transactions else "rows"


def _default_window_before(previous: Model | None) -> str | None:
    """It outlasts other settings, since the ledger has grown and a longer one would lose the first periods."""
    if not (previous and previous.preparation and previous.transactions):
        return None
    stated = previous.preparation.stated.get("transactions", {})
    return None if "window" in stated else previous.transactions.window


def _learned_before(previous: Model | None, study: Study) -> Transactions | None:
    same = previous and previous.preparation and previous.preparation.stated == study.prepare.stated()
    return previous.transactions if previous and same else None


def past_of(previous: Model | None, rows_were: RowsAre, study: Study) -> "Past":
    from segmentry.prepare.learn import Past

    was = _was(previous, rows_were)
    return Past(was == "rows", was == "lines", _learned_before(previous, study))


def _opened(
    db: "Database",
    source: SourceRows,
    reduced: Path | None,
    only: Span | None,
    joined: list[Path],
    previous: Model | None,
    rows_were: RowsAre,
    study: Study,
    suspect: Suspect | None,
) -> tuple[Preparation, Reading, "Ledger | None"]:
    from segmentry.prepare.learn import learn_preparation
    from segmentry.prepare.ledger import piled
    from segmentry.prepare.reduced import open_reduced
    from segmentry.prepare.source import lines_in, with_keys

    if reduced:
        reading, ledger = open_reduced(db, reduced, only)
        return ledger.preparation, reading, ledger
    reading = source.reading
    if not reading.rows:
        raise SegmentryError("Too few rows: the table has none.")
    past = past_of(previous, rows_were, study)
    preparation, notes, warnings, _ = learn_preparation(db, source, joined_files(joined), study, past, suspect)
    reading = reading.replace(notes=[*reading.notes, *notes], warnings=[*reading.warnings, *warnings])
    if not preparation.transactions:
        return preparation, reading, None
    lines = lines_in(db, preparation, with_keys(source, preparation))
    return preparation, reading, piled(db, preparation, lines, reading.rows)
