"""Checking published versions, taking one back, and freeing disk."""

import json
import shutil
from itertools import pairwise
from pathlib import Path

from segmentry.common.digests import file_hash
from segmentry.common.disk import SCRATCH_NAMES, STEPS, link_target, lock, scratch_name, write_atomically
from segmentry.common.errors import SegmentryError
from segmentry.versions.front_page import write_front_page
from segmentry.versions.history import WITHDRAWN, History, study_folders, version_folders
from segmentry.versions.manifest import MANIFEST, Manifest, read_manifest, sealed
from segmentry.versions.publish import record


def verify(folder: Path) -> tuple[int, list[str]]:
    """The number of versions in a results folder, a study's or a version's, and what is wrong with them."""
    studies = [folder] if (folder / "drops").is_dir() else study_folders(folder)
    versions = [version for study in studies for version in version_folders(study)]
    if (folder / MANIFEST).exists():
        versions = [folder]
    if not versions and not studies and not (folder / ".lock").exists():
        raise SegmentryError(f"{folder} holds no published version.")
    problems = [problem for version in versions for problem in _problems(version)]
    links = [link for study in studies for link in [study / "latest", *study.glob("drops/*/latest")]]
    problems += [f"{link}: points at no version" for link in links if link_target(link) and not link.exists()]
    return len(versions), problems


def _problems(folder: Path) -> list[str]:
    try:
        manifest = read_manifest(folder / MANIFEST)
    except SegmentryError as error:
        return [str(error)]
    present = {file.name for file in folder.iterdir() if not file.name.startswith((".", "~$"))} - {MANIFEST}
    text = (folder / MANIFEST).read_bytes()
    faults = {} if sealed(json.loads(text)).encode() == text else {MANIFEST: "altered"}
    for name in sorted(present | set(manifest.outputs)):
        if name not in present or name not in manifest.outputs:
            faults[name] = "not in the manifest" if name in present else "missing"
        elif file_hash(folder / name) != manifest.outputs[name]:
            faults[name] = "altered"
    return [f"{folder / name}: {fault}" for name, fault in faults.items()]


def withdraw(folder: Path) -> tuple[Manifest, History]:
    """Marks a version's data as a mistake. Also returns its study's history as it then stands."""
    folder = folder.resolve()
    study = next((above for above in folder.parents if (above / "drops").is_dir()), None)
    if not study or not (folder / MANIFEST).exists():
        raise SegmentryError(f"{folder} is not a published version. Name one, such as results/shop/latest.")
    with lock(study.parent):
        version = read_manifest(folder / MANIFEST)
        write_atomically(
            study / WITHDRAWN / f"{version.version}.json", (folder / MANIFEST).read_text(encoding="utf-8")
        )
        history = History(study)
        record(history, history.standing.replace(current=[kept.reference for kept in history.current]))
        write_front_page(study.parent)
    return version, history


def prune(results: Path, old_versions: bool) -> tuple[int, int]:
    """Returns the bytes freed and the number of versions removed."""
    if not (results / ".lock").exists() and not study_folders(results):
        raise SegmentryError(f"{results} is not a results folder.")
    with lock(results):
        versions = (
            [f for study in study_folders(results) for f in _superseded(History(study))] if old_versions else []
        )
        freed = 0
        for folder in [
            *versions,
            results / STEPS,
            *_set_aside(results),
            *(results / ".snakemake" / name for name in ("log", "metadata")),
        ]:
            if folder.exists():
                freed += sum(file.lstat().st_size for file in folder.rglob("*") if not file.is_dir())
                # Out of sight first, so that an interruption leaves no half of a version.
                shutil.rmtree(folder.rename(scratch_name(folder)))
                if folder.parent.name == ".snakemake":
                    folder.mkdir()  # or a dry run would make it
        if versions:
            write_front_page(results)
    return freed, len(versions)


def _set_aside(results: Path) -> list[Path]:
    """An archive's copies of the `latest` links, and what an interrupted `prune` left."""
    studies = study_folders(results)
    places = [results, *studies, *(drop for study in studies for drop in study.glob("drops/*/"))]
    found = (folder for place in places for folder in place.glob(SCRATCH_NAMES))
    return [folder for folder in found if folder.is_dir() and not folder.is_symlink()]


def _superseded(history: History) -> list[Path]:
    """All but the current versions, and those that a current one inherits from, pins or follows."""
    needed = (reference for v in history.current for reference in (v.reference, v.parent, v.pinned))
    kept = {reference.version for reference in needed if reference}
    for before, version in pairwise([None, *history.current]):
        if version and (precedent := history.precedent(version.drop, version.inputs, before)):
            kept.add(precedent.version)
    if history.versions:
        # The version with the highest segment number remembers which numbers are used up.
        kept.add(max(history.versions, key=lambda v: (v.next_id, v.version in kept)).version)
    return [history.folder / v.reference.path for v in history.versions if v.version not in kept]
