"""The assignments as a file."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from segmentry.export.spreadsheet_text import write_csv


def write_assignments(tables: Iterator[pa.Table], path: Path) -> None:
    """As Parquet, with the exact values, or as CSV, by the path's suffix."""
    if path.suffix != ".parquet":
        with path.open("wb") as file:
            write_csv(tables, file)
        return
    first = next(tables)
    with pq.ParquetWriter(path, first.schema, use_dictionary=["segment", "name", "runner_up", "flags"]) as file:
        for table in chain([first], tables):
            file.write_table(table)
