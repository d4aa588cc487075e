"""Series of drops: a seeded population before and after a planted change, and a ledger month by month."""

from typing import Literal

import numpy as np
import pandas as pd

from segmentry.common.arrays import Array

Change = Literal["none", "shift", "split", "merge", "appear", "vanish", "resize"]
SHARES = np.array([0.36, 0.28, 0.21, 0.15, 0])


def drop(population: int, draw: int, rows: int, change: Change = "none") -> tuple[pd.DataFrame, Array]:
    """Four segments in six skewed columns, and each row's. Changes touch segments 0 and 1, or add a fifth."""
    layout, random = np.random.default_rng([5, population]), np.random.default_rng([6, population, draw])
    directions = np.linalg.qr(layout.normal(size=(6, 6)))[0]
    centres, shares = directions[:5] * layout.uniform(5.5, 7.5, (5, 1)), SHARES.copy()
    if change == "appear":
        shares[4] = 0.25
    elif change == "vanish":
        shares[0] = 0
    elif change == "resize":
        shares[:4] = shares[3::-1]
    elif change == "merge":
        centres[:2] = centres[:2].mean(axis=0)
    kinds = random.choice(5, rows, p=shares / shares.sum())
    latent = centres[kinds] + random.normal(size=(rows, 6))
    if change == "split":
        latent += ((kinds == 0) * random.choice([-4, 4], rows))[:, None] * directions[5]
    elif change == "shift":
        latent[:, 0] += 2
    frame = pd.DataFrame(np.exp(5 + 0.3 * latent).round(2)).add_prefix("x")
    return frame.assign(customer_id=np.arange(rows)), kinds


def months(lines: pd.DataFrame) -> list[pd.DataFrame]:
    """Each customer's recency, orders and spend so far, as each month ends."""
    drops = []
    for start in pd.date_range(
        lines["date"].min(), lines["date"].max() + pd.Timedelta(days=1), freq="MS", normalize=True
    )[1:]:
        past = lines[lines["date"] < start].groupby("customer")
        columns = {
            "recency": (start - past["date"].max()).dt.days,
            "orders": past["invoice"].nunique(),
            "spend": past["amount"].sum().round(2),
        }
        drops.append(pd.DataFrame(columns).reset_index(names="customer_id"))
    return drops
