"""Gives every row of one part its segment, a batch at a time."""

from functools import reduce
from operator import add
from pathlib import Path

import pandas as pd
import pyarrow as pa

from segmentry.clean.parts import read_part
from segmentry.common.threads import stream_threads
from segmentry.profile.assignment import assign
from segmentry.profile.placed import placed_batch, write_placed
from segmentry.profile.totals import Totals
from segmentry.runner.job import Job, run_step
from segmentry.runner.stored import Stored


def main(job: Job) -> None:
    stored, parts = Stored(job.order), job.order.folders("ingest")
    cleaning, model, lineage, tracking = stored.cleaning, stored.model, stored.lineage, stored.tracking
    replaced = lineage and tracking and (lineage.pinned or tracking.decision == "refit")
    previous = lineage.previous if lineage and replaced and cleaning.identifier else None
    first_row = sum(cleaning.reading.part_rows[: job.place])

    totals: dict[int, Totals] = {}

    def work(frame: pd.DataFrame) -> pa.RecordBatch:
        start = frame.index.start
        placed, totals[start], by_previous = assign(frame, first_row + start, cleaning, model, previous)
        return placed_batch(
            placed, frame[cleaning.identifier] if cleaning.identifier else None, by_previous=by_previous
        )

    write_placed(
        job.out, stream_threads(work, read_part(Path(parts[job.place]), cleaning.reading), job.threads)
    )
    # In the rows' order, whichever thread finished first.
    reduce(add, (totals[start] for start in sorted(totals))).save(job.out / "totals.json")


if __name__ == "__main__":
    run_step("assign", main)
