"""The settings' edits, made on a fitted model.

The settings say which edits there are. Earlier models say in what order they came, what numbers their parts
took and where their borders lay.
"""

from collections.abc import Sequence
from itertools import count

import numpy as np

from segmentry.cluster.reshape import divided, merged
from segmentry.common.errors import SegmentryError
from segmentry.common.wording import listed
from segmentry.config.clustering import MAX_K
from segmentry.config.study import Study
from segmentry.model.edits import Edit, asked_for, mark_of
from segmentry.model.model import Model, Segment
from segmentry.track.parts import Former, NoParts, is_recut, is_same_fit, parts_of
from segmentry.track.rows import Rows


def with_edits(
    fitted: Model, rows: Rows, earlier: Sequence[Model], study: Study, first_free: int, strict: bool
) -> Model:
    """`earlier` are the models that the user has seen, the latest first.

    An edit that once had a meaning lapses when it loses it. One that never had any is an error or, unless
    `strict`, is passed over.
    """
    return _Editor(fitted, rows, earlier, study, first_free).run(strict) if study.edit else fitted


def history_behind(model: Model, fresh: Model, in_force: Model | None, rows: Rows, study: Study) -> str:
    """Why the same drops and settings might give other segments or numbers from scratch, if they might."""

    def splits(edited: Model) -> set[str]:
        return {edit.setting for edit in edited.edits if edit.kind == "split"}

    if in_force:
        if splits(model) != splits(in_force):
            return "the splits were changed after the first drop"
        return in_force.edits_history
    if not is_same_fit(model, fresh):
        return "they were made on an earlier version's fit"
    if not np.array_equal(model.without_edits().ids, fresh.ids):
        return "the segments have an earlier version's numbers"
    afresh = with_edits(fresh, rows, [], study, 0, strict=False)
    made, would_be = (
        {number: mark_of(own.edits, number) for number in own.ids.tolist()} for own in (model, afresh)
    )
    if made != would_be:
        return "their order and their parts' numbers come from earlier versions"
    then, now = (own.ids[own.assigner.assign(rows.counted.points).label] for own in (model, afresh))
    return "" if np.array_equal(then, now) else "their parts started from those of an earlier version"


