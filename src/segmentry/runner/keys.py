"""The hashes that name steps and versions. None of them involves a clock, a path or the network."""

import hashlib
import json
from functools import cache
from importlib import metadata
from pathlib import Path
from platform import python_version

from segmentry.common.digests import file_hash
from segmentry.common.disk import write_atomically
from segmentry.common.home import HOME, PACKAGE

LIBRARIES = [
    *("chardetng-py", "clevercsv", "fastcluster", "matplotlib", "numba", "numpy", "pandas", "pyarrow"),
    *("pydantic", "python-calamine", "scikit-learn", "scipy", "seaborn", "xlsxwriter"),
]


@cache
def library_versions() -> dict[str, str]:
    return {"python": python_version(), **{name: metadata.version(name) for name in LIBRARIES}}


@cache
def code_hash() -> str:
    package = (path for path in PACKAGE.rglob("*.*") if path.suffix in (".py", ".j2", ".css"))
    files = [path for path in package if path.relative_to(PACKAGE).parts[0] != "pipeline"]
    digest = hashlib.sha256()
    for path in [*sorted(files), *sorted(HOME.glob("workflow/scripts/*.py")), HOME / "notebooks/report.ipynb"]:
        digest.update(path.name.encode() + path.read_bytes())
    return digest.hexdigest()


class HashCache:
    """File hashes, trusted while the size, inode, mtime and ctime stay the same."""

    def __init__(self, path: Path) -> None:
        self.path, self.changed = path, False
        try:
            self.known: dict[str, list[str]] = json.loads(path.read_bytes())
        except (OSError, ValueError):
            self.known = {}

    def of(self, file: Path) -> str:
        status = file.stat()
        stamp = f"{status.st_size} {status.st_ino} {status.st_mtime_ns} {status.st_ctime_ns}"
        if self.known.get(str(file), [""])[0] != stamp:
            self.known[str(file)], self.changed = [stamp, file_hash(file)], True
        return self.known[str(file)][1]

    def save(self) -> None:
        if self.changed:
            write_atomically(self.path, json.dumps(self.known))
            self.changed = False
