"""The numbers of new segments, in a version that takes another's place."""

from itertools import count

import numpy as np
import pandas as pd

from segmentry.model.model import Model, measure_rows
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
