"""Keeps the model in force, or replaces it with the candidate under the same numbers."""

from segmentry.runner.job import Job, run_step
from segmentry.runner.stored import Stored
from segmentry.track.tracking import track


def main(job: Job) -> None:
    stored = Stored(job.order)
    assert stored.lineage
    candidate, fit = stored.fitted(job.order.folder("fit"))
    tracked = track(
        stored.sample, stored.cleaning, stored.sweeps[0], candidate, fit, stored.lineage, job.study, job.threads
    )
    for name, record in tracked._asdict().items():
        record.save(job.out / f"{name}.json")


if __name__ == "__main__":
    run_step("track", main)
