"""The merges and splits that a model holds, and the words for them."""

from collections.abc import Sequence
from typing import Literal

from segmentry.common.records import Record
from segmentry.common.wording import listed
from segmentry.config.clustering import MAX_K, EditSettings


class Edit(Record):
    kind: Literal["merge", "split"]
    segments: list[int]  # as the settings name them
    parts: int = 0  # of a split
    made: list[int] = []  # the segments that were joined, or a split's parts; none where it has lapsed
    lapsed: str = ""  # why a refit left it, or some of a merge, without meaning

    @property
    def setting(self) -> str:
        """As the user wrote it. No two edits have the same."""
        if self.kind == "merge":
            return f"edit.merge {self.segments}"
        return f"edit.split {{{self.segments[0]}: {self.parts}}}"

    @property
    def account(self) -> str:
        if self.kind == "merge":
            return f"segments {listed(self.made, MAX_K)} were merged into {self.made[0]}"
        return f"segment {self.made[0]} was split into {listed(self.made, MAX_K)}"

    def mark(self, number: int) -> str:
        if self.kind == "merge":
            return f"merged from {listed(self.made)}"
        return f"split into {listed(self.made)}" if number == self.made[0] else f"split from {self.made[0]}"


def asked_for(settings: EditSettings) -> list[Edit]:
    return [
        *(Edit(kind="split", segments=[n], parts=parts) for n, parts in settings.split.items()),
        *(Edit(kind="merge", segments=numbers) for numbers in settings.merge),
    ]


def mark_of(edits: Sequence[Edit], number: int) -> str:
    """Such as "Merged from 2 and 4", or nothing for a segment that is as it was fitted."""
    return ", then ".join(edit.mark(number) for edit in edits if number in edit.made).capitalize()


def account_of(edits: Sequence[Edit], fitted: int) -> str:
    """A sentence, where any edit is in force."""
    done = "; ".join(edit.account for edit in edits if edit.made)
    return done and f"The fit gave {fitted} segments, which the analyst edited: {done}."


def lapses_of(edits: Sequence[Edit]) -> list[str]:
    return [
        f"{edit.setting} now joins only {listed(edit.made)}: {edit.lapsed}. Update it in the settings."
        if edit.made
        else f"{edit.setting} no longer applies: {edit.lapsed}. Remove it from the settings."
        for edit in edits
        if edit.lapsed
    ]
