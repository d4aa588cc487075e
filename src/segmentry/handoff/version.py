"""A version's folder, published or written by `Result.write`, and the history around it."""

import json
from functools import cached_property
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from segmentry.common.digests import file_hash
from segmentry.common.errors import SegmentryError
from segmentry.common.format_number import check_format
from segmentry.config.load import load_study, read_yaml
from segmentry.config.study import Study
from segmentry.versions.history import History
from segmentry.versions.manifest import MANIFEST, read_manifest

ASSIGNMENTS, CUSTOMERS, SUMMARY = "assignments.parquet", "customers.parquet", "summary.json"


class Version:
    def __init__(self, folder: Path) -> None:
        # Resolved once, since a run may move `latest` meanwhile.
        self.folder = folder.resolve()
        if not any((self.folder / name).is_file() for name in (ASSIGNMENTS, MANIFEST)):
            near = sorted([*folder.glob("latest"), *folder.glob("*/latest")])
            example = near[0] if near else "results/shop/latest"
            raise SegmentryError(f"{folder} is not a version's folder. Name one, such as {example}.")
        self.manifest = read_manifest(self.folder / MANIFEST) if (self.folder / MANIFEST).exists() else None
        self.summary: dict[str, Any] = json.loads(self.intact(SUMMARY).read_bytes())
        check_format(self.summary["format"], self.folder / SUMMARY)
        self.assignments = self.intact(ASSIGNMENTS)

    def intact(self, name: str) -> Path:
        file = self.folder / name
        if not file.is_file() or (self.manifest and self.manifest.outputs.get(name) != file_hash(file)):
            raise SegmentryError(f"{file} is missing, or has changed since it was written. Restore it.")
        return file

    @cached_property
    def identifier(self) -> str | None:
        """Its heading in the assignments."""
        second: str = pq.read_schema(self.assignments).names[1]
        return None if second == "segment" else second

    @cached_property
    def rows(self) -> int:
        return int(pq.read_metadata(self.assignments).num_rows)

    @property
    def study(self) -> Study:
        if self.manifest:
            return load_study(self.manifest.settings)
        [settings] = read_yaml(self.folder / "config.yaml")["studies"].values()
        return load_study(settings)

    @cached_property
    def study_folder(self) -> Path | None:
        """None for a version that lies apart from its history."""
        if not self.manifest:
            return None
        own = self.manifest.reference.path
        return next((folder for folder in self.folder.parents[:3] if (folder / own).is_dir()), None)

    @property
    def is_withdrawn(self) -> bool:
        return self.study_folder is not None and History(self.study_folder).is_withdrawn(self.manifest)

    def parent(self) -> "Version | None":
        if not (self.manifest and self.manifest.parent and self.study_folder):
            return None
        folder = self.study_folder / self.manifest.parent.path
        return Version(folder) if folder.is_dir() else None
