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


# Per kind of shopper: their share, days between orders, days until they leave, and pieces of each product.
SHOPPERS = np.array([[0.07, 16, 1500, 3], [0.2, 50, 700, 1.2], [0.33, 110, 250, 0.6], [0.4, 400, 120, 0.3]])
DEPARTMENTS = {"Garden": 24, "Kitchen": 15, "Stationery": 5, "Toys": 11}  # and a typical price
SHOP_DAYS, RETURNED, GUESTS = 730, 0.02, 0.04


def order_lines(customers: int = 2_500, seed: int = 0) -> pd.DataFrame:
    """Two years of a shop's lines, with returns and with guests, who have no customer number."""
    random = np.random.default_rng(seed)
    _, pause, stay, pieces = SHOPPERS[random.choice(len(SHOPPERS), customers, p=SHOPPERS[:, 0])].T
    joined = random.integers(0, SHOP_DAYS, customers)
    active = np.minimum(random.exponential(stay), SHOP_DAYS - joined)
    buyer = np.repeat(np.arange(customers), 1 + random.poisson(active / pause))
    is_first = np.r_[True, np.diff(buyer) > 0]
    day = joined[buyer] + (random.random(len(buyer)) * active[buyer] * ~is_first).astype(int)
    buyer, day = buyer[np.argsort(day, kind="stable")], np.sort(day)
    is_guest = random.random(len(buyer)) < GUESTS
    order = np.repeat(np.arange(len(buyer)), 1 + random.poisson(1.2, len(buyer)))
    department = random.integers(0, len(DEPARTMENTS), len(order))
    lines = pd.DataFrame(
        {
            "order_id": 100_001 + order,
            "order_date": pd.Timestamp("2023-01-01") + pd.to_timedelta(day[order], "D"),
            "customer_id": pd.Series(buyer[order]).map("C{:05}".format).mask(is_guest[order]),
            "region": random.choice(["East", "North", "South", "West"], customers)[buyer[order]],
            "department": np.array(list(DEPARTMENTS))[department],
            "quantity": 1 + random.poisson(pieces[buyer[order]]),
            "unit_price": (
                np.array([*DEPARTMENTS.values()])[department] * random.lognormal(0, 0.4, len(order))
            ).round(2),
        }
    )
    returns = lines[random.random(len(lines)) < RETURNED]
    returns = returns.assign(
        quantity=-returns["quantity"], order_date=returns["order_date"] + pd.Timedelta(days=9)
    )
    returns = returns[returns["order_date"] <= lines["order_date"].max()]
    return pd.concat([lines, returns]).sort_values("order_date", kind="stable", ignore_index=True)


def blobs() -> pd.DataFrame:
    from sklearn.datasets import make_blobs

    points, _ = make_blobs(n_samples=200, n_features=2, centers=4, cluster_std=0.5, random_state=0)
    return pd.DataFrame(points, columns=["x1", "x2"])


def simulate(generator: str, folder: Path) -> None:
    drops = (
        {"blobs": blobs()}
        if generator == "blobs"
        else {"orders": order_lines()}
        if generator == "orders"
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
