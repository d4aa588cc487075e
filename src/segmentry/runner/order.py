"""The order for one version: all that its steps need to know, and the folder that each writes."""

from typing import Any

from segmentry.common.digests import key_of
from segmentry.common.disk import STEPS
from segmentry.common.records import Record
from segmentry.config.study import Study
from segmentry.versions.manifest import Manifest


class Order(Record):
    """Folders are relative to the results folder."""

    manifest: Manifest
    study: Study
    parts: list[str]  # the user's files
    parent: str | None  # the folder with the parent's model and assignments
    pinned: str | None
    published: dict[str, Any] | None  # figures to compare with
    command: str

    @property
    def file(self) -> str:
        return f"{STEPS}/orders/{self.manifest.version}.json"

    @property
    def error_file(self) -> str:
        return f"{STEPS}/errors/{self.manifest.version}.txt"

    @property
    def title(self) -> str:
        study, drop = self.manifest.study, self.manifest.drop
        return study if study == drop else f"{study}/{drop}"

    def folders(self, step: str) -> list[str]:
        return self.manifest.steps.get(step, [])

    def folder(self, step: str) -> str:
        return self.folders(step)[0]

    @property
    def decided(self) -> str:
        """The folder with the model to publish."""
        return (self.folders("track") or self.folders("fit"))[0]


def step_folders(manifest: Manifest, study: Study, published: object) -> dict[str, list[str]]:
    """Each key covers the steps upstream, and only the settings that the step itself reads."""
    settings, code = manifest.settings, (manifest.code, manifest.libraries)
    steps: dict[str, list[str]] = {}

    def add(step: str, *parts: object) -> str:
        steps.setdefault(step, []).append(f"{STEPS}/{step}/{key_of(step, code, parts)}")
        return steps[step][-1]

    def of(section: str, *names: str) -> list[object]:
        return [settings[section][name] for name in names]

    lineage = [reference and reference.version for reference in (manifest.parent, manifest.pinned)]
    reading = settings["read"], of("columns", "id", "ignore", "types")
    parts = [
        add("ingest", manifest.study, manifest.drop, part.file, part.sha256, reading)
        for part in manifest.inputs
    ]
    clean = add("clean", parts, lineage, settings["seed"], settings["columns"], settings["clean"])
    scale = add("scale", clean, settings["scale"], of("fit", "distance"))
    searching = of("sweep", "k_max", "eps", "min_samples"), {**settings["fit"], "k": None, "method": None}
    sweeps = [add("sweep", scale, method, searching) for method in study.methods]
    model = add("fit", sweeps, settings["fit"], settings["sweep"], of("report", "min_rows"))
    if manifest.parent or manifest.pinned:
        model = add("track", model, settings["track"], manifest.first_free)
    for part in parts:
        add("assign", model, part)
    add("rules", model)
    profile = add("profile", model, settings["profile"], published)
    for step in ("export", "report"):
        add(step, profile, settings)
    return steps
