"""Runs the report notebook, and makes one page of it."""

from pathlib import Path

from segmentry.common.home import HOME
from segmentry.report.notebook import execute
from segmentry.report.page import notebook_page
from segmentry.runner.job import Job, run_step


def main(job: Job) -> None:
    staged = Path(job.order.folder("export"))
    notebook = execute(HOME / "notebooks" / "report.ipynb", job.out / "report.ipynb", {"version": "."}, staged)
    page = notebook_page(notebook, title=job.study.title or job.order.manifest.study)
    (job.out / "report.html").write_text(page, encoding="utf-8")


if __name__ == "__main__":
    run_step("report", main)
