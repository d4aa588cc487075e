"""What earlier steps left for an order, each read on first use."""

from functools import cached_property
from pathlib import Path

import pandas as pd
import pyarrow as pa

from segmentry.clean.cleaning import Cleaning
from segmentry.export.findings import Findings
from segmentry.export.report_data import Provenance
from segmentry.fit.judgement import Fit
from segmentry.model.lineage import Lineage
from segmentry.model.model import Model, load_model
from segmentry.profile.portraits import Profile
from segmentry.profile.rules_of_thumb import Rulebook
from segmentry.reproduce.paper import Comparison
from segmentry.runner.order import Order
from segmentry.scale.recipe import Recipe
from segmentry.scale.space import Space
from segmentry.sweep.evidence import Sweep
from segmentry.track.changes import Tracking


def write_frame(frame: pd.DataFrame, path: Path) -> None:
    table = pa.Table.from_pandas(frame, preserve_index=False, nthreads=1)
    with pa.ipc.new_file(path, table.schema) as file:
        file.write_table(table)


def read_arrow(path: Path) -> pa.Table:
    return pa.ipc.open_file(pa.memory_map(str(path))).read_all()


class Stored:
    def __init__(self, order: Order) -> None:
        self.order = order

    def _file(self, step: str, name: str) -> Path:
        return Path(self.order.folder(step), name)

    @cached_property
    def sample(self) -> pd.DataFrame:
        return read_arrow(self._file("clean", "sample.arrow")).to_pandas(use_threads=False)

    @cached_property
    def cleaning(self) -> Cleaning:
        return Cleaning.load(self._file("clean", "cleaning.json"))

    @cached_property
    def recipe(self) -> Recipe:
        return Recipe.load(self._file("scale", "recipe.json"))

    @cached_property
    def space(self) -> Space:
        return Space.load(self._file("scale", "space.json"))

    @cached_property
    def sweeps(self) -> list[Sweep]:
        return [Sweep.load(Path(folder, "sweep.json")) for folder in self.order.folders("sweep")]

    def fitted(self, folder: str) -> tuple[Model, Fit]:
        return Model.load(Path(folder, "model.json")), Fit.load(Path(folder, "fit.json"))

    @cached_property
    def model(self) -> Model:
        """The one to publish, before its segments are named."""
        return Model.load(Path(self.order.decided, "model.json"))

    @cached_property
    def lineage(self) -> Lineage | None:
        order, manifest = self.order, self.order.manifest
        source, folder = manifest.parent or manifest.pinned, order.parent or order.pinned
        if not source or not folder:
            return None
        pinned = load_model(order.pinned) if order.pinned else None
        return Lineage(source.version, source.drop, load_model(folder), pinned, manifest.first_free)

    @cached_property
    def tracking(self) -> Tracking | None:
        return Tracking.load(self._file("track", "tracking.json")) if self.order.folders("track") else None

    @cached_property
    def rulebook(self) -> Rulebook:
        return Rulebook.load(self._file("rules", "rules.json"))

    @cached_property
    def findings(self) -> Findings:
        order, manifest = self.order, self.order.manifest
        return Findings(
            study=order.study,
            cleaning=self.cleaning,
            sweeps=self.sweeps,
            fit=Fit.load(Path(order.decided, "fit.json")),
            model=Model.load(self._file("profile", "model.json")),
            profile=Profile.load(self._file("profile", "profile.json")),
            tracking=self.tracking,
            comparison=Comparison.load(self._file("profile", "published.json")) if order.published else None,
            name=manifest.study,
            drop=manifest.drop,
            version=manifest.version,
            sample=self.sample,
            recipe=self.recipe,
            provenance=Provenance(
                inputs={part.file: part.sha256 for part in manifest.inputs},
                command=order.command,
                release=manifest.code["version"],
                code_hash=manifest.code["sha256"],
                libraries=manifest.libraries,
            ),
        )
