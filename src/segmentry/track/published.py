"""From the fitted model to the one that is published: on the segments that the user saw, with the edits.

Tracking follows the fitted segments, so that a merge is not taken for a group that has gone, and can be undone.
"""

import numpy as np

from segmentry.common.arrays import Array
from segmentry.common.records import Record
from segmentry.config.study import Study
from segmentry.fit.judgement import Fit
from segmentry.model.model import Model
from segmentry.track.changes import Event, Tracking
from segmentry.track.drift import in_old_units
from segmentry.track.editing import history_behind, with_edits
from segmentry.track.inherited import personal_features, without_private_names
from segmentry.track.numbering import numbers_like, renumbered
from segmentry.track.rows import Drop, Rows


class Editing(Record):
    """As in the manifest's `EditBasis`."""

    same_rows: bool = False
    strict: bool = True


class Publisher:
    def __init__(
        self,
        drop: Drop,
        study: Study,
        editing: Editing | None,
        seen: Model | None,
        in_force: Model | None,
        first_free: int,
    ) -> None:
        """`seen` is the version of this drop that is being replaced, where the study has edits."""
        self.drop, self.study, self.editing, self.first_free = drop, study, editing or Editing(), first_free
        self.in_force, cleaning = in_force, drop.cleaning
        self.seen = seen and without_private_names(seen, cleaning)
        self.earlier = [without_private_names(model, cleaning) for model in (seen, in_force) if model]

    def as_seen(self, unused_from: int) -> Model | None:
        """The fit that the user saw, where only new code could have given another."""
        seen, cleaning = self.seen, self.drop.cleaning
        if not (seen and self.editing.same_rows) or self.study.changed_since(seen.shaping):
            return None
        if personal_features(seen, cleaning) or set(seen.recipe.features) - set(cleaning.parser.types):
            return None
        fitted = seen.without_edits()
        return fitted.replace(columns=cleaning.columns, next_id=max(unused_from, int(fitted.ids.max()) + 1))

    def numbered(self, model: Model, like: Model | None, unused_from: int) -> tuple[Model, dict[int, int]]:
        """A new fit under the numbers of the version that it replaces, and the numbers that this changes."""
        if not (like := self.seen or like):
            return model, {}
        like = like.without_edits()
        numbers = numbers_like(model, like, self.drop.sample, unused_from, self.first_free)
        return renumbered(model, numbers, like, unused_from), numbers

    def rows(self, model: Model) -> Rows:
        return Rows(model.recipe, self.drop)

    def edited(self, fitted: Model, rows: Rows, strict: bool = False) -> Model:
        return with_edits(fitted, rows, self.earlier, self.study, self.first_free, strict)

    def finished(
        self, fitted: Model, fresh: Model, fit: Fit, threads: int, is_kept: bool = False
    ) -> tuple[Model, Fit]:
        """The edited model, and the fresh fit with the verdict and the figures of that model."""
        rows = self.rows(fitted)
        model = self.edited(fitted, rows, self.editing.strict)
        if model.edits and self.earlier:
            model = model.replace(edits_history=history_behind(model, fresh, self.in_force, rows, self.study))
        if is_kept or fitted.assigner.model_dump_json() != fit.assigner.model_dump_json():
            return model, rows.judged(model, fit.replace(agreement=None), threads)
        return model, fit if model.assigner is fitted.assigner else rows.judged(model, fit, threads)

    def told(self, tracking: Tracking, old: Model, new: Model, events: list[Event]) -> Tracking:
        """With what has become of the published segments. `events` are those among the fitted ones."""
        was, now = ([edit.made for edit in model.edits if edit.made] for model in (old, new))
        if was or now or (self.seen and tracking.decision == "refit"):
            values = self.rows(old).values
            before = old.place_in_batches(in_old_units(values, tracking.drift)).segment
            after = new.place_in_batches(self.rows(new).values).segment
            events = published_events(old, before, new, after, events)
        if tracking.decision == "refit":
            return tracking.replace(refit=tracking.refit.replace(events=events))
        if was == now:
            return tracking
        edited = [event for event in events if event.kind != "survived"]
        return tracking.replace(edited=edited, reason=f"The edits have changed. {tracking.reason}")


def published_events(old: Model, before: Array, new: Model, after: Array, fitted: list[Event]) -> list[Event]:
    """The events between two models of which one has edits, given the rows' numbers under each.

    `fitted` are those between their fitted segments, which know an arrival from a split.
    """
    was, now = set(old.ids[:-1].tolist()), set(new.ids[:-1].tolist())
    alone = {
        n for event in fitted if event.kind in ("appeared", "vanished") for n in event.sources + event.targets
    }

    def homes(numbers: set[int], own: Array, other: Array) -> dict[int, list[int]]:
        """Those segments by the other model's segment that holds most of each, or 0."""
        found: dict[int, list[int]] = {}
        for number in sorted(numbers):
            home = 0 if number in alone else int(np.bincount(other[own == number], minlength=1).argmax())
            found.setdefault(home, []).append(number)
        return found

    born, gone = homes(now - was, after, before), homes(was - now, before, after)
    appeared, vanished = born.pop(0, []), gone.pop(0, [])
    return [
        *(Event(kind="survived", sources=[n], targets=[n]) for n in sorted(was & now - {*born, *gone})),
        *(Event(kind="split", sources=[n], targets=sorted({n} & now | {*parts})) for n, parts in born.items()),
        *(Event(kind="merged", sources=sorted({n} & was | {*olds}), targets=[n]) for n, olds in gone.items()),
        *(Event(kind="appeared", sources=[], targets=[n]) for n in appeared),
        *(Event(kind="vanished", sources=[n], targets=[]) for n in vanished),
    ]
