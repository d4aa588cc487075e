"""Templates. Everything that goes into one is escaped, so text from the data stays text."""

import math
import unicodedata
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from segmentry.common import wording
from segmentry.config.methods import METHODS
from segmentry.report import palette

TEMPLATES = Path(__file__).parent / "templates"
NAMED_UP_TO = 7  # segments: past that, a table's headings have room for their numbers only
# In a notebook, this key of an output's metadata marks it as Segmentry's, and says how the page places it.
OURS, NOTEBOOK_ONLY = "segmentry", {"page": False}
FOLD = "segmentry_fold"  # the key of the words that unfold an output, whoever made it
SCOPE = '<div class="segmentry">', "</div>"  # keeps the stylesheet from restyling Jupyter itself
VERDICTS = {
    "natural": "natural groups",
    "reproducible": "reproducible cuts",
    "arbitrary": "arbitrary cuts",
}


def share_text(share: float | None) -> str:
    return "–" if share is None or math.isnan(share) else wording.percent(share)


def fixed_text(value: float | None, digits: int = 2) -> str:
    return "–" if value is None or not math.isfinite(value) else f"{value:,.{digits}f}".replace("-", "−")


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        auto_reload=False,
    )
    environment.filters |= {
        "number": wording.number,
        "percent": share_text,
        "fixed": fixed_text,
        "capital": wording.capital,
        "counted": wording.counted,
        "weighted_note": wording.weighted_note,
        "listed": wording.listed,
        "colour": palette.colour,
        "text_on": palette.text_on,
        "heat": palette.heat,
    }
    environment.globals["percent_range"] = wording.percent_range
    environment.globals |= {"NAMED_UP_TO": NAMED_UP_TO, "VERDICTS": VERDICTS, "METHODS": METHODS}
    return environment


def render(template: str, **values: object) -> Markup:
    page = _environment().get_template(f"{template}.html.j2").render(values)
    return Markup(page.lstrip())


def macro(name: str, *arguments: object) -> Markup:
    """One of those in parts.html.j2."""
    return Markup(getattr(_environment().get_template("parts.html.j2").module, name)(*arguments))


def compile_templates() -> None:
    for path in TEMPLATES.glob("*.j2"):
        _environment().get_template(path.name)


def stylesheet(scoped: bool = False) -> Markup:
    css = (TEMPLATES / "style.css").read_text(encoding="utf-8")
    return Markup(f"<style>@scope (.segmentry) {{{css}}}</style>" if scoped else f"<style>{css}</style>")


def text_width(text: str) -> int:
    """In Latin letters. A Chinese one takes two."""
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in text)
