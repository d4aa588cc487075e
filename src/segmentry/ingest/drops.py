"""Which files and folders of a study are its drops."""

import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from segmentry.common.disk import STEPS
from segmentry.common.errors import SegmentryError
from segmentry.common.vocabulary import CALENDAR, DATE, YEAR, named, words
from segmentry.common.wording import listed
from segmentry.ingest.delta import DELTA_LOG
from segmentry.ingest.drop_order import naturally
from segmentry.ingest.exports import (
    DONE_MARKER,
    NOTES,
    RESULTS,
    Unused,
    export_in,
    has_other_log,
    holds_several_drops,
    is_text,
    why_unused,
    without_empty,
)
from segmentry.ingest.formats import table_format, table_stem
from segmentry.ingest.name_dates import is_dated
from segmentry.ingest.shards import missing_shards, shard_sets

MOST_NAMED = 20  # files passed over for one reason; more would bury the run's other messages
# Besides the words for dates, these name a partition that holds one delivery of the whole table.
DELIVERY_WORDS = {"batch", "drop", "ds", "dt", "export", "period", "run", "snapshot", "version", "wave"}


class Drop(NamedTuple):
    name: str
    path: Path  # a file, a folder of parts, or the first of the shards that lie among other drops
    parts: list[Path]


class Found(NamedTuple):
    drops: list[Drop]
    passed_over: list[str]  # such as "plan.pdf (not a table)"


def slug(text: str) -> str:
    return re.sub(r"[^\w.-]+", "_", text).strip("._-")[:60] or "data"


def find_drops(data: Path) -> Found:
    if data.is_file():
        return Found([Drop(slug(table_stem(data)), data, [data])], [])
    if not data.is_dir():
        return Found([], [])
    entries = sorted(path for path in data.iterdir() if path.name[0] != "." and path.name != DONE_MARKER)
    if _is_one_export(data) and (export := export_in(data)).parts:
        drops, unused = [Drop(slug(data.name), data, export.parts)], export.unused
    else:
        unused = {path: reason for path in entries if (reason := why_unused(path))}
        usable = [path for path in entries if path not in unused]
        drops = _among_files(data, [path for path in usable if path.is_file()])
        drops += _among_folders(data, [path for path in usable if path.is_dir()], unused, alone=not drops)
        if not all(is_text(drop.path) for drop in drops):
            unused |= {part: NOTES for drop in drops if is_text(drop.path) for part in drop.parts}
            drops = [drop for drop in drops if not is_text(drop.path)]
    whole = []
    for drop in sorted(drops, key=lambda drop: drop.path):
        if missing := missing_shards(drop.parts):
            unused |= dict.fromkeys(drop.parts, missing)
        else:
            whole.append(drop)
    _check_names(whole)
    return Found(whole, _phrases(unused, data))


def _is_one_export(data: Path) -> bool:
    if (data / DELTA_LOG).exists() or has_other_log(data):
        return True
    if not (data / DONE_MARKER).exists():
        return False
    # A scheduler may leave the same marker beside a run of monthly files.
    parts = export_in(data).parts
    tops = {table_stem(data / part.relative_to(data).parts[0]) for part in parts if part.parent != data}
    own = [part for part in parts if part.parent == data]
    sets = shard_sets(own)
    return bool(parts) and (
        table_format(parts[0]) == "parquet"
        or (len(sets) <= 1 and sum(map(len, sets.values())) == len(own) and not any(map(is_dated, tops)))
    )


def _among_files(data: Path, files: list[Path]) -> list[Drop]:
    drops = []
    for export, shards in shard_sets(files).items():
        if export and len(shards) == 1:
            continue  # such as a file stamped with midnight, 000000
        if len(set(map(table_format, shards))) > 1:
            raise SegmentryError(f"The pieces of one export, such as '{shards[0].name}', differ in format.")
        drops.append(Drop(slug(export or data.name), shards[0] if export else data, shards))
    taken = {part for drop in drops for part in drop.parts}
    return [drop._replace(parts=without_empty(drop.parts)) for drop in drops] + [
        Drop(slug(table_stem(file)), file, [file]) for file in files if file not in taken
    ]


def _among_folders(data: Path, folders: list[Path], unused: Unused, alone: bool) -> list[Drop]:
    drops, pieces = [], []
    partitions = _partitions_of_one_table(folders)
    for folder in folders:
        parts, others = export_in(folder)
        if (folder / STEPS).exists() or (not parts and RESULTS in others.values()):
            unused[folder] = RESULTS
        elif not parts:
            unused[folder] = "holds no table"
        elif folder in partitions:
            pieces += parts
            unused |= others
        elif holds_several_drops(folder, parts):
            unused[folder] = "holds tables of several dates"
        elif _is_delivery(folder, parts) or (alone and re.search(r"\d", folder.name)):
            drops.append(Drop(slug(table_stem(folder)), folder, parts))
            unused |= others
        else:
            unused[folder] = "a folder with no date in its name"
    return drops + [Drop(slug(data.name), data, without_empty(pieces))] * bool(pieces)


def _partitions_of_one_table(folders: list[Path]) -> set[Path]:
    """The Hive folders that divide the customers, as `region=north` does, and not time."""
    by_column: dict[str, dict[Path, str]] = defaultdict(dict)
    for folder in folders:
        column, equals, value = folder.name.partition("=")
        if equals:
            by_column[column][folder] = value
    return {
        folder
        for column, values in by_column.items()
        if not all(is_dated(value) or value.startswith("__HIVE") for value in values.values())
        if not DELIVERY_WORDS.intersection(words(column)) and not named(column, DATE, YEAR, CALENDAR)
        for folder in values
    }


def _is_delivery(folder: Path, parts: list[Path]) -> bool:
    """Whether a subfolder is a drop, and not a place such as `old` where somebody put a file aside."""
    return (
        table_format(parts[0]) == "parquet"
        or is_dated(folder.name)
        or (folder / DONE_MARKER).exists()
        or all("=" in part.parent.name for part in parts)
        or list(shard_sets(parts).values()) == [parts]
    )


def _check_names(drops: list[Drop]) -> None:
    by_name: dict[str, Drop] = {}
    for drop in drops:
        if (twin := by_name.setdefault(drop.name.casefold(), drop)) is not drop:
            one, other = (d.parts[0] if twin.path == drop.path else d.path for d in (twin, drop))
            raise SegmentryError(
                f"'{one.name}' and '{other.name}' would be the same drop. Rename or remove one."
            )


def _phrases(unused: Unused, data: Path) -> list[str]:
    by_reason: dict[str, list[str]] = defaultdict(list)
    for path, reason in unused.items():
        by_reason[reason].append(path.relative_to(data).as_posix() + "/" * path.is_dir())
    phrases = []
    for reason, names in by_reason.items():
        names.sort(key=naturally)
        phrases += [f"{name} ({reason})" for name in (names if len(names) <= MOST_NAMED else [listed(names)])]
    return sorted(phrases)
