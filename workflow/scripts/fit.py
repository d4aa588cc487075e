"""Chooses a clustering, judges it, and makes it a model."""

from segmentry.fit.fitting import fit_model
from segmentry.model.build import build_model
from segmentry.runner.job import Job, run_step
from segmentry.runner.stored import Stored


def main(job: Job) -> None:
    stored, study = Stored(job.order), job.study
    incumbent_k = stored.lineage.k(study) if stored.lineage else None
    fit = fit_model(stored.space, stored.sweeps, study, job.threads, incumbent_k)
    fit.save(job.out / "fit.json")
    model = build_model(stored.sample, stored.cleaning, stored.recipe, fit, study, job.order.manifest.drop)
    model.save(job.out / "model.json")


if __name__ == "__main__":
    run_step("fit", main)
