"""Matching of column names and category levels, whatever their case and spacing."""

from collections.abc import Collection
from unicodedata import normalize

from segmentry.common.errors import SegmentryError, nearest_hint


def name_key(name: object) -> str:
    return " ".join(normalize("NFKC", str(name)).replace("_", " ").split()).casefold()


def match_column(name: str, columns: Collection[str]) -> str | None:
    """The table's own spelling of a column, or None if it has no such column."""
    if name in columns:
        return name
    key = name_key(name)
    return next((column for column in columns if name_key(column) == key), None)


def require_column(name: str, columns: Collection[str], setting: str) -> str:
    found = match_column(name, columns)
    if found is None:
        raise SegmentryError(f"{setting}: there is no column '{name}'. {nearest_hint(name, columns)}")
    return found
