"""A version's files and its page, made without Snakemake or a kernel."""

from unittest.mock import patch

import nbformat
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from support import ROOT
from traitlets.config import Config

from segmentry.clean.cleaning import FrameRows, clean
from segmentry.config.load import load_study
from segmentry.export.files import write_version
from segmentry.export.findings import Findings
from segmentry.fit.fitting import fit_model
from segmentry.ingest.table import type_frame, wanted_types
from segmentry.model.build import build_model
from segmentry.profile.assignment import assign
from segmentry.profile.describe import profile
from segmentry.profile.rules_of_thumb import find_rules_of_thumb
from segmentry.report.page import notebook_page
from segmentry.scale.scaling import scale
from segmentry.sweep.sweeping import sweep_method


def write_files(frame, settings, folder):
    """Returns each row's segment."""
    study = load_study(settings)
    typed, reading = type_frame(frame, study.read, wanted_types(study.columns))
    sample, cleaning = clean(FrameRows(typed), reading, study)
    recipe, space = scale(sample, cleaning, study)
    sweeps = [sweep_method(space, method, study, 1) for method in study.methods]
    fit = fit_model(space, sweeps, study, 1)
    model = build_model(sample, cleaning, recipe, fit, study, drop="")
    placed, totals, _ = assign(typed, 0, cleaning, model)
    found, model = profile(sample, cleaning, model, fit, totals, None, study)
    findings = Findings(study, cleaning, sweeps, fit, model, found, sample=sample, recipe=recipe)
    rulebook = find_rules_of_thumb(sample, cleaning, model, 1, study.report.min_rows)
    write_version(folder, findings, rulebook, lambda: iter([model.table(placed, None, 1)]))
    return placed.segment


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
