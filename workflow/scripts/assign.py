"""Gives every row of one part its segment, a batch at a time."""

from pathlib import Path

import pandas as pd
import pyarrow as pa

from segmentry.assign.run import Batch, assign
from segmentry.steps.assigned import PLACED, placed_batch
from segmentry.steps.job import Job, run_step
from segmentry.steps.parts import read_part
from segmentry.steps.stored import Stored
from segmentry.threads import stream_threads


def main(job: Job) -> None:
    stored, parts = Stored(job.order), job.order.folders("ingest")
    cleaning, model, lineage, tracking = stored.cleaning, stored.model, stored.lineage, stored.tracking
    replaced = lineage and tracking and (lineage.pinned or tracking.decision == "refit")
    previous = lineage.previous if lineage and replaced and cleaning.identifier else None
    first_row = sum(cleaning.reading.part_rows[: job.place])

    def work(frame: pd.DataFrame) -> tuple[Batch, pa.RecordBatch]:
        batch = assign(frame, first_row + frame.index.start, cleaning, model, previous)
        return batch, placed_batch(batch, frame[cleaning.identifier] if cleaning.identifier else None)

    batches = stream_threads(work, read_part(Path(parts[job.place]), cleaning.reading), job.threads)
    first, rows = next(batches)
    totals = first.totals
    with pa.ipc.new_stream(job.out / PLACED, rows.schema) as file:
        file.write_batch(rows)
        for batch, rows in batches:
            file.write_batch(rows)
            totals += batch.totals
    totals.save(job.out / "totals.json")


if __name__ == "__main__":
    run_step("assign", main)
