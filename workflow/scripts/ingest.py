"""Reads one of the user's files into typed batches."""

from functools import partial
from pathlib import Path

from segmentry.clean.parts import READING, write_part
from segmentry.common.digests import file_hash
from segmentry.common.errors import SegmentryError
from segmentry.ingest.table import read_file, wanted_types
from segmentry.runner.job import Job, run_step


def main(job: Job) -> None:
    path, study = Path(job.order.parts[job.place]), job.study
    _, reading = read_file(
        path, study.read, wanted_types(study.columns), partial(write_part, job.out), job.threads
    )
    if file_hash(path) != job.order.manifest.inputs[job.place].sha256:
        raise SegmentryError(f"{path.name} changed during the run. Run again once it is complete.")
    reading.save(job.out / READING)


if __name__ == "__main__":
    run_step("ingest", main)