class _Editor:
    def __init__(self, fitted: Model, rows: Rows, earlier: Sequence[Model], study: Study, first_free: int):
        self.fitted, self.rows, self.earlier, self.study = fitted, rows, earlier, study
        self.assigner, self.numbers = fitted.assigner, [segment.id for segment in fitted.segments]
        self.done: list[Edit] = []
        self.known: dict[str, Former] = {}
        for model in earlier:
            for place, edit in enumerate(model.edits):
                self.known.setdefault(edit.setting, Former(model, place))
        # A split that was tried and withdrawn leaves no mark on the numbers, so the settings alone repeat them.
        self.asked = {edit.setting: edit for edit in asked_for(study.edit)}
        taken = {segment.id for model in earlier for segment in model.without_edits().segments}
        for setting in self.known.keys() & self.asked:
            taken.update(self.known[setting].edit.segments, self.known[setting].edit.made)
        self.free = (number for number in count(max(first_free, fitted.next_id)) if number not in taken)

    def run(self, strict: bool) -> Model:
        old = [self.asked[setting] for setting in self.known if setting in self.asked]
        new = [edit for setting, edit in self.asked.items() if setting not in self.known]
        while old or new:
            edit = old.pop(0) if old else new.pop(self._next_of(new))
            try:
                self.done.append(self._made(edit))
            except SegmentryError as error:
                if strict:
                    raise SegmentryError(f"{edit.setting}: {error}") from None
        return self._model()

    def _next_of(self, new: list[Edit]) -> int:
        """Splits go first. An edit waits for the parts that it names, and for edits of what it would retire."""

        def waits(edit: Edit) -> tuple[bool, bool]:
            named = {number for other in new if other is not edit for number in other.segments}
            return not set(edit.segments) <= set(self.numbers), bool(named & set(edit.segments[1:]))

        return new.index(min(new, key=waits))

    def _made(self, edit: Edit) -> Edit:
        former = self.known.get(edit.setting)
        if former and not former.edit.made:
            return former.edit
        gone = [number for number in edit.segments if number not in self.numbers]
        for number in gone:
            self._check_was_there(number, former)
        lapsed = f"since a refit there is no segment {listed(gone, last='or')}" if gone else ""
        left = [number for number in edit.segments if number not in gone]
        if edit.kind == "split":
            return edit.replace(lapsed=lapsed) if gone else self._split(edit, former)
        if len(left) < 2:
            return edit.replace(lapsed=lapsed)
        if len(left) == len(self.numbers):
            if former:
                return edit.replace(lapsed="since a refit it would leave one segment only")
            raise SegmentryError("that would leave one segment only. Merge fewer.")
        into, *others = map(self.numbers.index, left)
        self.assigner = merged(self.assigner, into, others)
        self.numbers = [number for number in self.numbers if number not in left[1:]]
        return edit.replace(made=left, lapsed=lapsed)

    def _check_was_there(self, number: int, former: Former | None) -> None:
        for edit in self.done:
            if edit.kind == "merge" and number in edit.made:
                raise SegmentryError(f"segment {number} is merged into {edit.made[0]}. Name that one instead.")
        for setting, maker in self.known.items():
            if maker.edit.kind == "split" and number in maker.edit.made[1:] and setting not in self.asked:
                raise SegmentryError(
                    f"segment {number} came from {setting}, which is no longer set. Restore that, "
                    f"or remove both."
                )
        if not (former or any(number in model.ids for model in self.earlier[:1])):
            there = listed(sorted(self.numbers), MAX_K)
            hint = "" if self.earlier else " A number from another results folder may rest on its history."
            raise SegmentryError(f"there is no segment {number}. The segments are {there}.{hint}")

    def _split(self, edit: Edit, former: Former | None) -> Edit:
        [number], cluster = edit.segments, self.numbers.index(edit.segments[0])
        seen = former.model if former else next(iter(self.earlier), None)
        if seen and is_recut(number, seen, self.fitted, self.rows):
            return edit.replace(lapsed=f"a refit has itself split segment {number}")
        if len(self.numbers) + edit.parts - 1 > MAX_K:
            raise SegmentryError(f"that would make more than {MAX_K} segments.")
        try:
            parts = (former and former.parts_for(self.fitted, self.done)) or parts_of(
                self.assigner, cluster, edit.parts, self.rows, former, self.study
            )
        except NoParts as why:
            if former:
                return edit.replace(lapsed=f"segment {number} can no longer be split, as it {why}")
            raise SegmentryError(f"segment {number} cannot be split: it {why}.") from None
        fresh = former.edit.made[1:] if former else [next(self.free) for _ in range(edit.parts - 1)]
        self.assigner, self.numbers = divided(self.assigner, cluster, parts), [*self.numbers, *fresh]
        return edit.replace(made=[number, *fresh])

    def _model(self) -> Model:
        own = {segment.id: segment for segment in self.fitted.segments}

        def bare(number: int) -> Segment:
            return Segment(id=number, colour=own[number].colour if number in own else number - 1)

        def published(number: int) -> Segment:
            """An edited segment has the name that it had under the same edits, and else is named afresh."""
            if not (mark := mark_of(self.done, number)):
                return own[number]
            alike = (model for model in self.earlier if mark_of(model.edits, number) == mark)
            return next((s for model in alike for s in model.segments if s.id == number), bare(number))

        return self.fitted.replace(
            assigner=self.assigner,
            segments=list(map(published, self.numbers)),
            fitted_segments=list(map(bare, own)),
            edits=self.done,
            next_id=max(self.fitted.next_id, *(number + 1 for edit in self.done for number in edit.made), 0),
        )
