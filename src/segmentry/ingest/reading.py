"""What the reader found in a table."""

from typing import Literal

from segmentry.records import Record

Kind = Literal["number", "date", "text"]


class Reading(Record):
    rows: int
    kinds: dict[str, Kind]  # in the file's column order
    junk: dict[str, int] = {}  # cells per column that were neither empty nor readable, now blanks
    notes: list[str] = []  # sentences for the report; they never quote a cell
