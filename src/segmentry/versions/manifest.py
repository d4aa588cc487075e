"""The published versions of a study, as their manifests record them."""

import json
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from segmentry.common.digests import key_of
from segmentry.common.disk import link_target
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


class Manifest(Record):
    format: int = FORMAT
    study: str
    drop: str
    version: str
    parent: Reference | None  # whose segment numbers are inherited
    pinned: Reference | None
    first_free: int  # no new segment gets a lower number; 0 where the parent's model says as much
    inputs: list[Input]
    settings: dict[str, Any]
    code: dict[str, str]
    libraries: dict[str, str]
    steps: dict[str, list[str]]  # the folders that it was built from
    # Filled in on publication:
    sequence: int = 0  # within the study
    created: str = ""
    next_id: int = 0
    outputs: dict[str, str] = {}
    seal: str = ""  # a hash of the rest, so that an edit to the manifest shows too

    @property
    def reference(self) -> Reference:
        return Reference(drop=self.drop, version=self.version)

    def sealed(self) -> "Manifest":
        return self.replace(seal=key_of(self.model_dump(mode="json", exclude={"seal"})))

    def text(self) -> str:
        return json.dumps(self.model_dump(mode="json"), indent=1)

    def has_data(self, inputs: list[Input]) -> bool:
        return [part.sha256 for part in self.inputs] == [part.sha256 for part in inputs]


def read_manifest(folder: Path) -> Manifest:
    try:
        manifest = Manifest.load(folder / MANIFEST)
    except (OSError, ValidationError):
        raise SegmentryError(
            f"{folder / MANIFEST} is missing or damaged. Restore it, or remove that folder."
        ) from None
    check_format(manifest.format, folder)
    return manifest


def version_folders(study: Path) -> list[Path]:
    return sorted(
        path
        for path in study.glob("drops/*/*")
        if len(path.name) == 16 and path.name.isalnum() and path.is_dir()
    )


def study_folders(results: Path) -> list[Path]:
    return sorted(path.parent for path in results.glob("*/drops"))


class History:
    """A study's published versions, in the order of their publication."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.versions = sorted(
            map(read_manifest, version_folders(folder)), key=lambda version: version.sequence
        )
        self.by_drop: dict[str, list[Manifest]] = {}
        for version in self.versions:
            self.by_drop.setdefault(version.drop, []).append(version)

    def current(self, drop: str) -> Manifest | None:
        versions = self.by_drop.get(drop, [])
        linked = link_target(self.folder / "drops" / drop / "latest")
        return next((v for v in versions if v.version == linked), versions[-1] if versions else None)

    def find(self, version: str) -> Manifest | None:
        return next((known for known in self.versions if known.version == version), None)
