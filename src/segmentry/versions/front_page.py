"""results/index.html: every study's history. It follows from the results folder alone."""

import json
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from segmentry import __version__
from segmentry.common.digests import key_of
from segmentry.common.disk import write_atomically
from segmentry.common.errors import SegmentryError
from segmentry.common.wording import listed
from segmentry.profile.portraits import Noun
from segmentry.versions import timeline
from segmentry.versions.history import STANDING, WITHDRAWN, History, Setback, study_folders, version_folders
from segmentry.versions.manifest import Manifest

FRONT_PAGE, TITLE = "index.html", "Segmentry results"
GRAVITY = ["failed", "blocked", "held", "stale", "waiting"]  # the sequence in which setbacks are shown


class Entry(NamedTuple):
    label: str  # of its drop or period
    manifest: Manifest
    summary: dict[str, Any]
    fate: str  # why it is no longer current; empty if it is

    @property
    def path(self) -> str:
        return f"{self.manifest.study}/{self.manifest.reference.path}"


class Told(NamedTuple):
    name: str
    setbacks: list[Setback]
    current: list[Entry] = []  # oldest first
    entries: list[Entry] = []  # with the replaced ones, newest first

    @property
    def noun(self) -> Noun:
        return Noun(**self.current[-1].summary.get("noun", {})) if self.current else Noun()

    @property
    def periods(self) -> list[timeline.Period]:
        return [timeline.Period(e.label, {s["id"]: s for s in e.summary["segments"]}) for e in self.current]


def _state(results: Path) -> str:
    """A hash of all that the page shows."""
    studies = study_folders(results)
    versions = [folder.relative_to(results) for study in studies for folder in version_folders(study)]
    standings = [(study / STANDING).exists() and (study / STANDING).read_bytes() for study in studies]
    withdrawn = [file.name for study in studies for file in sorted(study.glob(f"{WITHDRAWN}/*.json"))]
    return key_of(versions, standings, withdrawn, __version__)


def is_current(results: Path) -> bool:
    path = results / FRONT_PAGE
    return path.exists() and _state(results).encode() in path.read_bytes()


def check_front_page_is_ours(results: Path) -> None:
    page = results / FRONT_PAGE
    if page.exists() and f"<title>{TITLE}</title>".encode() not in page.read_bytes():
        raise SegmentryError(
            f"{results} has an {FRONT_PAGE} that Segmentry did not write. Choose another folder."
        )


def write_front_page(results: Path) -> None:
    if is_current(results):
        return
    from segmentry.report.markup import render, stylesheet

    folders = study_folders(results)
    # A report is opened through links at two depths, so it points at the folder above it, and that leads here.
    for study in folders:
        for folder in [study, *study.glob("drops/*/")]:
            target = f"{'../' * len(folder.relative_to(results).parts)}{FRONT_PAGE}#{quote(study.name)}"
            if not (folder / FRONT_PAGE).exists():
                write_atomically(folder / FRONT_PAGE, render("signpost", target=target, title=TITLE))
    body = render("front_page", studies=[*map(_told, folders)], timeline=timeline, state=_state(results))
    write_atomically(results / FRONT_PAGE, render("page", title=TITLE, body=stylesheet() + body))


def _told(folder: Path) -> Told:
    try:
        history = History(folder)
        summaries = {
            v.version: json.loads((folder / v.reference.path / "summary.json").read_bytes())
            for v in history.versions
        }
    except (SegmentryError, OSError, ValueError):
        damage = "Some of its published files are damaged. `segmentry verify` names them."
        return Told(folder.name, [Setback(kind="failed", drop=None, message=damage)])

    def entry(version: Manifest) -> Entry:
        periods = [(n, other) for n, other in enumerate(history.current, 1) if other.drop == version.drop]
        place = next((n for n, other in periods if _is_same_period(version, other)), None)
        label = f"period {place}" if len(periods) > 1 and place else version.drop
        manifest = version.replace(study=folder.name)  # which may have been renamed
        return Entry(label, manifest, summaries[version.version], _fate(version, history))

    places = {version.drop: place for place, version in enumerate(history.current)}
    current, replaced = (
        history.current[::-1],
        [v for v in reversed(history.versions) if v not in history.current],
    )
    entries = sorted([*current, *replaced], key=lambda version: -places.get(version.drop, -1))
    setbacks = sorted([*history.standing.setbacks, *history.staleness()], key=lambda s: GRAVITY.index(s.kind))
    return Told(folder.name, setbacks, [*map(entry, history.current)], [*map(entry, entries)])


def _is_same_period(version: Manifest, other: Manifest) -> bool:
    return version.has_data(other.inputs) and version.parent == other.parent


def _fate(version: Manifest, history: History) -> str:
    if version in history.current:
        return ""
    if history.is_withdrawn(version):
        return "withdrawn"
    # The next one to be published, or else an earlier one that the settings went back to.
    later = [other for other in history.of_drop(version.drop) if other.sequence > version.sequence]
    successor = next(iter([*later, *(v for v in reversed(history.current) if v.drop == version.drop)]), None)
    if not successor:
        renamed = (other.drop for other in history.current if other.has_data(version.inputs))
        return next(
            (f"replaced: renamed {drop}" for drop in renamed), "replaced by a version that was withdrawn"
        )
    if not successor.has_data(version.inputs):
        return "replaced: its file was corrected"
    if successor.parent != version.parent:
        return "replaced: an earlier drop changed"
    if changed := _differing(version.settings, successor.settings):
        return f"replaced: {listed(changed, most=4)} changed"
    notebooks = {version.code.get("notebook"), successor.code.get("notebook")}
    upgraded = version.code["sha256"] != successor.code["sha256"] or version.libraries != successor.libraries
    return f"replaced: {'the software' if upgraded or len(notebooks) == 1 else 'the notebook'} changed"


def _differing(old: dict[str, Any], new: dict[str, Any], prefix: str = "") -> list[str]:
    """Of the settings that both have, since a release may add some."""
    names: list[str] = []
    for name in (name for name in old if name in new and old[name] != new[name]):
        is_section = not prefix and isinstance(old[name], dict) and isinstance(new[name], dict)
        names += _differing(old[name], new[name], f"{name}.") if is_section else [prefix + name]
    return names
