"""The rows' segments, a batch at a time: per part, and in a published version."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from segmentry.common.arrays import Array
from segmentry.common.names import match_column
from segmentry.common.spool import Spool
from segmentry.model.model import Model, Placed


def placed_table(placed: Placed, identifiers: pd.Series | None, **more: Array) -> pa.Table:
    columns = {**placed._asdict(), **more}
    if identifiers is not None:
        columns["identifier"] = as_written(identifiers)
    return pa.table(columns)


def as_written(identifiers: pd.Series) -> pa.Array:
    """As text, and without the ".0" that a blank among whole numbers would add."""
    cells = pa.table({"": identifiers})[0].combine_chunks()
    whole = pa.types.is_floating(cells.type) and (identifiers.dropna() % 1 == 0).all()
    return (cells.cast(pa.int64(), safe=False) if whole else cells).cast(pa.string())


def placed_in(table: pa.Table) -> Placed:
    return Placed(*(table[name].to_numpy() for name in Placed._fields))


def assignment_tables(model: Model, parts: list[Spool]) -> Iterator[pa.Table]:
    row = 1
    for table in (table for part in parts for table in part.tables()):
        identified = "identifier" in table.schema.names
        identifiers = (str(model.identifier), table["identifier"].combine_chunks()) if identified else None
        assignments = model.table(placed_in(table), identifiers, row)
        # A filtered table's rows keep the numbers that they have in its source.
        yield assignments.set_column(0, "row", table["row"]) if "row" in table.schema.names else assignments
        row += len(table)


def members(parts: list[Spool]) -> Iterator[pd.DataFrame]:
    return (
        table.to_pandas() for part in parts for table in part.tables(["identifier", "segment", "by_previous"])
    )


def published_sizes(version: Path) -> dict[int, int]:
    with pq.ParquetFile(version / "assignments.parquet") as file:
        return count_segments(batch["segment"].to_numpy() for batch in file.iter_batches(columns=["segment"]))


def count_segments(batches: Iterable[Array]) -> dict[int, int]:
    sizes = Counter[int]()
    for batch in batches:
        sizes.update({number: rows for number, rows in enumerate(np.bincount(batch).tolist()) if rows})
    return dict(sorted(sizes.items()))


def published_members(version: Path, others: Collection[str] = ()) -> Iterator[pd.DataFrame] | None:
    """None if the version has no identifier, which would stand second, or had one of `others` for it."""
    path = version / "assignments.parquet"
    identifier = pq.read_schema(path).names[1]

    def batches() -> Iterator[pd.DataFrame]:
        with pq.ParquetFile(path) as file:
            for batch in file.iter_batches(columns=[identifier, "segment"]):
                yield batch.rename_columns(["identifier", "segment"]).to_pandas()

    return None if identifier == "segment" or match_column(identifier, others) else batches()
