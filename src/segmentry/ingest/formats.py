"""Which files are tables. The planner imports this, so it needs only the standard library."""

import gzip
from pathlib import Path
from typing import IO, Literal, cast

from segmentry.common.errors import SegmentryError

Format = Literal["delimited", "workbook", "parquet", "json_lines", "feather", "statistical", "zip"]

_FORMATS: dict[str, Format] = {
    **dict.fromkeys([".csv", ".tsv", ".tab", ".txt", ".psv"], "delimited"),
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], "workbook"),
    **dict.fromkeys([".parquet", ".pq"], "parquet"),
    **dict.fromkeys([".jsonl", ".ndjson"], "json_lines"),
    **dict.fromkeys([".feather", ".arrow"], "feather"),
    **dict.fromkeys([".sav", ".zsav", ".dta", ".sas7bdat", ".xpt"], "statistical"),
    ".zip": "zip",
}
KNOWN_FORMATS = "CSV, TSV, xlsx, xls, ods, Parquet, Feather, JSON Lines, SPSS, Stata, SAS, gzip and zip"
MAX_MB, MAX_WORKBOOK_MB = 100_000, 200  # a workbook is read whole


def is_gzip(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def open_bytes(path: Path) -> IO[bytes]:
    return cast(IO[bytes], gzip.open(path) if is_gzip(path) else path.open("rb"))


def table_format(path: Path) -> Format | None:
    if is_gzip(path):
        return _FORMATS.get(path.with_suffix("").suffix.lower(), "delimited")
    return _FORMATS.get(path.suffix.lower())


def check_size(path: Path) -> None:
    check_bytes(path, path.stat().st_size)


def check_bytes(path: Path, count: int) -> None:
    size, limit = count / 1e6, MAX_WORKBOOK_MB if table_format(path) == "workbook" else MAX_MB
    if size > limit:
        raise SegmentryError(
            f"{path.name} has {size:,.0f} MB; the limit for such a file is {limit:,} MB. "
            "Export it as a folder of Parquet parts."
        )


def is_stray(name: str) -> bool:
    """Hidden files, editors' locks, Spark's markers and notes to the reader."""
    return name.startswith((".", "~", "_")) or name.lower().startswith(("readme.", "license.", "notes."))


def is_table_file(path: Path) -> bool:
    return table_format(path) is not None and not is_stray(path.name) and path.is_file()


def table_stem(path: Path) -> str:
    plain = path.with_suffix("") if path.suffix.lower() in (".gz", ".zip") else path
    return plain.stem if plain.suffix.lower() in _FORMATS else plain.name
