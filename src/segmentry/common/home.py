"""Where the workflow's own files are: beside `src` in a checkout, and inside the package in a wheel."""

from pathlib import Path

PACKAGE = Path(__file__).parents[1]
HOME = PACKAGE / "pipeline" if (PACKAGE / "pipeline").is_dir() else PACKAGE.parents[1]
REPORT_NOTEBOOK = HOME / "notebooks" / "report.ipynb"
