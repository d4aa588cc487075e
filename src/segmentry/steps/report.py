"""Runs the report's notebook on a version's folder, and makes one page of it."""

from pathlib import Path

import nbformat

from segmentry.common.home import REPORT_NOTEBOOK
from segmentry.report.kernel import KERNEL
from segmentry.report.page import notebook_page


def write_report(version: Path, notebook: Path, executed: Path, page: Path, title: str) -> None:
    # With "." for the folder, the copy runs again wherever the version goes, and names none of the user's
    # paths.
    shipped = notebook.samefile(REPORT_NOTEBOOK)
    # Ours has this value already. A second cell that set it would undo a reader's change to the first.
    done = KERNEL.execute(notebook, {} if shipped else {"version": "."}, cwd=version, trusted=shipped)
    executed.write_text(nbformat.writes(done) + "\n", encoding="utf-8")
    page.write_text(notebook_page(done, title), encoding="utf-8")
