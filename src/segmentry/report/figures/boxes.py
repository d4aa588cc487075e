"""Box plots from five numbers each, since the report has no rows."""

from typing import Any

import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes


def draw_boxes(axes: Axes, boxes: pd.DataFrame, thickness: float, median: dict[str, Any]) -> None:
    """`boxes` has a line per box: its `place` on the y axis, its `colour`, and `five` numbers in a list.

    The quartiles of five numbers are the middle three, so seaborn draws exactly these.
    """
    boxes = boxes.sort_values("place")
    closest = boxes["place"].diff().min() if len(boxes) > 1 else 1  # seaborn measures thickness in this
    lines, patches = len(axes.lines), len(axes.patches)
    sns.boxplot(
        boxes.explode("five").astype({"five": float}),
        x="five",
        y="place",
        orient="y",
        native_scale=True,
        whis=(0, 100),
        width=thickness / closest,
        showcaps=False,
        showfliers=False,
        linewidth=1.1,
        medianprops=median,
        ax=axes,
    )
    # Colouring afterwards is several times quicker than a hue, which seaborn draws level by level.
    added = axes.lines[lines:]
    for place, (box, shade) in enumerate(zip(axes.patches[patches:], boxes["colour"], strict=True)):
        box.set_color(shade)
        for whisker in added[3 * place : 3 * place + 2]:
            whisker.set_color(shade)
