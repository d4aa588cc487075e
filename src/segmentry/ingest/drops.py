"""The drops of a study, and their order."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from segmentry.common.errors import SegmentryError
from segmentry.ingest.formats import is_stray, is_table_file, parquet_parts, table_stem

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_YEAR = r"(?<!\d)(?P<year>(?:19|20)\d\d)"
_NAMED = rf"(?<![a-z])(?P<name>{'|'.join(f'{month}|{month[:3]}' for month in _MONTHS)}|sept)(?![a-z])"
_DATES = [
    rf"{_YEAR}[-_. ]?(?P<month>\d\d)[-_. ]?(?P<day>\d\d)",
    rf"{_YEAR}[-_. ](?P<month>\d\d?)[-_. ](?P<day>\d\d?)(?!\d)",
    r"(?<!\d)(?P<first>\d\d?)[-_. ](?P<second>\d\d?)[-_. ](?P<year>(?:19|20)\d\d)(?!\d)",
    rf"{_YEAR}[-_. ]*{_NAMED}(?:[-_. ]*(?P<day>\d\d?)(?!\d))?",
    rf"{_NAMED}[-_. ]*(?P<day>\d\d?)[-_., ]+{_YEAR}",
    rf"(?:(?<!\d)(?P<day>\d\d?)[-_. ]*)?{_NAMED}[-_. ]*(?P<year>(?:19|20)?\d\d)(?!\d)",
    rf"{_YEAR}[-_. ]?q(?P<quarter>[1-4])",
    rf"q(?P<quarter>[1-4])[-_. ]?{_YEAR}",
    rf"{_YEAR}[-_. ]?(?P<month>\d\d?)(?!\d)",
    rf"(?<!\d)(?P<month>\d\d?)[-_. ]{_YEAR}(?!\d)",
    _NAMED,
]
_PART_NAME = re.compile(r"part[-_.]?\d|data_\d+(_\d+)*\.|0\d{3,}")

Day = tuple[int, int, int]


class Drop(NamedTuple):
    name: str
    path: Path  # a file, or a folder of parts
    parts: list[Path]


def slug(text: str) -> str:
    return re.sub(r"[^\w.-]+", "_", text).strip("._-")[:60] or "data"


def find_drops(data: Path) -> list[Drop]:
    if data.is_file():
        return [Drop(slug(table_stem(data)), data, [data])]
    if not data.is_dir():
        return []
    if _is_one_export(data):
        return [Drop(slug(data.name), data, parquet_parts(data))]
    drops: dict[str, Drop] = {}
    for path in sorted(data.iterdir()):
        parts = (
            parquet_parts(path) if path.is_dir() and not is_stray(path.name) else [path] * is_table_file(path)
        )
        # A published version holds a Parquet file too, should the results be kept among the data.
        if (
            parts
            and not any((part.parent / "model.json").exists() for part in parts[:50])
            and not (path / "_steps").exists()
        ):
            drop = Drop(slug(table_stem(path)), path, parts)
            if (twin := drops.setdefault(drop.name.casefold(), drop)) is not drop:
                raise SegmentryError(
                    f"'{twin.path.name}' and '{path.name}' would be the same drop. Rename or remove one."
                )
    # Beside tables of another kind, a text file is somebody's notes.
    tables = [drop for drop in drops.values() if drop.path.suffix.lower() != ".txt"]
    return tables or list(drops.values())


def _is_one_export(folder: Path) -> bool:
    """Whether a folder is itself the parts of one table, as Spark and warehouses write them."""
    names = [path.name for path in folder.iterdir() if is_table_file(path)]
    parted = bool(names) and all(
        _PART_NAME.match(name) and not date_in(name) for name in names if "-c000" not in name
    )
    return (parted or (folder / "_SUCCESS").exists()) and bool(parquet_parts(folder))


def date_in(name: str, month_first: bool = False) -> Day | None:
    for pattern in _DATES:
        for found in re.finditer(pattern, name.lower()):
            parts = {key: value for key, value in found.groupdict().items() if value}
            named = [month[:3] for month in _MONTHS].index(parts.pop("name")[:3]) + 1 if "name" in parts else 0
            numbers = {key: int(value) for key, value in parts.items()}
            if "first" in numbers:
                pair = numbers["first"], numbers["second"]
                numbers["month"], numbers["day"] = pair if month_first else pair[::-1]
            year, day = numbers.get("year", 0), numbers.get("day", 1)
            month = named or numbers.get("month", 3 * numbers.get("quarter", 0))
            if 1 <= month <= 12 and 1 <= day <= 31:
                return year + 2000 * (0 < year < 100), month, day
    return None


def in_order(names: Iterable[str]) -> list[str]:
    """By the date in the name, or else naturally, with 9 before 10. Undated names come first."""
    names = list(names)
    pairs = [(int(m["first"]), int(m["second"])) for name in names if (m := re.search(_DATES[2], name))]
    # Where no day is past 12, the part that varies is the month: monthly drops keep to one day.
    month_first = any(second > 12 for _, second in pairs) or len({second for _, second in pairs}) == 1
    month_first &= all(first <= 12 for first, _ in pairs)

    def key(name: str) -> tuple[Day, list[tuple[int, str]]]:
        natural = [
            (int(part), "") if part.isdecimal() else (-1, part) for part in re.split(r"(\d+)", name.casefold())
        ]
        return date_in(name, month_first) or (0, 0, 0), natural

    return sorted(names, key=key)
