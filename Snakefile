import os
from pathlib import Path
from urllib.parse import quote, unquote

from segmentry.runner.jobs import Jobs
from segmentry.runner.session import FETCH_ORDER, FETCHED, UNPUBLISHED, Run

# A cluster's jobs parse this file again, and learn the results folder from the environment.
if workflow.is_main_process:
    RUN = Run(config, workflow.overwrite_configfiles, acting=not workflow.dryrun)
    RESULTS, JOBS = RUN.results, RUN.jobs
    os.environ["SEGMENTRY_RUN"] = quote(str(RESULTS))
else:
    RESULTS = Path(unquote(os.environ["SEGMENTRY_RUN"]))
    JOBS = Jobs.ordered_in(RESULTS)
CORES = workflow.resource_settings.cores or os.cpu_count()


envvars:
    "SEGMENTRY_RUN",


workdir: RESULTS


wildcard_constraints:
    key="[0-9a-f]{16}",


rule all:
    """Every study that has its data."""
    input:
        lambda _: RUN.targets(checkpoints.fetch.get),


rule reproduce:
    """The published studies. Fails if one lacks its data or misses its figures."""
    input:
        lambda _: RUN.targets(checkpoints.fetch.get, reproduce=True),


rule unpublished:
    """A published version is no rule's output. This job makes sure that the hooks below run."""
    output:
        touch(UNPUBLISHED),
    localrule: True


include: "workflow/rules/prepare.smk"
include: "workflow/rules/model.smk"
include: "workflow/rules/deliver.smk"


onsuccess:
    RUN.finish(succeeded=True)


onerror:
    RUN.finish(succeeded=False)
