"""What the fit needs to know of a study's history to make its edits: `Editing`, in track/published.py."""

from typing import Any

from segmentry.config.load import load_study
from segmentry.versions.history import History
from segmentry.versions.manifest import Manifest


def editing_facts(history: History, seen: Manifest | None, wanted: Manifest, is_newest: bool) -> dict[str, Any]:
    return {
        "same_rows": bool(seen and _source(seen) == _source(wanted)),
        "first_free": max((version.next_id for version in history.versions), default=0),
        "strict": is_newest,
    }


def _source(version: Manifest) -> tuple[object, ...]:
    """All that a fit depends on but for the code, and the settings that its model records."""
    study, files = load_study(version.settings), [part.sha256 for part in (*version.inputs, *version.joined)]
    return files, version.parent, version.pinned, study.read, study.clean.as_of, study.track.refit
