"""Describes and names the segments, and compares them with the parent's and with published ones."""

from functools import reduce
from operator import add
from pathlib import Path

from segmentry.profile.describe import profile
from segmentry.profile.migration import measure_migration
from segmentry.profile.placed import members, published_members
from segmentry.profile.totals import Totals
from segmentry.reproduce.measures import Measures
from segmentry.reproduce.paper import compare, read_paper
from segmentry.runner.job import Job, run_step
from segmentry.runner.stored import Stored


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
        paper = read_paper(order.published)
        compare(paper, Measures(cleaning, stored.sweeps, fit, model, stored.sample, paper)).save(
            job.out / "published.json"
        )


if __name__ == "__main__":
    run_step("profile", main)
