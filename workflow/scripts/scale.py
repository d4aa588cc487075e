"""Completes the recipe, and places the fitted rows with it."""

from segmentry.runner.job import Job, run_step
from segmentry.runner.stored import Stored
from segmentry.scale.scaling import scale


def main(job: Job) -> None:
    stored = Stored(job.order)
    recipe, space = scale(stored.sample, stored.cleaning, job.study)
    recipe.save(job.out / "recipe.json")
    space.save(job.out / "space.json")


if __name__ == "__main__":
    run_step("scale", main)
