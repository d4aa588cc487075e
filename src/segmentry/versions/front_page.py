"""results/index.html: every study, drop and version."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from segmentry.common.digests import key_of
from segmentry.common.disk import link_target, write_atomically
from segmentry.common.errors import SegmentryError
from segmentry.ingest.drops import in_order
from segmentry.runner.keys import code_hash
from segmentry.versions.manifest import MANIFEST, study_folders, version_folders

INDEX, TITLE = "index.html", "Segmentry results"


def _state(results: Path, waiting: Mapping[str, str]) -> str:
    """A hash of all that the page shows."""
    studies = study_folders(results)
    versions = [folder.relative_to(results) for study in studies for folder in version_folders(study)]
    links = [
        link_target(link)
        for study in studies
        for link in [study / "latest", *sorted(study.glob("drops/*/latest"))]
    ]
    return key_of(versions, links, waiting, code_hash())


def index_is_current(results: Path, waiting: Mapping[str, str]) -> bool:
    path = results / INDEX
    return path.exists() and _state(results, waiting).encode() in path.read_bytes()


def check_index_is_ours(results: Path) -> None:
    if (results / INDEX).exists() and f"<title>{TITLE}</title>".encode() not in (results / INDEX).read_bytes():
        raise SegmentryError(f"{results} has an {INDEX} that Segmentry did not write. Choose another folder.")


def write_index(results: Path, waiting: Mapping[str, str]) -> None:
    if index_is_current(results, waiting):
        return
    from segmentry.report.markup import render, stylesheet

    studies = [found for folder in study_folders(results) if (found := _study(folder, results))]
    body = render("index", studies=studies, waiting=waiting, state=_state(results, waiting))
    write_atomically(results / INDEX, render("page", title=TITLE, body=stylesheet() + body))


def _study(folder: Path, results: Path) -> dict[str, Any] | None:
    drops: dict[str, list[dict[str, Any]]] = {}
    for version in version_folders(folder):
        try:
            summary, manifest = (
                json.loads((version / name).read_bytes()) for name in ("summary.json", MANIFEST)
            )
            entry = {
                **summary,
                "created": manifest["created"][:10],
                "sequence": manifest["sequence"],
                "current": link_target(version.parent / "latest") == version.name,
                "path": version.relative_to(results).as_posix(),
            }
        except (OSError, ValueError, KeyError, TypeError):
            continue  # `segmentry verify` names a damaged version; the others still get their page
        drops.setdefault(version.parent.name, []).append(entry)
    if not drops:
        return None
    history = [
        sorted(drops[name], key=lambda v: (not v["current"], -v["sequence"])) for name in in_order(drops)
    ]
    linked = f"{folder.name}/{link_target(folder / 'latest')}"
    latest = next((versions[0] for versions in history if versions[0]["path"] == linked), history[-1][0])
    return {"name": folder.name, "latest": latest, "history": history}
