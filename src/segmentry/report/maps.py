"""The rows as points, coloured by segment."""

import numpy as np
from matplotlib.axes import Axes

from segmentry.common.arrays import Array
from segmentry.common.names import require_column
from segmentry.common.wording import percent
from segmentry.report.canvas import Picture, drawing, printable, short_number
from segmentry.report.palette import colour, text_on
from segmentry.report.view import PLOTTED_ROWS, View
from segmentry.scale.recipe import principal_components

_CAPTION = "Each dot is a row{}, and each numbered circle is a segment's centre."


def segment_maps(view: View) -> list[Picture]:
    recipe, settings = view.findings.model.recipe, view.findings.study.profile
    maps = []
    if settings.longitude and settings.latitude:
        names = [
            require_column(name, view.values, "profile") for name in (settings.longitude, settings.latitude)
        ]
        maps.append(_geography(view, names))
    if len(recipe.numbers) == 2 == len(recipe.features):
        maps.append(_two_features(view))
    elif len(recipe.sources) > 1:
        maps.append(_components(view))
    return maps


def _scatter(axes: Axes, view: View, points: Array, most: int = PLOTTED_ROWS) -> None:
    shown, segment = points[:most], view.segment[: len(points)]
    colours = {number: colour(found.colour) for number, found in view.segments.items()}
    size = float(np.clip(9000 / len(shown), 4, 22))
    axes.scatter(
        shown[:, 0],
        shown[:, 1],
        s=size,
        c=[colours[n] for n in segment[:most]],
        linewidths=0,
        alpha=0.7,
        rasterized=True,
    )
    for number in np.unique(segment[segment > 0]):
        x, y = np.nanmean(points[segment == number], axis=0)
        axes.scatter(x, y, s=260, c=colours[number], edgecolors="white", linewidths=1.8, zorder=3)
        axes.text(
            x,
            y,
            str(number),
            ha="center",
            va="center_baseline",
            color=text_on(colours[number]),
            weight="bold",
        )


def _caption(view: View, most: int = PLOTTED_ROWS) -> str:
    return _CAPTION.format(f" from a sample of {most:,}" if len(view.segment) > most else "")


def _geography(view: View, names: list[str]) -> Picture:
    places = view.values.loc[view.swept, names].to_numpy()
    spread = sum(view.findings.profile.column(name).separation for name in names) / 2
    title = (
        "The segments occupy different places" if spread > 0.5 else "Location explains little of the segments"
    )
    picture = Picture(title, "A map by longitude and latitude, coloured by segment.", _caption(view, 20_000))
    with drawing(picture, 4.8, 4.4) as axes:
        _scatter(axes, view, places, 20_000)
        axes.set_aspect(1 / max(np.cos(np.radians(np.nanmedian(places[:, 1]))), 0.2), "datalim")
        axes.set(xlabel="longitude", ylabel="latitude")
    return picture


def _two_features(view: View) -> Picture:
    first, second = (view.labels[name] for name in view.findings.model.recipe.features)
    title = f"With only {first} and {second} as features, this is the whole picture"
    picture = Picture(
        title, f"A scatter plot of {second} against {first}, coloured by segment.", _caption(view)
    )
    with drawing(picture, 4.8, 4.4) as axes:
        _scatter(axes, view, view.model_values.to_numpy())
        axes.set(xlabel=printable(first), ylabel=printable(second))
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(short_number)
    return picture


def _components(view: View) -> Picture:
    recipe = view.findings.model.recipe
    scaled = recipe.axes(view.model_values[:20_000])
    projection = principal_components(scaled, 2)
    shown, (first, second) = sum(projection.variance), projection.variance
    title = f"Two axes show {percent(shown)} of the variation"
    title += ", so segments that overlap here may lie apart in the rest" if shown < 0.8 else ""
    leaders = [view.labels[recipe.sources[np.abs(loadings).argmax()]] for loadings in projection.loadings.T]
    caption = (
        f"{_caption(view)} The axes are principal components, "
        f"led by {leaders[0]} (across) and {leaders[1]} (up)."
    )
    picture = Picture(title, "The rows on their first two principal components, coloured by segment.", caption)
    with drawing(picture, 4.8, 4.4) as axes:
        _scatter(axes, view, projection.apply(scaled))
        axes.set(
            xlabel=f"component 1: {first:.1%} of the variance",
            ylabel=f"component 2: {second:.1%} of the variance",
        )
    return picture
