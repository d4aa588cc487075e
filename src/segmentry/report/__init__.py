"""The report: what its notebook calls, and the page that is made of the notebook.

It reads nothing but a version's folder. The front page uses its templates too, so importing it stays cheap.
"""

import importlib
import sys
from types import ModuleType
from typing import Any


def warm_up() -> None:
    """Pays for the imports, fonts and templates that the notebook needs, before there is a version to show."""
    import gc

    import matplotlib_inline.backend_inline  # noqa: F401

    from segmentry.export.report_data import ReportData
    from segmentry.report import chart, markup

    _import_seaborn()
    for module in ("figures", "prose", "showing", "tables"):
        importlib.import_module(f"{__name__}.{module}")
    ReportData.model_rebuild()
    markup.compile_templates()
    with chart.styled():
        blank = chart.Chart(1, 1)
        blank.add_subplot().set_title("A", weight="bold")
    blank.svg()
    gc.freeze()  # the libraries' objects would otherwise be walked again and again while figures are drawn


def _import_seaborn() -> None:
    """Without scipy.stats, which takes as long as pandas, for one function that only a user's cell may call."""

    def gaussian_kde(*arguments: Any, **options: Any) -> Any:
        return importlib.import_module("scipy.stats").gaussian_kde(*arguments, **options)

    stand_in = ModuleType("scipy.stats")
    vars(stand_in).update(gaussian_kde=gaussian_kde)
    sys.modules.setdefault("scipy.stats", stand_in)
    try:
        importlib.import_module("seaborn")
    finally:
        if sys.modules["scipy.stats"] is stand_in:
            del sys.modules["scipy.stats"]
