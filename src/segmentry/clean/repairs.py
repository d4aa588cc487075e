"""The second stage of the recipe: fills for blanks and bounds for outliers."""

from enum import IntFlag

import numpy as np
import pandas as pd

from segmentry.clean.tails import automatic_bounds
from segmentry.common.arrays import Array
from segmentry.common.errors import SegmentryError
from segmentry.common.names import require_column
from segmentry.common.records import Record
from segmentry.common.threads import map_threads
from segmentry.common.weighing import copied
from segmentry.config.table import CleanSettings, OutlierSettings

DEFAULT_THRESHOLDS = {"percentile": 99.0, "iqr": 1.5, "zscore": 3.0}


class Flag(IntFlag):
    FILLED = 1
    OUT_OF_BOUNDS = 2
    UNSEEN_LEVEL = 4
    FAR = 8
    LEFT_OUT_DUPLICATE = 16
    LEFT_OUT_BLANK = 32
    LEFT_OUT_OUTLIER = 64


class NumberRepair(Record):
    fill: float
    low: float | None
    high: float | None

    def outside(self, values: Array) -> Array:
        low = -np.inf if self.low is None else self.low
        high = np.inf if self.high is None else self.high
        return (values < low) | (values > high)


class Repairs(Record):
    numbers: dict[str, NumberRepair]
    drop_blanks: bool
    drop_outliers: bool

    def apply(self, name: str, values: Array, clip: bool = True) -> Array:
        repair = self.numbers[name]
        filled = np.where(np.isnan(values), repair.fill, values)
        return filled if self.drop_outliers or not clip else np.clip(filled, repair.low, repair.high, filled)

    def flags(self, features: pd.DataFrame) -> Array:
        blank, outside = np.zeros((2, len(features)), bool)
        for name, column in features.items():
            if name in self.numbers:
                values = column.to_numpy()
                blank |= np.isnan(values)
                outside |= self.numbers[name].outside(values)
            else:
                blank |= column.array.isna()
        return blank * np.uint8(Flag.FILLED) | outside * np.uint8(Flag.OUT_OF_BOUNDS)

    def left_out(self, flags: Array) -> Array:
        """The flags that say why rows with these flags take no part in a fit."""
        blank = (flags & Flag.FILLED.value > 0) & self.drop_blanks
        outlier = (flags & Flag.OUT_OF_BOUNDS.value > 0) & self.drop_outliers
        reasons: Array = blank * np.uint8(Flag.LEFT_OUT_BLANK) | outlier * np.uint8(Flag.LEFT_OUT_OUTLIER)
        return reasons


def learn_repairs(features: pd.DataFrame, weights: Array, settings: CleanSettings, threads: int = 1) -> Repairs:
    """The case weights move the fills. Bounds go by rows, since a heavy row's slip is still a slip."""
    outliers = settings.outliers
    numbers = list(features.select_dtypes("number"))
    bounded = numbers
    if outliers.columns is not None:
        bounded = [require_column(name, numbers, "clean.outliers.columns") for name in outliers.columns]
    columns = {name: features[name].to_numpy() for name in numbers}

    def learn(name: str) -> NumberRepair:
        values = columns[name][present := ~np.isnan(columns[name])]
        if not len(values):
            raise SegmentryError(
                f"The feature '{name}' has no values. Fill it in, or add it to columns.ignore."
            )
        low, high = _bounds(values, outliers) if name in bounded else (None, None)
        cases = values[copied(weights[present])]
        fill = {"median": np.median, "mean": np.mean, "zero": lambda _: 0.0}[settings.fill](cases)  # type: ignore[operator]
        return NumberRepair(
            fill=fill,
            low=None if outliers.side == "upper" else low,
            high=None if outliers.side == "lower" else high,
        )

    repairs = dict(zip(numbers, map_threads(learn, numbers, threads), strict=True))
    return Repairs(
        numbers=repairs, drop_blanks=settings.blanks == "drop", drop_outliers=outliers.action == "drop"
    )


def _bounds(values: Array, settings: OutlierSettings) -> tuple[float | None, float | None]:
    if settings.method == "none":
        return None, None
    if settings.method == "auto":
        return automatic_bounds(values)
    threshold = settings.threshold or DEFAULT_THRESHOLDS[settings.method]
    if settings.method == "percentile":
        low, high = np.percentile(values, [100 - threshold, threshold])
    elif settings.method == "iqr":
        first, third = np.percentile(values, [25, 75])
        low, high = first - threshold * (third - first), third + threshold * (third - first)
    else:
        low, high = values.mean() - threshold * values.std(), values.mean() + threshold * values.std()
    return float(low), float(high)
