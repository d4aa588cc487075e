"""Opening a database by its address."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from segmentry.common.errors import SegmentryError
from segmentry.ingest.remote.address import Address, explained
from segmentry.ingest.remote.database import Database


@contextmanager
def connect(address: Address, writing: bool = False) -> Iterator[Database]:
    if address.kind == "s3":
        raise SegmentryError("An s3:// URL names files, and no database.")
    if address.kind in ("sqlite", "duckdb") and not writing and not Path(address.path).is_file():
        raise SegmentryError(f"There is no database file {Path(address.path).name}.")
    # SQLAlchemy's dialect for DuckDB lags behind DuckDB, and would hand over rows one by one.
    if address.kind == "duckdb":
        from segmentry.ingest.remote.duckdb_file import opened
    else:
        from segmentry.ingest.remote.alchemy import opened
    with explained(address, "Nothing was written" if writing else "The query failed"), ExitStack() as stack:
        with explained(address, "The database could not be reached"):
            database = stack.enter_context(opened(address, writing))
        yield database
