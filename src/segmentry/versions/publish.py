"""Finished work becomes a version in one rename; then the links move. Doing it twice changes nothing."""

import json
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from segmentry.common.digests import file_hash
from segmentry.common.disk import flush, point, points_at, scratch_name, write_atomically
from segmentry.versions.history import STANDING, History, Standing
from segmentry.versions.manifest import MANIFEST, Manifest, sealed


def publish(manifest: Manifest, study: Path, sequence: int, folder: Path, report: Sequence[Path]) -> Manifest:
    """Moves the staged `folder`, with the `report` files, into the study's."""
    staged, target = folder.rename(scratch_name(folder)), study / manifest.reference.path
    for file in report:
        file.replace(staged / file.name)
    (staged / ".snakemake_timestamp").unlink(missing_ok=True)
    manifest = manifest.replace(
        sequence=sequence,
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        next_id=json.loads((staged / "model.json").read_bytes())["next_id"],
        outputs={file.name: file_hash(file) for file in sorted(staged.iterdir())},
    )
    (staged / MANIFEST).write_text(sealed(manifest.model_dump(mode="json")), encoding="utf-8")
    for path in [*staged.iterdir(), staged]:
        flush(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    staged.rename(target)
    flush(target.parent)
    return manifest


def is_recorded(history: History, standing: Standing) -> bool:
    links = _links(history, standing).items()
    written = (history.folder / STANDING).exists() and history.standing == standing
    return written and all(points_at(link, target) for link, target in links)


def record(history: History, standing: Standing) -> None:
    """Says which versions are current, and points the links at them."""
    if not is_recorded(history, standing):
        write_atomically(history.folder / STANDING, standing.model_dump_json(indent=1))
        for link, target in _links(history, standing).items():
            point(link, target)


def _links(history: History, standing: Standing) -> dict[Path, str | None]:
    """A drop with no current version has no link. The study's own comes last."""
    targets: dict[str, str | None] = {version.drop: None for version in history.versions}
    targets |= {reference.drop: reference.version for reference in standing.current}
    links = {history.folder / "drops" / drop / "latest": target for drop, target in targets.items()}
    return links | {history.folder / "latest": standing.current[-1].path if standing.current else None}
