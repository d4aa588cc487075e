"""What the planner needs to know of ledgers. It imports nothing that reads data."""

import re
from datetime import date

from segmentry.common.records import Record

REDUCED = ".reduced.arrow"  # the ending of a file of reduced lines; see reduced.py


_NAMES = {"week": r"\d{4}-W\d\d", "month": r"\d{4}-\d\d", "quarter": r"\d{4}-Q\d"}


def is_period(name: str, every: str) -> bool:
    return bool(re.fullmatch(_NAMES[every], name))


class Folder(Record):
    is_ledger: bool  # or else its files are drops


class Period(Record):
    name: str
    first: date  # of the lines that its version uses, the back-test's among them
    last: date
    sha256: str  # of those lines
    lines: int


class Periods(Record):
    periods: list[Period]
    strays: int  # lines with no date, or with one far from all others
