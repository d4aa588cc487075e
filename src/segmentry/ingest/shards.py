"""What the name of a file, and of the folders above it, says about the export that it is a piece of."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from segmentry.ingest.formats import table_format, table_stem
from segmentry.ingest.name_dates import RANDOM_TEXT, is_dated

_OF = r"(?<!\d)(?P<number>\d+)[-_ ]?of[-_ ]?(?!(?:19|20)\d\d)(?P<total>\d+)"
_PART = r"(?<![a-z])(?:part|shard|chunk)[-_. ]?(?:[mr]-)?"
_PADDED = r"(?<!\d)0\d{3,}"  # a shard's number only where the count starts with four zeros
_NUMBERINGS = [
    r"\d{4}_part_\d\d",  # Redshift
    rf"(?:{_PART})?{_OF}",
    rf"{_PART}(?!(?:19|20)\d\d)\d+",
    r"^data_\d_\d+_\d+$",  # Snowflake
]
# DuckDB, Hive and Arrow number Parquet files so. People give such names to monthly CSV files.
_PARQUET_NUMBERINGS = [r"^data_\d+(_\d+)*(?=\.|$)", r"^0\d{3,}", r"^x-\d+$", r"^.*-c000"]


class Shard(NamedTuple):
    export: str  # the name without the shard's number; empty if nothing is left
    certain: bool


def shard_sets(files: Iterable[Path]) -> dict[str, list[Path]]:
    """The files that are numbered pieces, by what is left of their names."""
    sets: dict[str, dict[Path, bool]] = defaultdict(dict)
    for file in files:
        if shard := _shard(file):
            sets[shard.export][file] = shard.certain
    return {export: list(found) for export, found in sets.items() if any(found.values())}


def _shard(file: Path) -> Shard | None:
    stem = RANDOM_TEXT.sub("x", table_stem(file))
    for numbering in [*_NUMBERINGS, *_PARQUET_NUMBERINGS * (table_format(file) == "parquet"), _PADDED]:
        if found := re.search(numbering, stem, re.IGNORECASE):
            before, after = stem[: found.start()], stem[found.end() :]
            if is_dated(after):
                before += after.lstrip("-_. ")
            elif not found[0].startswith("0000") and "-c000" not in stem and is_dated(stem[found.start() :]):
                continue  # the number belongs to a date
            return Shard(before.strip("-_. ("), numbering != _PADDED or found[0].startswith("0000"))
    return None


def missing_shards(files: Iterable[Path]) -> str | None:
    """A phrase, if names such as `1-of-3` promise more files than there are."""
    numbers: dict[tuple[Path, str, int], set[int]] = defaultdict(set)
    for file in files:
        if found := re.search(_OF, file.name, re.IGNORECASE):
            numbers[file.parent, file.name[: found.start()], int(found["total"])].add(int(found["number"]))
    short = ((len(there), total) for (_, _, total), there in numbers.items() if len(there) < total)
    return next((f"only {there} of {total} pieces have arrived" for there, total in short), None)


def partition_of(file: Path) -> dict[str, str]:
    """The columns that Hive folders such as `region=north/` stand for."""
    folders = takewhile(lambda folder: "=" in folder.name, file.parents)
    return {unquote(name): unquote(value) for name, _, value in (f.name.partition("=") for f in folders)}
