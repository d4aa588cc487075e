"""Assigning the rows of a file with a published model, in bounded memory."""

from collections.abc import Iterator
from datetime import date
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa

from segmentry.common.errors import SegmentryError
from segmentry.common.names import match_column
from segmentry.common.threads import available_threads, stream_threads
from segmentry.config.study import ColumnType, ReadSettings
from segmentry.export.assignments import write_assignments
from segmentry.ingest.formats import parquet_parts
from segmentry.ingest.table import read_file
from segmentry.model.model import Model
from segmentry.profile.placed import assignment_tables, placed_batch, write_placed


def score_file(model: Model, path: Path, out: Path, read: ReadSettings, as_of: date | None = None) -> int:
    """Returns the number of rows."""
    files = (path.is_dir() and parquet_parts(path)) or [path]
    if out.exists() and any(file.exists() and out.samefile(file) for file in files):
        raise SegmentryError(f"--out would overwrite {out}, the file to score. Choose another name.")
    if (out.parent / "manifest.json").exists():
        raise SegmentryError(
            "--out lies inside a published version, which never changes. Choose another folder."
        )
    model, threads = model.dated(as_of), available_threads()
    parser = model.recipe.parser
    # The model's types hold however few rows the file has, and its other columns cannot be ambiguous.
    used, notations = parser.reading_hints()
    types: dict[str, ColumnType] = {name: used.get(name, "text") for name in model.columns}

    def score(table: pa.Table) -> pa.RecordBatch:
        frame = table.to_pandas(use_threads=False)
        identifier = model.identifier and match_column(model.identifier, frame.columns)
        return placed_batch(
            model.place_in_batches(parser.parse(frame)), frame[identifier] if identifier else None
        )

    def spool(folder: str, tables: Iterator[pa.Table]) -> None:
        Path(folder).mkdir(exist_ok=True)
        write_placed(Path(folder), stream_threads(score, tables, threads))

    out.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=out.parent, prefix=".scoring") as scratch:
        folders = [f"{scratch}/{place}" for place in range(len(files))]
        readings = [
            read_file(file, read, types, partial(spool, f), threads, notations)[1]
            for file, f in zip(files, folders, strict=True)
        ]
        write_assignments(assignment_tables(model, folders), Path(scratch, f"scored{out.suffix}"))
        Path(scratch, f"scored{out.suffix}").replace(out)
    return sum(reading.rows for reading in readings)
