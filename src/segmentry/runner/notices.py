"""The last lines of a run."""

import json
import sys
from collections.abc import Mapping
from pathlib import Path

from segmentry.common.disk import STEPS
from segmentry.common.wording import counted, listed
from segmentry.config.study import Study
from segmentry.ingest.drops import find_drops
from segmentry.ingest.formats import KNOWN_FORMATS, is_table_file
from segmentry.runner.plan import StudyPlan
from segmentry.versions.manifest import Manifest

PREFIX = "segmentry: "


def say(line: str) -> None:
    # In one write, so that the lines of parallel jobs do not mix.
    sys.stderr.write(f"{PREFIX}{' '.join(line.split())}\n")


def can_fetch(plan: StudyPlan) -> bool:
    return not plan.has_data and not plan.problem and bool(plan.study.download or plan.study.simulate)


def _shown(path: Path, results: Path) -> str:
    return str(path.relative_to(results.parent) if path.is_relative_to(results.parent) else path)


def download_target(study: Study) -> Path:
    assert study.download and study.data
    data = Path(study.data)
    return data if data.suffix == Path(study.download.file).suffix else data / study.download.file


def waiting(studies: Mapping[str, Study], results: Path) -> dict[str, str]:
    """What each study without data is waiting for."""
    notes = {}
    for name, study in studies.items():
        data = Path(study.data or "")
        if (
            study.simulate
            or data.is_file()
            or (data.is_dir() and (any(map(is_table_file, data.iterdir())) or find_drops(data)))
        ):
            continue
        if study.download:
            target = download_target(study)
            notes[name] = (
                f"waits for '{target.name}'. Download it from {study.download.url} "
                f"and put it in {_shown(target.parent, results)}"
            )
        elif data.is_dir():
            notes[name] = f"waits for data: {_shown(data, results)} holds no table ({KNOWN_FORMATS})"
        else:
            notes[name] = f"waits for data: there is no file or folder {_shown(data, results)}"
    return notes


def conclude(
    plans: Mapping[str, StudyPlan],
    new: list[Manifest],
    waits: Mapping[str, str],
    results: Path,
    reproducing: bool,
) -> bool:
    """Says what became of each study. Returns whether the run counts as a success."""
    for version in new:
        folder = results / version.study / version.reference.path
        summary = json.loads((folder / "summary.json").read_bytes())
        say(
            f"Published {counted(summary['k'], 'segment')} ({summary['verdict']}): "
            f"{_shown(folder / 'report.html', results)}"
        )
    errors = [f"{name}: {plan.problem}" for name, plan in plans.items() if plan.problem]
    published = {version.version for version in new}
    for plan in plans.values():
        unpublished = [order for order in plan.orders.values() if order.manifest.version not in published]
        failed = [order for order in unpublished if (results / order.error_file).exists()]
        errors += [(results / order.error_file).read_text(encoding="utf-8") for order in failed]
        if failed and (blocked := [order.title for order in unpublished if order not in failed]):
            say(f"{listed(blocked)} must wait until {failed[0].title} is mended or removed.")
    fetch_notes = results / STEPS / "fetch" / "notes.json"
    causes = json.loads(fetch_notes.read_bytes()) if fetch_notes.exists() else {}
    errors += [f"{name}: {cause}" for name, cause in causes.items() if name not in waits]
    if reproducing:
        errors += [
            f"{name}: {miss}" for name, plan in plans.items() if (miss := _reproduction_miss(plan, results))
        ]
        errors += [] if plans else ["No study has published figures to reproduce."]
    idle = not any(plan.chain or plan.study.download or plan.problem for plan in plans.values())
    for name in (name for name in plans if name in waits):
        cause = f" ({causes[name]})" if name in causes else ""
        say(f"{'Error: ' * idle}{name} {waits[name]}{cause}")
    for error in errors:
        say(f"Error: {error}")
    return not errors and not idle


def _reproduction_miss(plan: StudyPlan, results: Path) -> str | None:
    files = (results / plan.name / version.reference.path / "summary.json" for version in plan.chain)
    comparisons = [
        found for file in files if file.exists() if (found := json.loads(file.read_bytes())["published"])
    ]
    if not comparisons:
        return "not reproduced, since there is no result for the published file."
    checks = [*comparisons[0]["figures"], *comparisons[0]["claims"]]
    missed = [check["label"] for check in checks if not check["agrees"]]
    say(
        f"{plan.name}: {len(checks) - len(missed)} of {len(checks)} published "
        "figures and claims come out as expected."
    )
    return f"not reproduced: {'; '.join(missed[:6])}." if missed else None
