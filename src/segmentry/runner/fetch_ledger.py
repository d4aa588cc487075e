"""Whether a database's rows travel as they are, or as a ledger's sums."""

from contextlib import closing
from itertools import chain, islice
from pathlib import Path

import pyarrow as pa

from segmentry.common.digests import file_hash, key_of
from segmentry.common.names import match_column
from segmentry.config.preparing import DatabaseSource
from segmentry.config.study import Study
from segmentry.ingest.header import unique_names
from segmentry.ingest.reading import Kind
from segmentry.ingest.remote.database import FIRST_BATCH, Database
from segmentry.ingest.remote.query import query_of
from segmentry.ingest.remote.snapshot import keep, place_for, scratch_in, write_rows, write_snapshot
from segmentry.prepare import ledger_columns
from segmentry.prepare.listing import REDUCED
from segmentry.prepare.records import table_name
from segmentry.runner.keys import code_hash, library_versions
from segmentry.steps.calling import settings_of
from segmentry.steps.chain import CHAIN
from segmentry.versions.history import History

DIALECTS = ("postgres", "sqlite", "duckdb")  # in which the sums are known to equal a file's


def store_rows(
    study: Study, joined: list[DatabaseSource], history: Path, db: Database, query: str, folder: Path, name: str
) -> Path:
    """`joined` are those of the study's joined tables that lie in this database."""
    with closing(db.tables(query)) as tables:
        head = list(islice(tables, 2))  # the first has no rows
        if db.dialect not in DIALECTS or not (customer := _likely_customer(head[-1], study)):
            return write_snapshot(chain(head, tables), folder, name)

    # Named by the lines, whether they or their sums travel, or a new setting would pass for a new period.
    lines, hashes = db.fingerprint(query)
    file = place_for(folder, [head[0].column_names, lines, hashes], name + REDUCED)
    stamp, whole = file.with_name(_made_by(study)), file.with_name(f"{name}.parquet")
    if stamp.exists():
        return file if file.exists() else whole

    from segmentry.model.model import load_model
    from segmentry.prepare.in_database import Reduction
    from segmentry.steps.prepare import past_of

    versions = History(history).current
    past = past_of(load_model(history / versions[-1].reference.path) if versions else None, None, study)
    with scratch_in(folder) as scratch:
        summed = False
        if len(joined) == len(study.prepare.join):
            pairs = zip(study.prepare.join, joined, strict=True)
            others = {table_name(join.file): query_of(source, db) for join, source in pairs}
            reduction = Reduction(db, query, lines, head[-1], others, study, past, scratch)
            summed = reduction.write(customer, scratch / file.name)
        if not summed:
            write_rows(db.tables(query), scratch / (file := whole).name)
        keep(scratch / file.name, file)
    stamp.touch()
    return file


def _likely_customer(head: pa.Table, study: Study) -> str | None:
    """None where the first rows or the settings show that this is no large ledger.

    A sample has the last word.
    """
    given, names = study.prepare.transactions, head.column_names
    renamed = unique_names(names) != names or any(map(pa.types.is_struct, head.schema.types))  # by the reader
    if given is False or len(head) < FIRST_BATCH or renamed:
        return None
    if given and given.customer:
        return match_column(given.customer, names)
    kinds = {field.name: _kind(field.type) for field in head.schema if not pa.types.is_nested(field.type)}
    if not (customer := next(iter(ledger_columns.customer_columns(kinds)), None)):
        return None
    keys = head[customer].drop_null()
    repeats = not len(keys) or len(keys.unique()) < len(keys)
    return customer if given or repeats or ledger_columns.order_columns(kinds) else None


def _kind(arrow: pa.DataType) -> Kind:
    """Roughly, since only names are judged."""
    return "date" if pa.types.is_temporal(arrow) else "text"


def _made_by(study: Study) -> str:
    """A key of all that the sums depend on, apart from the lines."""
    return key_of(
        settings_of(CHAIN["prepare"], study),
        [file_hash(join.path) for join in study.prepare.join],
        code_hash(__name__),
        library_versions(),
    )
