"""What a version was made from, as its manifest records it."""

import json
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from segmentry.common.digests import key_of
from segmentry.common.errors import SegmentryError
from segmentry.common.format_number import FORMAT, check_format
from segmentry.common.records import Record

MANIFEST = "manifest.json"


class Input(Record):
    file: str
    sha256: str
    bytes: int


class Reference(Record):
    drop: str
    version: str

    @property
    def path(self) -> str:
        """Within the study's folder."""
        return f"drops/{self.drop}/{self.version}"


class EditBasis(Record):
    """What a version's edits take from outside its settings and its parent."""

    seen: Reference | None  # the version that it replaced, whose segments the edits name
    same_rows: bool  # that one had these data, read alike, and the same parent
    strict: bool  # not for an older drop, which may lack a segment that the user knows from a later one
    splits: list[int]  # in the order of the settings, which a hash of them loses


class Manifest(Record):
    format: int = FORMAT
    study: str
    drop: str
    version: str
    parent: Reference | None  # whose model and segment numbers are inherited
    pinned: Reference | None
    numbered_like: Reference | None = None  # a segment that is new here takes the number that it has there
    first_free: int  # no other new segment gets a lower number; 0 where the parent's model says as much
    editing: EditBasis | None = None
    inputs: list[Input]
    joined: list[Input] = []
    settings: dict[str, Any]
    code: dict[str, str]
    libraries: dict[str, str]
    steps: dict[str, list[str]] = {}  # the folders that it was built from
    # Filled in on publication:
    sequence: int = 0  # within the study
    created: str = ""
    next_id: int = 0
    outputs: dict[str, str] = {}

    @property
    def reference(self) -> Reference:
        return Reference(drop=self.drop, version=self.version)

    def has_data(self, inputs: list[Input]) -> bool:
        return [part.sha256 for part in self.inputs] == [part.sha256 for part in inputs]


def sealed(fields: dict[str, Any]) -> str:
    """A manifest's text. It ends in a hash of the rest, so that an edit to the manifest shows too."""
    rest = {name: value for name, value in fields.items() if name != "seal"}
    return json.dumps({**rest, "seal": key_of(rest)}, indent=1)


def read_manifest(file: Path) -> Manifest:
    try:
        manifest = Manifest.load(file)
    except (OSError, ValidationError):
        raise SegmentryError(f"{file} is missing or damaged. Restore it, or remove that folder.") from None
    check_format(manifest.format, file)
    return manifest
