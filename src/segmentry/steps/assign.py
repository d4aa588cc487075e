"""Gives every row of one part its segment, a batch at a time."""

from functools import reduce
from operator import add

import pandas as pd
import pyarrow as pa

from segmentry.clean.cleaning import Cleaning
from segmentry.clean.parts import read_part
from segmentry.common.progress import with_progress
from segmentry.common.spool import Spool
from segmentry.common.threads import stream_threads
from segmentry.ingest.reading import Reading
from segmentry.model.model import Model
from segmentry.prepare.records import ROW, Prepared
from segmentry.profile.assignment import assign
from segmentry.profile.placed import placed_table
from segmentry.profile.totals import Totals
from segmentry.track.changes import Tracking


def assign_part(
    rows: Spool | None,
    reading: Reading | None,
    prepared: Prepared,
    customers: Spool,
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
    replaced = previous if tracking and (pinned or tracking.moves_rows) else None
    totals: dict[int, Totals] = {}
    if prepared.reading:
        # A prepared table is one part, so the other parts' jobs have nothing to do.
        frames = read_part(customers, cleaning.reading, cleaning.reading, [*cleaning.reading.kinds, ROW])
        frames = iter([next(frames)[:0]]) if part else frames
    else:
        assert rows and reading
        frames = read_part(rows, reading, cleaning.reading)

    def place(frame: pd.DataFrame) -> pa.Table:
        start = frame.index.start
        found, totals[start], by_previous = assign(frame, first_row + start, cleaning, model, replaced)
        rows = {"row": frame[ROW].to_numpy() + 1} if prepared.reading else {}
        return placed_table(found, frame[identifier] if identifier else None, by_previous=by_previous, **rows)

    count = reading.rows if reading and not prepared.reading else cleaning.reading.rows
    placed.write(with_progress(stream_threads(place, frames, threads), "assigning", count))
    # In the rows' order, whichever thread finished first.
    return reduce(add, (totals[start] for start in sorted(totals)))
