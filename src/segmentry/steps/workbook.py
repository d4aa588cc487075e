"""Makes the workbook of a version's folder."""

from pathlib import Path

import pyarrow.parquet as pq

from segmentry.export.report_data import REPORT_DATA, ReportData
from segmentry.export.workbook import ASSIGNMENT_ROWS, write_workbook


def make_workbook(version: Path, book: Path) -> None:
    with pq.ParquetFile(version / "assignments.parquet") as file:
        assignments = file.read() if file.metadata.num_rows <= ASSIGNMENT_ROWS else None
    write_workbook(book, ReportData.load(version / REPORT_DATA), assignments)
