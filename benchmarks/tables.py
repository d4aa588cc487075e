"""Large tables: the credit-card rows resampled with noise, and shapes that nothing was tuned to."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from benchmarks.harness import CARDS
from segmentry.common.arrays import Array

BOUNDED = [
    *("BALANCE", "PURCHASES", "ONEOFF_PURCHASES", "INSTALLMENTS_PURCHASES", "CASH_ADVANCE"),
    *("CASH_ADVANCE_TRX", "PURCHASES_TRX", "CREDIT_LIMIT", "PAYMENTS", "MINIMUM_PAYMENTS"),
]


def card_points() -> Array:
    """The study's 7,649 rows as z-scores, without Segmentry."""
    cards = pd.read_csv(CARDS).drop(columns="CUST_ID")
    kept = cards[~(cards[BOUNDED] > cards[BOUNDED].quantile(0.98)).any(axis=1)].dropna()
    return np.ascontiguousarray((kept - kept.mean()) / kept.std(ddof=0))


def points(shape: str) -> Array:
    random = np.random.default_rng(0)
    if shape == "cards":
        cards = card_points()
        return cards[random.integers(len(cards), size=1_000_000)] + random.normal(0, 0.1, (1_000_000, 17))
    if shape == "no clusters":
        return random.random((200_000, 10))
    rows, columns, clusters = {"wide": (50_000, 200, 6), "many clusters": (200_000, 8, 40)}[shape]
    centres = random.normal(0, 12 / columns**0.5, (clusters, columns))
    return centres[random.integers(clusters, size=rows)] + random.normal(size=(rows, columns))


def resampled_cards(rows: int, seed: int = 0) -> Iterator[pd.DataFrame]:
    cards, random = pd.read_csv(CARDS).drop(columns="CUST_ID"), np.random.default_rng(seed)
    for start in range(0, rows, 500_000):
        count = min(500_000, rows - start)
        batch = cards.iloc[random.integers(len(cards), size=count)].reset_index(drop=True)
        for name in batch.select_dtypes("float"):
            batch[name] = (batch[name] * random.lognormal(0, 0.05, count)).round(
                2 if cards[name].max() > 2 else 4
            )
        yield batch.assign(CUST_ID=[f"C{number:08}" for number in range(start, start + count)])


def shaped(shape: str) -> pd.DataFrame:
    if shape != "mostly categories":
        return pd.DataFrame(points(shape).round(4)).add_prefix("x")
    random = np.random.default_rng(0)
    group = random.integers(5, size=200_000)
    frame = pd.DataFrame(
        {"spend": random.lognormal(5 + group / 2, 0.5).round(2), "visits": random.poisson(3 + group)}
    )
    for column in range(24):
        levels = random.integers(2, 9)
        drawn = np.where(
            random.random(len(group)) < 0.5, (group + column) % levels, random.integers(levels, size=len(group))
        )
        frame[f"trait_{column}"] = np.array([f"level {letter}" for letter in "abcdefgh"])[drawn]
    return frame


def write_csv(batches: Iterator[pd.DataFrame], path: Path) -> Path:
    with path.open("wb") as file:
        for place, batch in enumerate(batches):
            pyarrow.csv.write_csv(pa.table(batch), file, pyarrow.csv.WriteOptions(include_header=not place))
    return path
