"""Templates. Everything that goes into one is escaped, so text from the data stays text."""

import re
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from segmentry.common import wording
from segmentry.config.methods import METHODS
from segmentry.report import palette

TEMPLATES = Path(__file__).parent / "templates"
VERDICTS = {
    "natural": "natural groups",
    "reproducible": "reproducible cuts",
    "arbitrary": "arbitrary cuts",
}


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
    )
    environment.filters |= {
        "number": wording.number,
        "percent": lambda share: "–" if share is None or share != share else wording.percent(share),
        "fixed": lambda value, digits=2: (
            "–" if value is None or value != value else f"{value:,.{digits}f}".replace("-", "−")
        ),
        "counted": wording.counted,
        "listed": wording.listed,
        "colour": palette.colour,
        "text_on": palette.text_on,
        "heat": palette.heat,
    }
    environment.globals |= {"zip": zip, "VERDICTS": VERDICTS, "METHODS": METHODS}
    return environment


def render(template: str, **values: object) -> Markup:
    page = _environment().get_template(f"{template}.html.j2").render(values)
    return Markup(re.sub(r"\n\s+", "\n", page).lstrip())


def stylesheet() -> Markup:
    return Markup("<style>{}</style>").format(Markup((TEMPLATES / "style.css").read_text(encoding="utf-8")))
