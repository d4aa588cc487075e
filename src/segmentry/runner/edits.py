"""What a version's edits take from the study's history."""

from segmentry.config.load import load_study
from segmentry.config.study import Study
from segmentry.versions.manifest import EditBasis, Manifest


def edit_basis(study: Study, seen: Manifest | None, wanted: Manifest, is_newest: bool) -> EditBasis | None:
    if not study.edit:
        return None
    return EditBasis(
        seen=seen and seen.reference,
        same_rows=bool(seen and _source(seen) == _source(wanted)),
        strict=is_newest,
        splits=list(study.edit.split),
    )


def _source(version: Manifest) -> tuple[object, ...]:
    """All that a fit depends on but for the code, and the settings that its model records."""
    study, files = load_study(version.settings), [part.sha256 for part in (*version.inputs, *version.joined)]
    return files, version.parent, version.pinned, study.read, study.clean.as_of, study.track.refit
