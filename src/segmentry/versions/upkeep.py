"""Checking published versions, and freeing disk."""

import shutil
from pathlib import Path

from segmentry.common.digests import file_hash
from segmentry.common.disk import STEPS, link_target, lock, scratch_name
from segmentry.common.errors import SegmentryError
from segmentry.versions.manifest import MANIFEST, History, read_manifest, study_folders, version_folders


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
        manifest = read_manifest(folder)
    except SegmentryError as error:
        return [str(error)]
    present = {file.name for file in folder.iterdir() if not file.name.startswith((".", "~$"))} - {MANIFEST}
    intact = manifest.sealed().text().encode() == (folder / MANIFEST).read_bytes()
    faults = {} if intact else {MANIFEST: "altered"}
    for name in sorted(present | set(manifest.outputs)):
        if name not in present or name not in manifest.outputs:
            faults[name] = "not in the manifest" if name in present else "missing"
        elif file_hash(folder / name) != manifest.outputs[name]:
            faults[name] = "altered"
    return [f"{folder / name}: {fault}" for name, fault in faults.items()]


def prune(results: Path, old_versions: bool) -> tuple[int, int]:
    """Returns the bytes freed and the number of versions removed."""
    if not (results / ".lock").exists() and not study_folders(results):
        raise SegmentryError(f"{results} is not a results folder.")
    with lock(results):
        versions = (
            [f for study in study_folders(results) for f in _superseded(History(study))] if old_versions else []
        )
        freed = 0
        for folder in [*versions, results / STEPS, results / ".snakemake"]:
            if folder.exists():
                freed += sum(file.lstat().st_size for file in folder.rglob("*") if not file.is_dir())
                # Out of sight first, so that an interruption leaves no half of a version.
                shutil.rmtree(folder.rename(scratch_name(folder)))
    return freed, len(versions)


def _superseded(history: History) -> list[Path]:
    """All but each drop's current version, and those that a current one inherits from or pins."""
    current = [version for drop in history.by_drop if (version := history.current(drop))]
    kept = {reference.version for v in current for reference in (v.reference, v.parent, v.pinned) if reference}
    # The version with the highest segment number remembers which numbers are retired.
    kept.add(
        max(history.versions, key=lambda v: (v.next_id, v.version in kept)).version if history.versions else ""
    )
    return [history.folder / v.reference.path for v in history.versions if v.version not in kept]
