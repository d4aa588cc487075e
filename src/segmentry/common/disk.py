"""Writes that are whole or absent, and the lock on a results folder."""

import fcntl
import os
from pathlib import Path
from typing import IO

from segmentry.common.errors import SegmentryError

STEPS = "_steps"
SCRATCH_NAMES = f".*.{'[0-9a-f]' * 8}.tmp*"  # the pattern of `scratch_name`


def scratch_name(path: Path) -> Path:
    """A hidden neighbour of the same format, to be renamed into place."""
    return path.with_name(f".{path.stem}.{os.urandom(4).hex()}.tmp{path.suffix}")


def flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def write_atomically(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = scratch_name(path)
    try:
        scratch.write_text(text, encoding="utf-8")
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def link_target(link: Path) -> str | None:
    return str(link.readlink()) if link.is_symlink() else None


def points_at(link: Path, target: str | None) -> bool:
    return link_target(link) == target if target else not os.path.lexists(link)


def point(link: Path, target: str | None) -> None:
    """With no target, the link goes."""
    if points_at(link, target):
        return
    if link.is_dir() and not link.is_symlink():
        # A copy of the results that followed the links left a folder here.
        link.rename(scratch_name(link))
    if target is None:
        link.unlink(missing_ok=True)
        return
    scratch = scratch_name(link)
    scratch.symlink_to(target)
    scratch.replace(link)
    flush(link.parent)


def lock(results: Path) -> IO[str]:
    """Held until the file is closed or the process dies, so a killed run leaves no lock behind."""
    results.mkdir(parents=True, exist_ok=True)
    file = (results / ".lock").open("a")
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        file.close()
        raise SegmentryError(
            f"Another run is using {results}. Wait for it to finish, then run again."
        ) from None
    return file
