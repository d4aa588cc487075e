"""Runs the report's notebook on a version's folder, and makes one page of it."""

from pathlib import Path

import nbformat

from segmentry.common.home import REPORT_NOTEBOOK
from segmentry.report.kernel import KERNEL
from segmentry.report.page import notebook_page


def write_report(version: Path, notebook: Path, executed: Path, page: Path, title: str) -> None:
    # With "." for the folder, the copy runs again wherever the version goes, and names none of the user's
    # paths.
    done = KERNEL.execute(notebook, {"version": "."}, cwd=version, trusted=notebook.samefile(REPORT_NOTEBOOK))
    executed.write_text(nbformat.writes(done) + "\n", encoding="utf-8")
    page.write_text(notebook_page(done, title), encoding="utf-8")
