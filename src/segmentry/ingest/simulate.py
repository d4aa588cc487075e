"""Seeded, simulated data for the studies that are labelled as such."""

from pathlib import Path

import numpy as np
import pandas as pd

from segmentry.common.disk import scratch_name

AMOUNTS = ["balance", "purchases", "cash_advances", "payments", "credit_limit"]
CHANNELS = ["app", "branch", "phone"]
# Per kind of holder: the typical amounts, purchases a month, the share of bills paid in full, and channels.
KINDS = {
    "occasional": ([160, 190, 25, 210, 1800], 2.5, 0.55, [0.35, 0.45, 0.2]),
    "everyday": ([520, 1500, 30, 1500, 4500], 24, 0.85, [0.75, 0.15, 0.1]),
    "borrower": ([3600, 260, 1300, 650, 5200], 4, 0.08, [0.3, 0.35, 0.35]),
    "premium": ([2600, 7200, 60, 7000, 17000], 42, 0.8, [0.55, 0.35, 0.1]),
    "instalments": ([5200, 3400, 40, 420, 8000], 7, 0.1, [0.9, 0.05, 0.05]),
}
FIRST_SHARES = [0.36, 0.3, 0.22, 0.12, 0]
HOLDERS, NEWCOMERS = 4_000, 520
TURNOVER, SWITCHING = 0.02, 0.03


def card_holders(seed: int = 0) -> dict[str, tuple[pd.DataFrame, np.ndarray]]:
    """Three monthly drops, with each row's planted kind. February is quiet; in March a new kind arrives."""
    random = np.random.default_rng(seed)
    numbers, kinds = np.arange(HOLDERS), random.choice(len(KINDS), HOLDERS, p=FIRST_SHARES)
    drops: dict[str, tuple[pd.DataFrame, np.ndarray]] = {}
    for month, newcomers in [("2025-01", 0), ("2025-02", 0), ("2025-03", NEWCOMERS)]:
        if drops:
            redrawn = random.choice(len(KINDS), len(kinds), p=FIRST_SHARES)
            replaced = random.random(len(kinds)) < TURNOVER
            kinds = np.where(replaced | (random.random(len(kinds)) < SWITCHING), redrawn, kinds)
            numbers = np.where(replaced, numbers.max() + np.cumsum(replaced), numbers)
        kinds = np.r_[kinds, np.full(newcomers, len(KINDS) - 1)]
        numbers = np.r_[numbers, numbers.max() + 1 + np.arange(newcomers)]
        drops[month] = _statements(numbers, kinds, random), kinds
    return drops


def _statements(numbers: np.ndarray, kinds: np.ndarray, random: np.random.Generator) -> pd.DataFrame:
    typical, visits, in_full, channels = (np.array(trait)[kinds] for trait in zip(*KINDS.values(), strict=True))
    rows = len(kinds)
    means = random.normal(0, 0.15, (rows, 1))  # a holder's means lift all the amounts together
    amounts = pd.DataFrame(typical * np.exp(means + random.normal(0, 0.42, typical.shape)), columns=AMOUNTS)
    amounts.loc[(amounts["cash_advances"] < 100) & (random.random(rows) < 0.7), "cash_advances"] = 0
    amounts.loc[random.random(rows) < 0.003, ["purchases", "payments"]] *= 25
    amounts.loc[random.random(rows) < 0.02, "payments"] = np.nan
    amounts["credit_limit"] = amounts["credit_limit"].round(-2)
    return (
        amounts.round(2)
        .assign(
            purchase_count=random.poisson(visits * np.exp(means[:, 0])),
            share_paid_in_full=random.beta(9 * in_full, 9 * (1 - in_full)).round(2),
            channel=np.array(CHANNELS)[
                (random.random((rows, 1)) > channels.cumsum(axis=1)[:, :-1]).sum(axis=1)
            ],
        )
        .set_axis(pd.Index([f"H{number:05}" for number in numbers], name="holder_id"))
        .reset_index()
    )


def blobs() -> pd.DataFrame:
    from sklearn.datasets import make_blobs

    points, _ = make_blobs(n_samples=200, n_features=2, centers=4, cluster_std=0.5, random_state=0)
    return pd.DataFrame(points, columns=["x1", "x2"])


def simulate(generator: str, folder: Path) -> None:
    drops = (
        {"blobs": blobs()}
        if generator == "blobs"
        else {name: frame for name, (frame, _) in card_holders().items()}
    )
    scratch = scratch_name(folder)
    scratch.mkdir(parents=True)
    for name, frame in drops.items():
        frame.to_csv(scratch / f"{name}.csv", index=False)
    if folder.is_dir():
        for file in sorted(scratch.iterdir()):
            file.rename(folder / file.name)
        scratch.rmdir()
    else:
        scratch.rename(folder)
