"""What a version inherits."""

from collections.abc import Mapping
from dataclasses import dataclass

from segmentry.clean.column import Column
from segmentry.config.study import Study
from segmentry.model.model import Model


@dataclass(frozen=True)
class Lineage:
    version: str
    drop: str
    previous: Model  # the parent version's
    pinned: Model | None = None
    first_free: int = 0  # past the numbers that other versions have used

    @property
    def in_force(self) -> Model:
        return self.pinned or self.previous

    @property
    def next_id(self) -> int:
        return max(self.previous.next_id, self.in_force.next_id, self.first_free)

    def k(self, study: Study) -> int | None:
        """The number of segments to stand by where the evidence is close."""
        return self.in_force.assigner.k if self.in_force.shaping == study.shaping() else None

    def roles(self, study: Study) -> Mapping[str, Column] | None:
        """The columns' roles carry over until their settings change."""
        model = self.in_force
        return model.columns if self.pinned or model.shaping["columns"] == study.shaping()["columns"] else None
