"""Describes and names the segments, and compares them with the parent's and with published ones."""

from functools import reduce
from operator import add
from pathlib import Path

from segmentry.assign.totals import Totals
from segmentry.outcome import Outcome
from segmentry.profile.migration import measure_migration
from segmentry.profile.run import profile
from segmentry.steps.assigned import members, published_members
from segmentry.steps.job import Job, run_step
from segmentry.steps.stored import Stored
from segmentry.studies.measures import Measures
from segmentry.studies.published import compare, read_published


def main(job: Job) -> None:
    order, stored = job.order, Stored(job.order)
    assigned, cleaning, (model, fit) = order.folders("assign"), stored.cleaning, stored.fitted(order.decided)
    totals = reduce(add, (Totals.load(Path(folder, "totals.json")) for folder in assigned))
    found, model = profile(stored.sample, cleaning, model, fit, totals, stored.tracking, job.study)
    if order.parent and cleaning.identifier and stored.lineage and stored.lineage.previous.identifier:
        lines = max(model.next_id, stored.lineage.previous.next_id)
        found = found.replace(
            migration=measure_migration(published_members(order.parent), members(assigned), lines)
        )
    found.save(job.out / "profile.json")
    model.save(job.out / "model.json")
    if order.published:
        published, outcome = (
            read_published(order.published),
            Outcome(job.study, cleaning, stored.sweeps, fit, model, found),
        )
        compare(published, Measures(outcome, stored.sample, published)).save(job.out / "published.json")


if __name__ == "__main__":
    run_step("profile", main)
