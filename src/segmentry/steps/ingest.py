"""Reads one of the user's files, or a frame, into typed batches."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import pyarrow as pa

from segmentry.common.digests import file_hash
from segmentry.common.errors import SegmentryError
from segmentry.common.spool import Spool
from segmentry.common.threads import ahead
from segmentry.config.study import Study
from segmentry.config.table import ColumnSettings, ColumnType
from segmentry.ingest.notation import Notation
from segmentry.ingest.reading import Reading
from segmentry.ingest.restate import in_code_page
from segmentry.ingest.source import batch_rows
from segmentry.ingest.table import read_file, type_frame, wanted_types
from segmentry.model.model import Model


def ingest(
    table: Path | pd.DataFrame,
    previous: Model | None,
    pinned: Model | None,
    rows: Spool,
    sha256: str | None,
    of_ledger: bool,
    study: Study,
    threads: int,
) -> Reading:
    model = pinned or previous
    types, notations = _as_the_model_read(model, study.columns)
    code_page = model.recipe.parser.code_page if model else None
    types |= wanted_types(study.columns)

    def store(tables: Iterator[pa.Table]) -> None:
        rows.write(ahead(tables), compressed=True)

    if isinstance(table, pd.DataFrame):
        typed, reading = type_frame(in_code_page(table, code_page), study.read, types, notations)
        whole, size = pa.Table.from_pandas(typed, preserve_index=False), batch_rows(typed.shape[1])
        store(whole.slice(start, size) for start in range(0, len(whole) or 1, size))
        return reading
    _, reading = read_file(table, study.read, types, store, threads, notations, code_page, of_ledger)
    if sha256 and file_hash(table) != sha256:
        raise SegmentryError(f"{table.name} changed during the run. Run again once it is complete.")
    return reading


def _as_the_model_read(
    model: Model | None, columns: ColumnSettings
) -> tuple[dict[str, ColumnType], dict[str, Notation]]:
    """The model's numbers and dates keep their types and notations, until the settings for types change."""
    if not model or model.shaping["columns"]["types"] != columns.types:
        return {}, {}
    # Another currency is for the screening to hold, which the user can overrule.
    parser = model.recipe.parser.in_any_unit(model.recipe.features)
    types, notations = parser.reading_hints()
    if model.preparation:
        raw = model.preparation.only_for(model.recipe.features)
        own = {name: found for name, found in raw.notations.items() if name in raw.kinds}
        types = types | {name: raw.kinds[name] for name in own if name not in raw.keys}
        notations = {
            n: found if found.unit == "%" else found.replace(unit="") for n, found in own.items()
        } | notations
    return {name: types[name] for name in types if name in notations}, notations
