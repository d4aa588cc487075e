"""A zip that holds one table."""

import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from segmentry.common.errors import SegmentryError
from segmentry.common.wording import listed
from segmentry.ingest.formats import (
    KNOWN_FORMATS,
    check_bytes,
    is_stray,
    is_table_file,
    table_format,
    table_stem,
)
from segmentry.ingest.name_dates import is_dated

ENCRYPTED = 1  # the bit among a member's flags


def _tables_in(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    """A .txt file beside another table is taken for notes, as it is in a folder."""
    tables = [
        member
        for member in archive.infolist()
        if not member.is_dir() and table_format(path := Path(member.filename)) not in (None, "zip")
        if not any(is_stray(part) and part != ".." for part in path.parts)
    ]
    return [member for member in tables if not member.filename.lower().endswith(".txt")] or tables


def why_no_drop(path: Path) -> str | None:
    """For a zip in a folder of drops, where people also keep backups and what they have unpacked."""
    try:
        with zipfile.ZipFile(path) as archive:
            tables = [Path(member.filename) for member in _tables_in(archive)]
    except (zipfile.BadZipFile, OSError):
        tables = [path]  # the reader says what is wrong
    if len(tables) != 1:
        return "a zip of several tables" if tables else "a zip of no table"
    stem = table_stem(path)
    if (twin := path.with_name(stem + tables[0].suffix)) != path and twin.is_file():
        return "unpacked beside it"
    others = (file for file in path.parent.iterdir() if file.suffix.lower() not in (".zip", ".txt"))
    return "a zip with no date in its name" if not is_dated(stem) and any(map(is_table_file, others)) else None


@contextmanager
def unpacked(path: Path) -> Iterator[Path]:
    """Any other file is its own table."""
    if table_format(path) != "zip" or not path.is_file():
        yield path
        return
    with zipfile.ZipFile(path) as archive, TemporaryDirectory() as scratch:
        member = _the_table(archive)
        file = Path(scratch, Path(member.filename).name)
        # zipfile stops at the size that a member declares, so a false one cannot get past this.
        check_bytes(file, member.file_size)
        if member.file_size > shutil.disk_usage(scratch).free:
            raise SegmentryError(
                f"There is no room to unpack its {member.file_size / 1e6:,.0f} MB. Set TMPDIR."
            )
        try:
            with archive.open(member) as packed, file.open("wb") as plain:
                shutil.copyfileobj(packed, plain)
        except NotImplementedError:
            raise SegmentryError("It is compressed in a way that cannot be read. Unpack it first.") from None
        yield file


def _the_table(archive: zipfile.ZipFile) -> zipfile.ZipInfo:
    tables = _tables_in(archive)
    if not tables:
        raise SegmentryError(f"It holds no table ({KNOWN_FORMATS}).")
    if len(tables) > 1:
        names = listed([Path(member.filename).name for member in tables], most=4)
        raise SegmentryError(f"It holds several tables: {names}. Unpack it, and name one.")
    if tables[0].flag_bits & ENCRYPTED:
        raise SegmentryError("It needs a password. Unpack it first.")
    return tables[0]
