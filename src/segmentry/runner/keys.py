"""What keys are made of, apart from settings. None of it involves a clock, a path or the network."""

import hashlib
import json
import os
import re
from functools import cache
from importlib import metadata
from pathlib import Path
from platform import python_version

from segmentry.common.digests import file_hash, key_of
from segmentry.common.disk import STEPS, write_atomically
from segmentry.common.home import PACKAGE
from segmentry.steps.chain import CHAIN, Step

HASHES = f"{STEPS}/hashes.json"  # in the results folder
LIBRARIES = [
    *("chardetng-py", "clevercsv", "openpyxl", "pyreadstat", "python-calamine"),  # that read
    *("duckdb", "fastcluster", "numba", "numpy", "pandas", "pyarrow", "pydantic", "scikit-learn", "scipy"),
    *("jinja2", "markdown-it-py", "matplotlib", "nbformat", "nh3", "papermill", "seaborn"),  # of the report
    *("python-pptx", "sqlglot", "xlsxwriter"),  # that write
]
_DATA = (".j2", ".css", ".toml")
# A pattern, since parsing every file would double the time of a run with nothing to do.
_IMPORT = re.compile(
    rb" segmentry(?:(?<=from segmentry)|(?<=import segmentry))((?:\.\w+)*)(?: import (\([^)]*\)|.*))?"
)


@cache
def library_versions() -> dict[str, str]:
    return {"python": python_version(), **{name: metadata.version(name) for name in LIBRARIES}}


def code_files(*modules: str) -> list[str]:
    """The modules, all that they import from this package, and the data files that lie beside those.

    As text, since paths take many times as long to hash and sort.
    """
    found: set[str] = set()
    waiting = [file for module in modules for file in _module_files(module.removeprefix("segmentry"))]
    while waiting:
        if (file := waiting.pop()) not in found:
            found.add(file)
            waiting += _imported(file)
    folders = {file.rpartition("/")[0] for file in found} - {""}
    return sorted(found.union(*map(_data_files, folders)), key=lambda file: file.split("/"))


def code_hash(*modules: str) -> str:
    digest = hashlib.sha256()
    for file in code_files(*modules):
        digest.update(file.encode() + _content(file))
    return digest.hexdigest()


def modules_of(step: Step) -> list[str]:
    """Where its code starts. A notebook may import any module of the report."""
    shown = sorted((PACKAGE / "report").rglob("*.py")) if step.uses_kernel else []
    names = (".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts) for file in shown)
    return [step.module, "segmentry.steps.on_disk", *names]


@cache
def step_code(step: str) -> str:
    return key_of(code_hash(*modules_of(CHAIN[step])), library_versions())


@cache
def chain_code() -> str:
    return code_hash(*(module for step in CHAIN.values() for module in modules_of(step)))


@cache
def _content(file: str) -> bytes:
    return (PACKAGE / file).read_bytes()


@cache
def _files() -> set[str]:
    return {
        f"{folder}/{name}".removeprefix(f"{PACKAGE}/")
        for folder, _, names in os.walk(PACKAGE)
        if not folder.endswith("__pycache__")
        for name in names
    }


@cache
def _module_files(dotted: str) -> list[str]:
    """A module's own file, and those of the packages around it, which Python runs first."""
    names = dotted.split(".")[1:]
    around = ["/".join([*names[:depth], "__init__.py"]) for depth in range(1, len(names) + 1)]
    return [file for file in [*around, f"{'/'.join(names)}.py"] if file in _files()]


@cache
def _imported(file: str) -> set[str]:
    return {
        found
        for module, names in _IMPORT.findall(_content(file))
        for name in ["", *re.findall(r"\b[a-z]\w*", names.decode())]  # any of which may be a module too
        for found in _module_files(f"{module.decode()}.{name}".rstrip("."))
    }


@cache
def _data_files(folder: str) -> list[str]:
    return [file for file in _files() if file.startswith(f"{folder}/") and file.endswith(_DATA)]


class HashCache:
    """File hashes, trusted while the size, inode, mtime and ctime stay the same."""

    def __init__(self, path: Path) -> None:
        self.path, self.unsaved_bytes = path, 0
        try:
            self.known: dict[str, list[str]] = json.loads(path.read_bytes())
        except (OSError, ValueError):
            self.known = {}

    def of(self, file: Path) -> str:
        status = file.stat()
        stamp = f"{status.st_size} {status.st_ino} {status.st_mtime_ns} {status.st_ctime_ns}"
        if self.known.get(str(file), [""])[0] != stamp:
            self.known[str(file)] = [stamp, file_hash(file)]
            self.unsaved_bytes += status.st_size
        return self.known[str(file)][1]

    def save(self) -> None:
        if self.unsaved_bytes:
            write_atomically(self.path, json.dumps(self.known))
            self.unsaved_bytes = 0
