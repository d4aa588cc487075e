"""A version's prepared table, and its copies of the joined ones."""

from collections.abc import Mapping
from pathlib import Path

import pyarrow.parquet as pq

from segmentry.common.spool import Spool
from segmentry.prepare.records import Prepared, joined_copy


def write_prepared(folder: Path, prepared: Prepared, customers: Spool, joined: Mapping[str, Path]) -> None:
    if not (prepared.preparation and prepared.reading):
        return
    columns = list(prepared.reading.kinds)
    with pq.ParquetWriter(folder / "customers.parquet", next(customers.tables(columns)).schema) as file:
        for table in customers.tables(columns):
            file.write_table(table)
    for join in prepared.preparation.joins:
        from segmentry.prepare.joins import read_joined

        pq.write_table(read_joined(join, joined[join.table]), folder / joined_copy(join.table))
