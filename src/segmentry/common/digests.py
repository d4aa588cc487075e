"""Hashes of values and of files."""

import hashlib
import json
import re
from pathlib import Path

ROWS_SUFFIX = ".rows"


def key_of(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:16]


def file_hash(path: Path) -> str:
    """Of its bytes. A database gives rows in any order, so a snapshot goes by the hash in its folder's name."""
    if path.parent.suffix == ROWS_SUFFIX and re.fullmatch("[0-9a-f]{64}", path.parent.stem):
        return path.parent.stem
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
