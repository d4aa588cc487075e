"""What a version inherits."""

from dataclasses import dataclass

from segmentry.clean.roles import Inherited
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
    def unused_from(self) -> int:
        """Past the numbers of the earlier drops' segments."""
        return max(self.previous.next_id, self.in_force.next_id)

    @property
    def next_id(self) -> int:
        return max(self.unused_from, self.first_free)

    def k(self, study: Study) -> int | None:
        """The number of segments to stand by where the evidence is close."""
        return None if study.changed_since(self.in_force.shaping) else self.in_force.without_edits().assigner.k

    def roles(self, study: Study) -> Inherited | None:
        """The columns' roles, and what was learned about them, carry over until their settings change."""
        model = self.in_force
        same = model.shaping["columns"] == study.columns.shaping()
        if self.pinned or (same and model.shaping.get("prepare", {}) == study.prepare.shaping()):
            return Inherited(model.columns, model.recipe.parser, pinned=self.pinned is not None)
        return None
