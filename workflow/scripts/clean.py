"""Draws the sample, gives each column its role, and learns the cleaning rules."""

from segmentry.clean.cleaning import clean
from segmentry.clean.parts import Parts
from segmentry.runner.job import Job, run_step
from segmentry.runner.stored import Stored, write_frame


def main(job: Job) -> None:
    parts, lineage = Parts(job.order.folders("ingest")), Stored(job.order).lineage
    sample, cleaning = clean(parts, parts.reading, job.study, lineage.roles(job.study) if lineage else None)
    write_frame(sample, job.out / "sample.arrow")
    cleaning.save(job.out / "cleaning.json")


if __name__ == "__main__":
    run_step("clean", main)
