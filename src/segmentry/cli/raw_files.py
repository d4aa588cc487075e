"""Files to score, for a model that has a preparation."""

from collections.abc import Collection, Iterator, Sequence
from datetime import date
from functools import partial
from pathlib import Path

import pyarrow as pa

from segmentry.common.spool import Spool
from segmentry.config.table import ReadSettings
from segmentry.ingest.table import read_file
from segmentry.model.model import Model
from segmentry.model.raw import joined_for, needed_preparation, reading_hints
from segmentry.prepare.records import table_name
from segmentry.prepare.rows import SourceRows
from segmentry.prepare.scoring import Options, prepare_for_scoring


def prepare_files(
    model: Model,
    exports: list[list[Path]],
    read: ReadSettings,
    joins: Sequence[str],
    as_of: date | None,
    accept: Collection[str],
    scratch: Path,
    threads: int,
) -> tuple[Iterator[pa.Table], date | None]:
    """The prepared rows, and the day that they count back from. `joins` are as the command line gives them."""
    types, notations = reading_hints(model, accept)
    code_page = model.recipe.parser.code_page
    files = [(number, file) for number, export in enumerate(exports) for file in export]
    spools = [Spool(scratch / f"raw{place}.arrow") for place in range(len(files))]
    readings = [
        read_file(file, read, types, partial(spool.write, compressed=True), threads, notations, code_page)[1]
        for (_, file), spool in zip(files, spools, strict=True)
    ]
    rows = SourceRows(spools, readings, [number for number, _ in files])
    if not (preparation := needed_preparation(model, rows.reading.kinds)):
        return (table for spool in spools for table in spool.tables()), as_of
    pairs = (join.split("=", 1) if "=" in join else (table_name(join), join) for join in joins)
    joined = joined_for(model, preparation, {name: Path(file) for name, file in pairs}, "--join {}=FILE")
    out, options = Spool(scratch / "prepared.arrow"), Options(as_of, accept, "--as-of {}", "--accept {}")
    day = prepare_for_scoring(preparation, rows, joined, options, out, threads)
    return out.tables(), day or as_of
