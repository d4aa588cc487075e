"""Finds a short rule for each segment."""

from segmentry.profile.rules import find_rules
from segmentry.steps.job import Job, run_step
from segmentry.steps.stored import Stored


def main(job: Job) -> None:
    stored = Stored(job.order)
    find_rules(stored.sample, stored.cleaning, stored.model, job.threads).save(job.out / "rules.json")


if __name__ == "__main__":
    run_step("rules", main)
