"""Gives every row of one part its segment, a batch at a time."""

from functools import reduce
from operator import add

import pandas as pd
import pyarrow as pa

from segmentry.clean.cleaning import Cleaning
from segmentry.clean.parts import read_part
from segmentry.common.spool import Spool
from segmentry.common.threads import stream_threads
from segmentry.ingest.reading import Reading
from segmentry.model.model import Model
from segmentry.profile.assignment import assign
from segmentry.profile.placed import placed_table
from segmentry.profile.totals import Totals
from segmentry.track.changes import Tracking


def assign_part(
    rows: Spool,
    reading: Reading,
    cleaning: Cleaning,
    model: Model,
    tracking: Tracking | None,
    previous: Model | None,
    pinned: Model | None,
    placed: Spool,
    part: int,
    threads: int,
) -> Totals:
    identifier, first_row = cleaning.identifier, sum(cleaning.reading.part_rows[:part])
    # The previous model's segments tell a customer who changed from one whom a new model moved.
    replaced = previous if tracking and (pinned or tracking.decision == "refit") else None
    totals: dict[int, Totals] = {}

    def place(frame: pd.DataFrame) -> pa.Table:
        start = frame.index.start
        found, totals[start], by_previous = assign(frame, first_row + start, cleaning, model, replaced)
        return placed_table(found, frame[identifier] if identifier else None, by_previous=by_previous)

    placed.write(stream_threads(place, read_part(rows, reading, cleaning.reading), threads))
    # In the rows' order, whichever thread finished first.
    return reduce(add, (totals[start] for start in sorted(totals)))
