"""From a source's settings to its local file or folder."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from segmentry.common.errors import SegmentryError
from segmentry.config.preparing import DatabaseSource
from segmentry.ingest.remote.address import is_url, parse

if TYPE_CHECKING:
    from segmentry.ingest.remote.database import Database

Store = Callable[["Database", str, Path, str], Path]  # gets a query, the folder and the name


def is_remote(data: str | DatabaseSource | None) -> bool:
    return isinstance(data, DatabaseSource) or is_url(data or "")


def fetch(data: str | DatabaseSource, folder: Path, name: str, store: Store | None = None) -> Path:
    """`folder` keeps what need not travel again. A database's rows become a file called `name`."""
    if isinstance(data, str):
        from segmentry.ingest.remote.bucket import mirror

        if (address := parse(data)).kind != "s3":
            raise SegmentryError(
                "Of URLs, only s3:// names files. For a database, also name a table or a query."
            )
        return mirror(address, folder)

    from segmentry.ingest.remote.connection import connect
    from segmentry.ingest.remote.query import query_of
    from segmentry.ingest.remote.snapshot import write_snapshot

    with connect(parse(data.url)) as database:
        query = query_of(data, database)
        return (
            store(database, query, folder, name)
            if store
            else write_snapshot(database.tables(query), folder, name)
        )
