"""A query's result as a Parquet file, in a folder that is named for its rows."""

import hashlib
import json
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from segmentry.common.digests import ROWS_SUFFIX
from segmentry.common.disk import flush
from segmentry.common.errors import SegmentryError
from segmentry.common.spool import Spool
from segmentry.ingest.header import unique_names
from segmentry.ingest.remote.column_types import as_type, common_type
from segmentry.ingest.source import batch_rows, check_width

# A database adds floats in any order, so their last digits change while its rows do not.
_FLOAT_TEXT = "CASE WHEN abs({0}) < 1e12 THEN printf('%.12g', {0} + 0) ELSE printf('%.0f', {0}) END"


def write_snapshot(tables: Iterable[pa.Table], folder: Path, name: str) -> Path:
    """The folder's earlier snapshot stays if it has the same rows."""
    with scratch_in(folder) as scratch:
        if not write_rows(tables, file := scratch / "rows.parquet"):
            raise SegmentryError("The table or query has no rows.")
        target = place_for(folder, _content(file), f"{name}.parquet")
        if not target.exists():
            keep(file, target)
    return target


@contextmanager
def scratch_in(folder: Path) -> Iterator[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder, prefix=".", suffix=".tmp") as scratch:
        yield Path(scratch)


def place_for(folder: Path, content: object, name: str) -> Path:
    """`content` stands for the rows, in whatever order they came."""
    return folder / f"{hashlib.sha256(json.dumps(content).encode()).hexdigest()}{ROWS_SUFFIX}" / name


def keep(file: Path, target: Path) -> None:
    """In place of any earlier snapshot."""
    for earlier in target.parents[1].glob(f"*{ROWS_SUFFIX}"):
        shutil.rmtree(earlier)
    target.parent.mkdir()
    flush(file)  # since its name vouches for it from now on
    file.replace(target)


def write_rows(tables: Iterable[pa.Table], file: Path) -> int:
    """Returns their number.

    They go by way of a file per batch, since only the last one settles the columns' types.
    """
    batches: list[Spool] = []
    schemas, rows = set(), 0
    for table in tables:
        check_width(table.num_columns)
        batches.append(Spool(file.with_name(f"{len(batches)}.arrow")))
        with batches[-1].writer(compressed=True) as add:
            add(table)
        schemas.add(table.schema)
        rows += len(table)
    kinds = [common_type(found) for found in zip(*(schema.types for schema in schemas), strict=True)]
    schema = pa.schema(zip(unique_names(schemas.pop().names), kinds, strict=True))
    with pq.ParquetWriter(file, schema) as writer:
        for batch in batches:
            for table in filter(len, batch.tables()):
                writer.write_table(pa.table(list(map(as_type, table.columns, kinds)), schema=schema))
            Path(batch.path or "").unlink()
    return rows


def _content(file: Path) -> object:
    """A sum of the rows' hashes, which no order of the rows changes. Nor does a new writer of Parquet."""
    schema = pq.read_schema(file)
    cells = [
        (_FLOAT_TEXT if pa.types.is_floating(kind) else "CAST({} AS VARCHAR)").format(f"#{place}")
        for place, kind in enumerate(schema.types, 1)
    ]
    texts = ", ".join(f"{cell} AS c{place}" for place, cell in enumerate(cells))
    row = ", ".join(f"strlen(c{place}), ':', c{place}, ','" for place in range(len(cells)))
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as connection:
        connection.execute("SET enable_progress_bar = false")
        # Not by its path, which DuckDB would take for a pattern.
        with pq.ParquetFile(file, pre_buffer=False) as stored:
            rows = pa.RecordBatchReader.from_batches(schema, stored.iter_batches(batch_rows(len(schema))))
            connection.register("snapshot", rows)
            sums = connection.execute(
                f"SELECT count(*), sum(CAST(hash >> 64 AS UBIGINT)), sum(CAST(hash & {2**64 - 1} AS UBIGINT)) "
                f"FROM (SELECT md5_number(concat({row})) AS hash FROM (SELECT {texts} FROM snapshot))"
            ).fetchone()
    return [schema.names, sums]
