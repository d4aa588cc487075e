"""Completes the recipe, and places the fitted rows with it."""

from segmentry.scale.run import scale
from segmentry.steps.job import Job, run_step
from segmentry.steps.stored import Stored


def main(job: Job) -> None:
    stored = Stored(job.order)
    recipe, space = scale(stored.sample, stored.cleaning, job.study)
    recipe.save(job.out / "recipe.json")
    space.save(job.out / "space.json")


if __name__ == "__main__":
    run_step("scale", main)
