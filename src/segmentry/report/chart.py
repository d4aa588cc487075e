"""Matplotlib figures in the report's style, which know their titles and alternative texts."""

import io
import textwrap
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Literal, NamedTuple

import matplotlib.style
from IPython.display import publish_display_data
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

from segmentry.common.wording import number, shortened
from segmentry.report.markup import FOLD, NOTEBOOK_ONLY, OURS, text_width
from segmentry.report.palette import INK, LINE, MUTED

_STYLE: Any = {
    "svg.fonttype": "none",  # the browser draws the text, in any script
    "svg.hashsalt": "segmentry",
    "text.parse_math": False,  # a $ in a name is a dollar
    "text.hinting": "none",  # text is only measured here
    "font.size": 10,
    "text.color": INK,
    "axes.edgecolor": MUTED,
    "axes.labelcolor": INK,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.titley": 1.0,  # left to itself, matplotlib lays out every tick again to place a title
    "grid.color": LINE,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "legend.frameon": False,
}
SMALL = 9  # points, the least in a figure, so that three small plots can be printed side by side
TITLE_BAND = 0.5  # inches above a plot, which the page cuts off to write the title itself
Layout = Literal["half", "wide", "three", "multiples", "doubled"]  # the stylesheet's names


class Panel(NamedTuple):
    """A part of a figure that the page shows on its own, so that a grid can wrap on a phone."""

    title: str | Text  # it states the finding. Drawn text is read when shown, so a user's change counts
    alt: str
    box: tuple[float, float, float, float]  # left, top, width and height, as shares of the figure
    note: str = ""
    subtitle: str = ""


class Chart(Figure):
    """A Figure like any other. Sizes are in inches, and fixed: an automatic layout draws everything twice."""

    def __init__(self, width: float, height: float, arrangement: Layout = "half") -> None:
        super().__init__((width, height))
        self.arrangement = arrangement
        self.panels: list[Panel] = []
        self.heading, self.note, self.key = "", "", Markup()  # above a grid of panels
        self._title_places: dict[Axes, tuple[float, int]] = {}  # where a title starts, and its letters a line

    def box(self, left: float, top: float, width: float, height: float) -> tuple[float, float, float, float]:
        across, down = self.get_size_inches().tolist()
        return left / across, top / down, width / across, height / down

    def add_plot(
        self,
        title: str,
        alt: str,
        note: str,
        size: tuple[float, float],
        corner: tuple[float, float] = (0, 0),
        margins: tuple[float, float] = (0.8, 0.5),
    ) -> Axes:
        """A panel with Axes of its own. The margins are on its left and below it."""
        (width, height), (x, y), (left, bottom) = size, corner, margins
        inner_width, inner_height = plot_size(size, margins)
        x0, top, across, down = self.box(x + left, y + TITLE_BAND + 0.1, inner_width, inner_height)
        axes = self.add_axes((x0, 1 - top - down, across, down))
        # Fixed places for the labels spare matplotlib from measuring the ticks.
        axes.xaxis.set_label_coords(0.5, -(bottom - 0.2) / inner_height)
        axes.yaxis.set_label_coords(-(left - 0.2) / inner_width, 0.5)
        self._title_places[axes] = -(left - 0.05) / inner_width, round(11 * width)
        self.panels.append(
            Panel(self._entitle(axes, title), alt, self.box(x, y + TITLE_BAND, width, height), note)
        )
        return axes

    def _entitle(self, axes: Axes, title: str) -> Text:
        start, letters = self._title_places[axes]
        wrapped = textwrap.fill(printable(title), letters, break_on_hyphens=False, break_long_words=False)
        for side in ("left", "right"):
            axes.set_title("", loc=side)
        return axes.set_title(wrapped, size=10, weight="bold", ha="left", pad=13, x=start, y=1.0)

    def svg(self) -> str:
        buffer = io.StringIO()
        with styled():
            self.savefig(
                buffer, format="svg", dpi=150, metadata=dict.fromkeys(["Date", "Creator", "Type", "Format"])
            )
        svg = buffer.getvalue()
        return svg[svg.index("<svg") :].replace("'DejaVu Sans', ", "system-ui, ")

    def _ipython_display_(self) -> None:
        self.publish()

    def publish(self, fold: str = "") -> None:
        def words(title: str | Text) -> str:
            return title if isinstance(title, str) else title.get_text().replace("\n", " ")

        # A title that a user has set lies lower than ours, where the page would cut through it.
        for axes in self._title_places:
            self._entitle(axes, axes.get_title("left") or axes.get_title("right") or axes.get_title())
        if self.heading:
            above = Markup("<h3>{}</h3><p>{}</p>").format(self.heading, self.note)
            publish_display_data({"text/html": str(above)}, {OURS: NOTEBOOK_ONLY})
        described = {
            "panels": [panel._replace(title=words(panel.title))._asdict() for panel in self.panels],
            "inches": self.get_size_inches().tolist(),
            "arrangement": self.arrangement,
            "heading": self.get_suptitle() or self.heading,
            "note": self.note,
            "key": str(self.key),
        }
        publish_display_data(
            {"image/svg+xml": self.svg(), "text/plain": "<Figure>"}, {OURS: described, FOLD: fold}
        )


def plot_size(size: tuple[float, float], margins: tuple[float, float]) -> tuple[float, float]:
    """Of a panel's Axes."""
    return size[0] - margins[0] - 0.2, size[1] - margins[1] - 0.1


@contextmanager
def styled() -> Iterator[None]:
    """The report's style, whatever the user's own is. As a decorator, it holds while a figure is made."""
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        # About how seaborn calls matplotlib and pandas, which a reader of the notebook cannot mend.
        warnings.filterwarnings("ignore", category=DeprecationWarning)
        yield


def one_plot(
    title: str,
    alt: str,
    note: str,
    size: tuple[float, float] = (4.8, 3.1),
    left: float = 0.8,
    bottom: float = 0.5,
) -> tuple[Chart, Axes]:
    chart = Chart(size[0], size[1] + TITLE_BAND)
    return chart, chart.add_plot(title, alt, note, size, margins=(left, bottom))


def short_number(value: float, _: object = None) -> str:
    """For ticks."""
    for size, letter in [(1e12, "T"), (1e9, "bn"), (1e6, "M"), (1e3, "k")]:
        if abs(value) >= size * (10 if letter == "k" else 1):
            return f"{value / size:.4g}{letter}".replace("-", "−")
    return number(value) if abs(value) >= 1000 else f"{value:.6g}".replace("-", "−")


def printable(text: str) -> str:
    """Control characters are not allowed in SVG."""
    return "".join(letter if letter.isprintable() or letter == "\xa0" else " " for letter in text)


def axis_labels(labels: Mapping[str, str], most: int) -> dict[str, str]:
    """Short enough for `most` Latin letters, and distinct."""
    letters = {name: most * len(label) // max(text_width(label), 1) for name, label in labels.items()}
    short = {count: shortened(labels, count) for count in set(letters.values())}
    return {name: printable(short[count][name]) for name, count in letters.items()}
