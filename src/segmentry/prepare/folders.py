"""Whether the files of a folder are one ledger, or each a drop."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import pyarrow as pa

from segmentry.common.errors import SegmentryError
from segmentry.common.spool import Spool
from segmentry.config.study import Study
from segmentry.ingest.reading import Reading
from segmentry.ingest.table import read_file, wanted_types
from segmentry.prepare import ledger_columns as columns
from segmentry.prepare.recognise import MORE_THAN_SLIPS, suspect_lines
from segmentry.prepare.rows import SourceRows

MOST_FILES, MOST_ROWS = 60, 500_000  # the newest; two months of daily files show customers coming back
MUCH_THE_SAME = 0.6  # of a file's customers are in the next one too


def is_one_ledger(files: Sequence[Path], study: Study) -> bool:
    """`files` has one of each export, oldest first.

    One that cannot be read is left for its own step to report.
    """
    spools: list[Spool] = []
    readings: list[Reading] = []
    for file in files[: -MOST_FILES - 1 : -1]:
        with suppress(SegmentryError):
            if not readings and not _could_be_lines(_head(file, study, 1)[1]):
                return False
            spool, reading = _head(file, study, MOST_ROWS // 2)
            if reading.rows and (not readings or reading.kinds.keys() == readings[0].kinds.keys()):
                spools.append(spool)
                readings.append(reading)
        if sum(reading.rows for reading in readings) >= MOST_ROWS:
            break
    if not readings:
        return False
    rows = SourceRows(spools, readings, range(len(spools)))
    try:
        suspect = suspect_lines(rows.table)
    except SegmentryError:  # the files do not make one table
        return False
    if not suspect or suspect.snapshots:
        return False
    if not suspect.customer:
        return True
    keyed = rows.keyed(suspect.customer)
    keys = [
        pa.concat_tables(keyed.export(n)([suspect.customer])).to_pandas().iloc[:, 0].dropna()
        for n in rows.exports
    ]
    if sum(cells.duplicated().sum() for cells in keys) >= MORE_THAN_SLIPS * sum(map(len, keys)):
        return True
    shared = [older.isin(newer).mean() for newer, older in pairwise(keys)]
    return not suspect.doubt and sum(shared) < MUCH_THE_SAME * len(shared)


def _could_be_lines(reading: Reading) -> bool:
    return not reading.rows or bool(columns.sale_dates(reading.kinds))


def _head(file: Path, study: Study, rows: int) -> tuple[Spool, Reading]:
    spool = Spool()

    def leading(tables: Iterator[pa.Table]) -> None:
        count = 0
        with spool.writer() as add:
            for table in tables:
                add(table)
                if (count := count + len(table)) >= rows:
                    break

    return spool, read_file(file, study.read, wanted_types(study.columns), leading, among_others=True)[1]
