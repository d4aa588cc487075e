"""The rows as dots, coloured by segment."""

from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Affine2D

from segmentry.common.arrays import Array
from segmentry.common.wording import percent
from segmentry.export.report_data import ReportData, Scatter
from segmentry.report.chart import Chart, axis_labels, one_plot, short_number, styled
from segmentry.report.palette import INK, colour, text_on

SIZE = (4.8, 4.4)
CIRCLE = 18  # points across a centre's circle, with its rim
GOLDEN = 2.4  # radians: the turn that spreads a spiral's points evenly
INK_AREA = 9000  # square points, shared among the dots
RASTER_FROM = 300  # dots, past which a bitmap is smaller and quicker than their outlines


@styled()
def geography(report: ReportData) -> Chart | None:
    """Where profile.longitude and profile.latitude are set."""
    if not (found := next((found for found in report.scatters if found.kind == "geography"), None)):
        return None
    across, up = (percent(report.profile.column(name).separation) for name in found.columns)
    title = f"The segments account for {across} of the variation in longitude, and {up} in latitude"
    chart, axes = one_plot(
        title, "A map by longitude and latitude, coloured by segment.", _note(report, found), SIZE
    )
    _draw(axes, report, found, "longitude", "latitude")
    return chart


@styled()
def segment_scatter(report: ReportData) -> Chart | None:
    """On the features, if there are two, and otherwise on their first two principal components."""
    if not (found := next((found for found in report.scatters if found.kind != "geography"), None)):
        return None
    first, second = (report.labels.get(name, name) for name in found.columns)
    note = _note(report, found)
    if found.kind == "features":
        title = f"With only {first} and {second} as features, this is the whole picture"
        alt = f"A scatter plot of {second} against {first}, coloured by segment."
        names = [axis_labels(report.labels, 44)[name] for name in found.columns]
    else:
        title = f"Two axes show {percent(min(sum(found.variance), 1))} of the variation"
        title += (
            ", so segments that overlap here may lie apart in the rest" if sum(found.variance) < 0.8 else ""
        )
        alt = f"The {report.profile.noun.many} on their first two principal components, coloured by segment."
        note += f" The axes are principal components, led by {first} (across) and {second} (up)."
        names = [
            f"component {place}: {share:.1%} of the variance" for place, share in enumerate(found.variance, 1)
        ]
    chart, axes = one_plot(title, alt, note, SIZE)
    _draw(axes, report, found, *names)
    return chart


def _note(report: ReportData, found: Scatter) -> str:
    noun = report.profile.noun
    sample = f" from a sample of {found.rows:,}" if found.rows < report.profile.fitted * 0.99 else ""
    if report.min_rows == 1:
        return f"Each dot is one {noun.one}{sample}, and each numbered circle marks a segment's centre."
    return (
        f"Each dot is the average of {report.min_rows} or more neighbouring {noun.many}{sample}, "
        "and those that lie alone are not drawn. Each numbered circle marks a segment's centre."
    )


def _draw(axes: Axes, report: ReportData, found: Scatter, across: str, up: str) -> None:
    dots = pd.DataFrame(found.dots, columns=["x", "y", "segment", "rows"])
    dots = dots.sample(frac=1, random_state=0)  # so that no segment covers the others
    colours = {number: colour(segment.colour) for number, segment in report.segments.items()}
    size = float(np.clip(INK_AREA / len(dots), 4, 22 * report.min_rows))
    axes.set(xlabel=across, ylabel=up, xticks=[], yticks=[])
    sns.scatterplot(
        dots,
        x="x",
        y="y",
        hue="segment",
        palette=colours,
        legend=False,
        s=size,
        linewidth=0,
        alpha=0.65,
        rasterized=len(dots) > RASTER_FROM,
        ax=axes,
    )
    axes.margins(0.07)
    if found.kind == "geography":
        axes.set_aspect(1 / max(np.cos(np.radians(dots["y"].median())), 0.2), "datalim")
    if centres := {number: centre for number, centre in found.centres.items() if number}:  # noise has none
        _mark_centres(axes, centres, colours)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10]))
        axis.set_major_formatter(short_number)


def _mark_centres(axes: Axes, centres: dict[int, tuple[float, float]], colours: dict[int, str]) -> None:
    """A circle that would cover another stands aside, on a line to its centre."""
    axes.update_datalim(list(centres.values()))
    axes.autoscale_view()
    axes.apply_aspect()
    to_points = axes.transData + Affine2D().scale(72 / axes.figure.dpi)
    places = to_points.inverted().transform(_apart(to_points.transform(list(centres.values()))))
    unscaled: dict[str, Any] = {"scalex": False, "scaley": False, "clip_on": False}
    for (number, centre), (x, y) in zip(centres.items(), places, strict=True):
        shade = colours[number]
        axes.plot(*np.transpose([centre, (x, y)]), ".-", color=INK, linewidth=0.8, zorder=2.5, **unscaled)
        axes.plot(x, y, "o", color=shade, ms=CIRCLE - 2, mec="white", mew=1.8, zorder=3, **unscaled)
        axes.text(x, y, str(number), ha="center", va="center_baseline", color=text_on(shade), weight="bold")


def _apart(wanted: Array) -> Array:
    """Each in turn takes the nearest free place, on a spiral that has room for all."""
    steps = np.arange(40 * len(wanted))
    spiral = CIRCLE / 4 * np.sqrt(steps)[:, None] * np.c_[np.cos(GOLDEN * steps), np.sin(GOLDEN * steps)]
    places = wanted.copy()
    for at in range(1, len(places)):
        options = wanted[at] + spiral
        room = np.linalg.norm(options[:, None] - places[:at], axis=2).min(axis=1)
        places[at] = options[np.argmax(room >= CIRCLE)]
    return places
