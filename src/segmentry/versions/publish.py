"""Finished work becomes a version in one rename; then the links move. Doing it twice changes nothing."""

import json
import shutil
from datetime import UTC, datetime
from pathlib import Path

from segmentry.common.digests import file_hash
from segmentry.common.disk import flush, link_target, point, scratch_name
from segmentry.runner.order import Order
from segmentry.runner.plan import StudyPlan
from segmentry.versions.manifest import MANIFEST, History, Manifest

_LAST_FILES = {"export": "summary.json", "report": "report.html"}


def publish(plan: StudyPlan, results: Path) -> list[Manifest]:
    """Publishes the study's drops that are finished. Returns the new versions."""
    study, published = results / plan.name, []
    for wanted in plan.chain:
        target = study / wanted.reference.path
        if not target.exists():
            order = plan.orders[wanted.version]
            finished = all((results / order.folder(step) / name).exists() for step, name in _LAST_FILES.items())
            # A drop is never published before the one whose numbers it inherits.
            if not finished or (wanted.parent and not (study / wanted.parent.path).exists()):
                continue
            published.append(_move_into_place(order, results, target))
    for link, destination in wanted_links(plan, results).items():
        point(link, destination)
    return published


def wanted_links(plan: StudyPlan, results: Path) -> dict[Path, str]:
    """Where a wanted version is missing, its drop stays on the version that it had."""
    study = results / plan.name
    links: dict[Path, str] = {}
    for wanted in plan.chain:
        link = study / "drops" / wanted.drop / "latest"
        version = wanted.version if (study / wanted.reference.path).exists() else link_target(link)
        if version:
            links |= {link: version, study / "latest": f"drops/{wanted.drop}/{version}"}
    # The study's own link moves last.
    return dict(sorted(links.items(), key=lambda pair: pair[0].parent == study))


def _move_into_place(order: Order, results: Path, target: Path) -> Manifest:
    export, report = (results / order.folder(step) for step in _LAST_FILES)
    staged = export.rename(scratch_name(export))
    report = report.rename(scratch_name(report))
    for file in report.iterdir():
        file.replace(staged / file.name)
    shutil.rmtree(report)
    (staged / ".snakemake_timestamp").unlink(missing_ok=True)
    versions = History(target.parents[2]).versions
    manifest = order.manifest.replace(
        sequence=versions[-1].sequence + 1 if versions else 1,
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        next_id=json.loads((staged / "model.json").read_bytes())["next_id"],
        outputs={file.name: file_hash(file) for file in sorted(staged.iterdir())},
    ).sealed()
    (staged / MANIFEST).write_text(manifest.text(), encoding="utf-8")
    for path in [*staged.iterdir(), staged]:
        flush(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    staged.rename(target)
    flush(target.parent)
    return manifest
