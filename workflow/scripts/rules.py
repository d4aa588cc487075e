"""Finds a short rule for each segment."""

from segmentry.profile.rules_of_thumb import find_rules_of_thumb
from segmentry.runner.job import Job, run_step
from segmentry.runner.stored import Stored


def main(job: Job) -> None:
    stored = Stored(job.order)
    min_rows = job.study.report.min_rows
    found = find_rules_of_thumb(stored.sample, stored.cleaning, stored.model, job.threads, min_rows)
    found.save(job.out / "rules.json")


if __name__ == "__main__":
    run_step("rules", main)
