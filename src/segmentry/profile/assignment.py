"""The assign step: a segment for every row of one batch."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from segmentry.clean.case_weights import weights_of
from segmentry.clean.cleaning import Cleaning
from segmentry.clean.repairs import Flag
from segmentry.clean.sample import within
from segmentry.common.arrays import Array
from segmentry.model.model import Model, Placed
from segmentry.profile.totals import Totals


class Batch(NamedTuple):
    placed: Placed
    totals: Totals
    by_previous: Array  # the segments that the previous version's model gives the same rows


def assign(
    frame: pd.DataFrame, start: int, cleaning: Cleaning, model: Model, previous: Model | None = None
) -> Batch:
    """`start` is the batch's place in the drop. `previous` is given where it differs from `model`."""
    values = cleaning.parser.parse(frame)
    placed = model.place_in_batches(model_values(frame, values, cleaning, model))
    flags: Array = placed.flags | model.recipe.repairs.left_out(placed.flags)
    flags[within(cleaning.duplicates, start, len(frame))] |= np.uint8(Flag.LEFT_OUT_DUPLICATE)
    by_previous = placed.segment
    if previous:
        previous = previous.dated(cleaning.parser.as_of)
        by_previous = previous.place_in_batches(previous.recipe.parser.parse_what_is_there(frame)).segment
    weights = weights_of(frame, cleaning.case_weight) if cleaning.case_weight else None
    totals = Totals.of(
        values, placed.segment, flags, model.next_id, cleaning.labels, weights, cleaning.outcomes
    )
    return Batch(placed._replace(flags=flags), totals, by_previous)


def model_values(frame: pd.DataFrame, values: pd.DataFrame, cleaning: Cleaning, model: Model) -> pd.DataFrame:
    """The values as the model parses them. A pinned model may do so differently from this drop's settings."""
    parser = model.recipe.parser
    same = set(parser.types) <= set(values) and cleaning.parser.only(parser.types) == parser
    return values if same else parser.parse(frame)
