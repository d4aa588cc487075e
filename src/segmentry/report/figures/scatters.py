"""The rows as dots, coloured by segment."""

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from segmentry.common.wording import percent
from segmentry.export.report_data import ReportData, Scatter
from segmentry.report.chart import Chart, axis_labels, one_plot, short_number, styled
from segmentry.report.palette import colour, text_on

SIZE = (4.8, 4.4)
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
    axes.set_aspect(1 / max(np.cos(np.radians(np.median([dot[1] for dot in found.dots]))), 0.2), "datalim")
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
        return f"Each dot is one {noun.one}{sample}, and each numbered circle is a segment's centre."
    return (
        f"Each dot is the average of {report.min_rows} or more neighbouring {noun.many}{sample}, "
        "and those that lie alone are not drawn. Each numbered circle is a segment's centre."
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
    shades = [colours[number] for number in found.centres]
    x, y = np.transpose(list(found.centres.values()))
    axes.scatter(x, y, s=260, c=shades, edgecolors="white", linewidths=1.8, zorder=3)
    for (number, centre), shade in zip(found.centres.items(), shades, strict=True):
        axes.text(
            *centre, str(number or "–"), ha="center", va="center_baseline", color=text_on(shade), weight="bold"
        )
    axes.margins(0.07)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10]))
        axis.set_major_formatter(short_number)
