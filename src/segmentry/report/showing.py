"""Opening a version in a notebook, and showing things there as the page will."""

import json
from collections.abc import Mapping
from pathlib import Path

import pandas as pd
from IPython.display import display, publish_display_data
from markupsafe import Markup
from matplotlib.figure import Figure

from segmentry.common.digests import key_of
from segmentry.common.errors import SegmentryError
from segmentry.common.format_number import check_format
from segmentry.export.report_data import REPORT_DATA, ReportData
from segmentry.report.chart import Chart
from segmentry.report.markup import FOLD, NOTEBOOK_ONLY, OURS, SCOPE, macro, stylesheet
from segmentry.report.tables.look import look_of, table_html


def read_report(version: str | Path) -> ReportData:
    """The figures of the version in this folder, which have passed the gate."""
    path = Path(version, REPORT_DATA)
    try:
        stored = json.loads(path.read_bytes())
    except FileNotFoundError:
        raise SegmentryError(
            f"There is no {path}. Set `version` to a version's folder, such as results/shop/latest."
        ) from None
    check_format(stored["format"], path)
    return ReportData.model_validate(stored)


def use_report_style() -> None:
    """Gives the notebook's own view of the report the page's looks."""
    publish_display_data({"text/html": str(stylesheet(scoped=True))}, {OURS: NOTEBOOK_ONLY})


def show(*things: object, fold: str = "") -> None:
    """A DataFrame gets the report's looks, a dict of them gets tabs, and None is skipped.

    With `fold`, the page hides them behind those words. Neighbours with the same words share a fold.
    """
    for thing in things:
        if isinstance(thing, list):
            show(*thing, fold=fold)
        elif isinstance(thing, Markup):
            _publish(thing, fold)
        elif isinstance(thing, pd.DataFrame):
            look = look_of(thing)
            _publish(macro("titled", look, table_html(thing)), fold, look.half)
        elif isinstance(thing, Mapping) and all(
            f is None or isinstance(f, pd.DataFrame) for f in thing.values()
        ):
            _show_tabs({str(label): frame for label, frame in thing.items() if frame is not None}, fold)
        elif isinstance(thing, Chart):
            thing.publish(fold)
        elif thing is not None:
            display(thing, metadata={FOLD: fold})
            if isinstance(thing, Figure) and thing.canvas.manager:
                from matplotlib import pyplot

                pyplot.close(thing)  # pyplot would show its figure again at the end of the cell


def _show_tabs(frames: Mapping[str, pd.DataFrame], fold: str) -> None:
    if frames:
        looks = {label: look_of(frame) for label, frame in frames.items()}
        chosen = next((label for label, look in looks.items() if look.unfolded), next(iter(looks)))
        panels = {label: table_html(frame) for label, frame in frames.items()}
        # The longest note is the one that explains every tab's dashes.
        look = looks[chosen]._replace(note=max((look.note for look in looks.values()), key=len))
        _publish(macro("titled", look, macro("tabs", key_of(panels), panels, chosen)), fold)


def _publish(html: str, fold: str, half: bool = False) -> None:
    publish_display_data({"text/html": f"{SCOPE[0]}{html!s}{SCOPE[1]}"}, {OURS: {"half": half}, FOLD: fold})
