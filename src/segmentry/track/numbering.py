"""The numbers of a new fit's segments, where they depend on what was published before it."""

from itertools import count

import numpy as np
import pandas as pd

from segmentry.model.model import Model, Segment, measure_rows
from segmentry.sweep.agreement import cross_table

SAME_SEGMENT = 0.5  # Jaccard index; above it, a segment can have only one twin


def numbers_like(
    model: Model, like: Model, rows: pd.DataFrame, unused_from: int, first_free: int
) -> dict[int, int]:
    """For each segment that is new in `model`, the number that it has in `like`, or else one that nothing had.

    So correcting a slip in February does not renumber the segment that appeared in March.
    Numbers below `unused_from` have their meaning in the earlier drops already.
    """
    like = like.dated(model.recipe.parser.as_of)
    theirs, _ = measure_rows(like.recipe, like.assigner, like.recipe.parser.parse_what_is_there(rows))
    ours = model.place_in_batches(model.recipe.parser.parse(rows)).segment
    shared = cross_table(ours, np.where(like.is_far(theirs), 0, like.ids[theirs.label]))[1:, 1:]
    jaccard = shared / np.maximum(shared.sum(axis=0) + shared.sum(axis=1, keepdims=True) - shared, 1)
    twins = {int(own): int(twin) for own, twin in np.argwhere(jaccard > SAME_SEGMENT) if twin >= unused_from}
    free = count(max(first_free, unused_from, like.next_id))
    new = sorted(segment.id for segment in model.segments if segment.id >= unused_from)
    return {number: twins.get(number) or next(free) for number in new}


def renumbered(model: Model, numbers: dict[int, int], like: Model, unused_from: int) -> Model:
    colours = {segment.id: segment.colour for segment in like.segments}
    segments = [
        segment.replace(id=number, colour=colours.get(number, number - 1))
        if (number := numbers.get(segment.id))
        else segment
        for segment in model.segments
    ]
    return model.replace(segments=segments, next_id=max(unused_from, *(segment.id + 1 for segment in segments)))


def under_merged_numbers(segments: list[Segment], published: Model) -> list[Segment]:
    """A refit's segments. Where a merge has lost the piece whose number it bore, another piece takes that.

    Otherwise the merged segment would come back under a retired number, and all its rows seem to have moved.
    """
    known = {segment.id: segment for segment in [*published.fitted_segments, *published.segments]}
    segments, split = list(segments), set[int]()
    for edit in published.edits:
        numbers = [segment.id for segment in segments]
        left = [number for number in edit.made if number in numbers and number not in split]
        if edit.kind == "split":
            split.update(edit.made)
        elif left and edit.made[0] not in {*numbers, *split}:
            segments[numbers.index(left[0])] = known[edit.made[0]]
    return segments
