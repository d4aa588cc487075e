"""Runs one method over every k, or over its grid."""

from pathlib import Path

from segmentry.runner.job import Job, run_step
from segmentry.scale.space import Space
from segmentry.sweep.sweeping import sweep_method


def main(job: Job) -> None:
    space = Space.load(Path(job.order.folder("scale"), "space.json"))
    sweep_method(space, job.study.methods[job.place], job.study, job.threads).save(job.out / "sweep.json")


if __name__ == "__main__":
    run_step("sweep", main)
