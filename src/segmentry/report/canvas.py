"""Figures in the report's style, as images with a title and alternative text."""

import base64
import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from segmentry.common.wording import ellipsised, number
from segmentry.report.palette import INK, LINE, MUTED

_STYLE: Any = {
    "svg.fonttype": "none",  # the browser draws the text, in any script
    "svg.hashsalt": "segmentry",
    "text.parse_math": False,  # a $ in a name is a dollar
    "font.size": 10,
    "text.color": INK,
    "axes.edgecolor": MUTED,
    "axes.labelcolor": INK,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": LINE,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "legend.frameon": False,
}


@dataclass
class Picture:
    title: str  # states the finding
    alt: str
    caption: str = ""
    source: str = ""
    width: int = 0


@contextmanager
def drawing(
    picture: Picture, width: float = 4.8, height: float = 3.1, left: float = 0.8, bottom: float = 0.5
) -> Iterator[Axes]:
    """Sizes are in inches. Fixed margins, since an automatic layout would draw everything twice."""
    with matplotlib.rc_context({**matplotlib.rcParamsDefault, **_STYLE}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        figure = Figure((width, height))
        yield figure.add_axes(
            (left / width, bottom / height, 1 - (left + 0.18) / width, 1 - (bottom + 0.12) / height)
        )
        buffer = io.StringIO()
        figure.savefig(
            buffer, format="svg", dpi=150, metadata=dict.fromkeys(["Date", "Creator", "Type", "Format"])
        )
    svg = buffer.getvalue()
    svg = svg[svg.index("<svg") :].replace("'DejaVu Sans', ", "system-ui, ")
    picture.source = "data:image/svg+xml;base64," + base64.b64encode(svg.encode()).decode()
    picture.width = round(width * 110)


def short_number(value: float, _: object = None) -> str:
    """For ticks."""
    for size, letter in [(1e12, "T"), (1e9, "bn"), (1e6, "M"), (1e3, "k")]:
        if abs(value) >= size * (10 if letter == "k" else 1):
            return f"{value / size:.4g}{letter}".replace("-", "−")
    return number(value) if abs(value) >= 1000 else f"{value:.4g}".replace("-", "−")


def printable(text: str, most: int = 40) -> str:
    """Control characters are not allowed in SVG."""
    return ellipsised("".join(letter if letter.isprintable() else " " for letter in text), most)
