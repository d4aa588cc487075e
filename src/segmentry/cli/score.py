"""Assigning the rows of a file with a published model, in bounded memory."""

from collections.abc import Collection, Iterator, Sequence
from datetime import date
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import pyarrow as pa

from segmentry.common.errors import SegmentryError
from segmentry.common.names import match_column
from segmentry.common.progress import with_progress
from segmentry.common.spool import Spool
from segmentry.common.threads import available_threads, stream_threads
from segmentry.config.table import ReadSettings
from segmentry.export.assignments import writer_for
from segmentry.handoff.out_file import check_target
from segmentry.ingest.drops import find_drops
from segmentry.ingest.exports import parts_of
from segmentry.ingest.table import read_file
from segmentry.model.guards import Guards
from segmentry.model.model import ASSIGNMENT_COLUMNS, Model
from segmentry.prepare.records import ROW, table_name
from segmentry.profile.placed import assignment_tables, placed_table


def score_file(
    model: Model,
    path: Path,
    out: Path,
    read: ReadSettings,
    as_of: date | None = None,
    accept: Collection[str] = (),
    force: bool = False,
    joins: Sequence[str] = (),
) -> int:
    """Returns the number of rows."""
    exports, write = _exports(path, model), writer_for(out)
    files = [file for export in exports for file in export]
    check_target(out, files, force, "scoring result", _is_scoring_result)
    if joins and not model.preparation:
        raise SegmentryError("--join: the model joins no table.")
    model, threads = model.for_scoring(as_of, accept), available_threads()
    # The model's types hold however few rows the file has, and its other columns cannot be ambiguous.
    types, notations = model.recipe.parser.reading_hints()
    types = {name: types.get(name, "text") for name in model.columns}

    def score(table: pa.Table) -> tuple[pd.DataFrame, pa.Table]:
        frame = table.to_pandas(use_threads=False)
        identifier = model.identifier and match_column(model.identifier, frame.columns)
        values = model.recipe.parser.parse(frame)
        rows = {"row": frame[ROW].to_numpy() + 1} if ROW in frame else {}
        return values, placed_table(
            model.place_in_batches(values), frame[identifier] if identifier else None, **rows
        )

    def score_all(placed: Spool, earlier: Guards, tables: Iterator[pa.Table]) -> Guards:
        guards = earlier.copy()  # since the reader may hand over the same file twice
        with placed.writer() as add:
            for values, table in stream_threads(score, tables, threads):
                guards.add(values)
                add(table)
        return guards

    out.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=out.parent, prefix=".scoring") as scratch:
        parts = [Spool(Path(scratch, f"{place}.arrow")) for place in range(len(files))]
        guards = Guards(model.recipe, model.reference)
        if model.preparation:
            from segmentry.cli.raw_files import prepare_files

            tables, as_of = prepare_files(model, exports, read, joins, as_of, accept, Path(scratch), threads)
            model, parts = model.dated(as_of), parts[:1]
            guards = score_all(parts[0], guards, tables)
        else:
            for file, placed in zip(files, parts, strict=True):
                consume, code_page = partial(score_all, placed, guards), model.recipe.parser.code_page
                guards, _ = read_file(file, read, types, consume, threads, notations, code_page)
        guards.check(as_of is not None, accept, "--as-of {}", "--accept '{}'")
        write(with_progress(assignment_tables(model, parts), "writing", guards.rows), Path(scratch, out.name))
        Path(scratch, out.name).replace(out)
    return guards.rows


def _exports(path: Path, model: Model) -> list[list[Path]]:
    """The files of each. Only a ledger can be in several."""
    if model.transactions and path.is_dir() and (drops := find_drops(path).drops):
        joined = [join.table for join in model.preparation.joins] if model.preparation else []
        return [drop.parts for drop in drops if table_name(drop.path.name) not in joined]
    return [parts_of(path)]


def _is_scoring_result(headings: list[str]) -> bool:
    return headings in (
        list(ASSIGNMENT_COLUMNS),
        [ASSIGNMENT_COLUMNS[0], *headings[1:2], *ASSIGNMENT_COLUMNS[1:]],
    )
