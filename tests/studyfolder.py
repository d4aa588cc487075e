"""A study run by the real planner, steps and publisher, but without Snakemake or a kernel, to be quick."""

import json
import re
from contextlib import chdir, suppress
from pathlib import Path
from threading import Event

import pandas as pd
from support import ROOT

from segmentry.config.load import load_study
from segmentry.runner.conclusion import conclude
from segmentry.runner.execution import Executor, JobFailed
from segmentry.runner.fetch import fetch_all, plan_fetched
from segmentry.runner.keys import HashCache
from segmentry.steps.chain import CHAIN
from segmentry.versions.front_page import write_front_page
from segmentry.versions.history import History

RULES = "".join(path.read_text() for path in ROOT.glob("workflow/rules/*.smk"))
OUTPUTS = {
    (step, name): path
    for name, path, step in re.findall(r'(\w+)=(?:directory\()?"(_steps/(\w+)/{key}/.*)"', RULES)
}
QUICKEST = {"sweep": {"k_max": 6, "methods": []}, "fit": {"method": "kmeans"}}


class StudyFolder:
    def __init__(self, folder, name="shop"):
        self.name, self.data, self.results = name, folder / "data", folder / "results"
        self.data.mkdir(parents=True, exist_ok=True)
        self.results.mkdir(exist_ok=True)
        self.computed = []

    def put(self, drop, frame):
        frame.to_csv(self.data / f"{drop}.csv", index=False)

    def remove(self, drop):
        (self.data / f"{drop}.csv").unlink()

    def run(self, **settings):
        """Returns the lines that the run ends with. `computed` lists the drops that were fitted."""
        study = load_study({**QUICKEST, "data": str(self.data), **settings})
        fetched = fetch_all({self.name: study}, self.results, Event())
        self.computed, done = [], set()
        with chdir(self.results):
            while True:
                plan = plan_fetched(
                    self.name, study, fetched, self.results, HashCache(self.results / "none"), "run"
                )
                jobs = plan.jobs
                jobs = jobs[: jobs.index(plan.undecided) + 1] if plan.undecided else jobs
                with suppress(JobFailed):
                    for job in (job for job in jobs if job.key not in done):
                        done.add(job.key)
                        self._run(job)
                    if plan.undecided:
                        continue
                break
            lines = [event.line for event in conclude(plan, self.results, None)]
        write_front_page(self.results)
        return "\n".join(lines)

    def _run(self, job):
        outputs = {name: OUTPUTS[job.step, name].format(key=job.key) for name in CHAIN[job.step].outputs}
        if job.step in ("report", "workbook", "slides"):
            Path(job.folder).mkdir(parents=True, exist_ok=True)
            for path in outputs.values():
                Path(path).touch()
        elif not all(Path(path).exists() for path in outputs.values()):
            self.computed += [job.given["drop"]] if job.step == "fit" else []
            files = {
                **{
                    name: [OUTPUTS[step, name].format(key=key) for step, key in by]
                    for name, by in job.made.items()
                },
                **{name: found.paths for name, found in job.outside.items()},
                **{f"new_{name}": [path] for name, path in outputs.items()},
            }
            params = {"settings": job.settings, "given": job.given}
            Executor().run(job, files, params, Path(f"_steps/logs/{job.key}.log"), threads=1, shared=True)

    @property
    def history(self):
        return History(self.results / self.name)

    def version(self, drop):
        return self.results / self.name / "drops" / drop / "latest"

    def summary(self, drop):
        return json.loads((self.version(drop) / "summary.json").read_bytes())

    def segments(self, drop):
        return pd.read_parquet(self.version(drop) / "assignments.parquet")["segment"]
