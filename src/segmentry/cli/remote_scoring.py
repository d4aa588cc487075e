"""Scoring from and to databases and buckets, by way of temporary files."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow.parquet as pq

from segmentry.common.errors import SegmentryError
from segmentry.config.study import Study
from segmentry.handoff.batches import batches_of
from segmentry.ingest.remote.address import is_url, parse
from segmentry.ingest.remote.database import TableName
from segmentry.ingest.remote.fetching import fetch, is_remote


@contextmanager
def local_input(study: Study) -> Iterator[Path]:
    if study.data and is_remote(study.data):
        with TemporaryDirectory() as scratch:
            yield fetch(study.data, Path(scratch), "query")
    else:
        yield study.path


@contextmanager
def local_output(out: Path | None, url: str | None, table: str | None) -> Iterator[Path]:
    """The file to write. It goes to the database only once it is whole, so the transaction is short."""
    if out and not url and not table and not is_url(str(out).replace(":/", "://")):
        yield out
        return
    if out or not url or not table:
        raise SegmentryError("Say where the assignments go: either --out FILE, or --to URL --table NAME.")
    from segmentry.export.database import write_table

    address, name = parse(url), TableName.parse(table)  # before the work of scoring
    with TemporaryDirectory() as scratch:
        yield (file := Path(scratch, "assignments.parquet"))
        write_table(pq.read_schema(file), batches_of(file), address, name)
