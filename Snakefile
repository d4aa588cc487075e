# The steps and their order are stated in src/segmentry/steps/chain.py. The rules say where the files go.
from segmentry.runner.jobs import Jobs
from segmentry.runner.session import Session

if workflow.is_main_process:
    SESSION = Session(workflow, config)
    JOBS = SESSION.jobs

    rule all:
        """Every study that has its data."""
        input:
            *SESSION.targets(checkpoints),

    rule reproduce:
        """The papers' studies. Fails if one lacks its data or misses its figures."""
        input:
            *SESSION.targets(checkpoints, papers_only=True),

    include: "workflow/rules/session.smk"

else:
    # A cluster's jobs parse this file again, and learn the results folder from the environment.
    JOBS = Jobs.of_live_run(workflow)


envvars:
    "SEGMENTRY_RUN",


wildcard_constraints:
    key="[0-9a-f]{16}",


include: "workflow/rules/read.smk"
include: "workflow/rules/model.smk"
include: "workflow/rules/deliver.smk"
