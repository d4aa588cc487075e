"""Writes a version's tables, model and workbook."""

from functools import partial

from segmentry.export.files import write_version
from segmentry.profile.placed import assignment_tables
from segmentry.runner.job import Job, run_step
from segmentry.runner.stored import Stored


def main(job: Job) -> None:
    stored = Stored(job.order)
    assignments = partial(assignment_tables, stored.findings.model, job.order.folders("assign"))
    write_version(job.out, stored.findings, stored.rulebook, assignments)


if __name__ == "__main__":
    run_step("export", main)
