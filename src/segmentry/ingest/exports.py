"""The files of a folder that holds one table in many pieces."""

import os
import zlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from segmentry.common.disk import STEPS
from segmentry.common.errors import SegmentryError
from segmentry.ingest.archives import why_no_drop
from segmentry.ingest.delta import DELTA_LOG, live_files
from segmentry.ingest.formats import KNOWN_FORMATS, is_stray, open_bytes, table_format, table_stem
from segmentry.ingest.name_dates import is_dated
from segmentry.ingest.shards import missing_shards, shard_sets

DONE_MARKER = "_SUCCESS"
RESULTS, NO_TABLE, NOTES = "holds results", "not a table", "taken for notes"

Unused = dict[Path, str]  # each with the reason


class Export(NamedTuple):
    parts: list[Path]
    unused: Unused


def parts_of(folder: Path) -> list[Path]:
    """The files of one export. A file is its own only part."""
    if not folder.is_dir():
        return [folder]
    parts = export_in(folder).parts
    if not parts:
        raise SegmentryError(f"{folder} holds no table ({KNOWN_FORMATS}).")
    if missing := missing_shards(parts):
        raise SegmentryError(f"{folder}: {missing}.")
    if table_format(parts[0]) != "parquet" and holds_several_drops(folder, parts):
        raise SegmentryError(f"{folder} holds tables of several dates. Name one of them.")
    return parts


def export_in(folder: Path) -> Export:
    """The tables of one format: Parquet if there is any, or else the one that has the most bytes."""
    unused: Unused = {}
    by_format: dict[str | None, list[Path]] = defaultdict(list)
    for file in sorted(_tables_below(folder, unused)):
        by_format[None if is_text(file) else table_format(file)].append(file)
    if not by_format:
        return Export([], unused)

    def claim(kind: str | None) -> tuple[bool, bool, int]:
        return kind == "parquet", kind is not None, sum(file.stat().st_size for file in by_format[kind])

    parts = by_format.pop(max(by_format, key=claim) if len(by_format) > 1 else next(iter(by_format)))
    for kind, files in by_format.items():
        unused |= dict.fromkeys(files, "not in the format of the export" if kind else NOTES)
    return Export(without_empty(parts), unused)


def _tables_below(top: Path, unused: Unused) -> Iterator[Path]:
    for place, folders, files in os.walk(top, onerror=_fail):
        folder = Path(place)
        if DELTA_LOG in folders:
            yield from live_files(folder)
        elif folders and has_other_log(folder):
            raise SegmentryError(
                f"{folder.name} is an Iceberg or Hudi table, whose files also hold deleted rows. "
                "Export its rows as plain Parquet files."
            )
        elif (STEPS in folders and folder != top) or {"model.json", "assignments.parquet"} <= set(files):
            unused[folder] = RESULTS
        else:
            for path in (folder / name for name in [*files, *folders] if not name.startswith((".", "_"))):
                if reason := why_unused(path):
                    unused[path] = reason
                elif path.name not in folders:
                    yield path
                elif path.is_symlink():
                    unused[path] = "a link to a folder"
            folders[:] = [name for name in folders if not is_stray(name)]
            continue
        folders.clear()


def has_other_log(folder: Path) -> bool:
    """Whether it is a Hudi or an Iceberg table."""
    return (folder / ".hoodie").exists() or any(folder.glob("metadata/*.metadata.json"))


def _fail(error: OSError) -> None:
    raise error  # or the rows in a folder that cannot be listed would be lost unnoticed


def why_unused(path: Path) -> str | None:
    """The reason, if the entry can be neither a table nor a folder of them."""
    if is_stray(path.name):
        return f"its name starts with {path.name[0]}" if not path.name[0].isalpha() else NOTES
    if path.is_dir():
        return None
    if not path.exists():
        return "a broken link"
    if not table_format(path) or not path.is_file():
        return NO_TABLE
    return why_no_drop(path) if table_format(path) == "zip" else None


def is_text(file: Path) -> bool:
    return file.suffix.lower() == ".txt"


def without_empty(parts: list[Path]) -> list[Path]:
    """A worker that had no rows writes an empty shard. If all are empty, one stays for the reader to refuse."""
    return [part for part in parts if not _is_empty(part)] or parts[:1]


def _is_empty(file: Path) -> bool:
    try:
        with open_bytes(file) as stream:
            start = stream.read(8)
    except (OSError, EOFError, zlib.error):
        return False  # the reader says what is wrong
    return len(start) < 8 and not start.strip(b"\xef\xbb\xbf\r\n")  # a byte-order mark and a line end at most


def holds_several_drops(folder: Path, parts: list[Path]) -> bool:
    """As an archive does. The daily files in a month's folder, or below Hive folders, are one drop."""
    if is_dated(folder.name) or (folder / DONE_MARKER).exists() or (folder / DELTA_LOG).exists():
        return False
    own = [part for part in parts if part.parent == folder]
    export_of = {file: export for export, files in shard_sets(own).items() for file in files}
    names = {export_of.get(file, table_stem(file)) for file in own}
    names |= {part.relative_to(folder).parts[0] for part in parts if part.parent != folder}
    return "=" not in folder.name and sum(is_dated(name) and "=" not in name for name in names) > 1
