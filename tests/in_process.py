"""A version's files and its page, made without Snakemake or a kernel."""

from unittest.mock import patch

import nbformat
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from support import ROOT
from traitlets.config import Config

from segmentry import segment
from segmentry.report.page import notebook_page


def write_files(frame, settings, folder, previous=None):
    """Returns each row's segment."""
    result = segment(frame, settings, previous)
    result._chain.run("export", version=folder)  # `write` would also start a kernel
    result._chain.run("workbook", version=folder, book=folder / "segments.xlsx")
    return result.assignments["segment"].to_numpy()


def run_notebook(folder):
    """The shipped notebook with its outputs, which are also written to the folder with the page."""
    notebook = nbformat.read(ROOT / "notebooks/report.ipynb", 4)
    shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
    shell.user_ns["version"] = str(folder)
    for cell in [cell for cell in notebook.cells[1:] if cell.cell_type == "code"]:

        def record(_, data, metadata=None, outputs=cell.outputs, **__):
            outputs.append(nbformat.v4.new_output("display_data", data, metadata=metadata or {}))

        with patch.object(DisplayPublisher, "publish", record):
            shell.run_cell(cell.source.replace("%matplotlib inline", "")).raise_error()
    InteractiveShell.clear_instance()
    nbformat.write(notebook, folder / "report.ipynb")
    (folder / "report.html").write_text(notebook_page(notebook, "Report"), encoding="utf-8")
    return notebook
