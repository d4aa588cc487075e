"""Rows that pass between steps a batch at a time."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pyarrow as pa


class Spool:
    """Arrow tables that are written once and read as often as needed: in a file or, given none, in memory."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path
        self._held: list[pa.Table] = []

    @contextmanager
    def writer(self, compressed: bool = False) -> Iterator[Callable[[pa.Table], None]]:
        """Starts afresh. At least one table must be added, even if it has no rows."""
        self._held = []
        if self.path is None:
            yield self._held.append
            return
        options = pa.ipc.IpcWriteOptions(compression="lz4" if compressed else None, use_threads=False)
        with ExitStack() as stack:
            streams: list[pa.RecordBatchStreamWriter] = []

            def add(table: pa.Table) -> None:
                if not streams:
                    streams.append(
                        stack.enter_context(pa.ipc.new_stream(self.path, table.schema, options=options))
                    )
                streams[0].write_table(table.combine_chunks())

            yield add

    def write(self, tables: Iterable[pa.Table], compressed: bool = False) -> None:
        with self.writer(compressed) as add:
            for table in tables:
                add(table)

    def tables(self, columns: list[str] | None = None) -> Iterator[pa.Table]:
        """Only `columns` are read from disk. With no rows, there is one empty table."""
        for table in self._read(self.path, columns) if self.path else self._held:
            yield table if columns is None else table.select(columns)

    @staticmethod
    def _read(path: Path, columns: list[str] | None) -> Iterator[pa.Table]:
        with pa.OSFile(str(path)) as file:
            names = pa.ipc.open_stream(file).schema.names
            file.seek(0)
            places = sorted(map(names.index, columns)) if columns else None
            stream = pa.ipc.open_stream(
                file, options=pa.ipc.IpcReadOptions(use_threads=False, included_fields=places)
            )
            tables = (pa.Table.from_batches([batch]) for batch in stream)
            yield next(tables, stream.schema.empty_table())
            yield from tables
