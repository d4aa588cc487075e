"""Writes a version's tables, model and workbook."""

from collections.abc import Iterator

import pyarrow as pa

from segmentry.export.files import write_version
from segmentry.steps.assigned import as_placed, read_placed
from segmentry.steps.job import Job, run_step
from segmentry.steps.stored import Stored


def main(job: Job) -> None:
    stored = Stored(job.order)
    model, identifier = stored.outcome.model, stored.cleaning.identifier

    def assignments() -> Iterator[pa.Table]:
        row = 1
        for batch in read_placed(job.order.folders("assign")):
            yield model.table(as_placed(batch), (identifier, batch["identifier"]) if identifier else None, row)
            row += len(batch)

    write_version(job.out, stored.outcome, stored.rulebook, assignments)


if __name__ == "__main__":
    run_step("export", main)
