"""Makes the slides of a version's folder."""

from pathlib import Path

from segmentry.export.report_data import REPORT_DATA, ReportData
from segmentry.slides.story import write_slides


def make_slides(version: Path, deck: Path) -> None:
    write_slides(ReportData.load(version / REPORT_DATA), deck)
