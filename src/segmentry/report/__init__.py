"""The report: what its notebook calls, and the page that is made of the notebook.

It reads nothing but a version's folder. The front page uses its templates too, so importing it stays cheap.
"""


def warm_up() -> None:
    """Pays for the imports, fonts and templates that the notebook needs, before there is a version to show."""
    import gc
    import importlib

    import matplotlib_inline.backend_inline  # noqa: F401

    from segmentry.export.report_data import ReportData
    from segmentry.report import chart, markup

    for module in ("figures", "prose", "showing", "tables"):
        importlib.import_module(f"{__name__}.{module}")
    ReportData.model_rebuild()
    markup.compile_templates()
    with chart.styled():
        blank = chart.Chart(1, 1)
        blank.add_subplot().set_title("A", weight="bold")
    blank.svg()
    gc.freeze()  # the libraries' objects would otherwise be walked again and again while figures are drawn
