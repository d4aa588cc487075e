"""Seeded tables whose truth is known: customers in planted segments, and tables with no groups."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from segmentry.common.arrays import Array

Random = np.random.Generator
ROWS = (200, 10_000)
SMALLEST_SEGMENT = 15  # rows, on average
# Between the two closest segments, in within-segment standard deviations. At 4, about 2% of rows overlap.
SEPARATION = (4.0, 8.0)


def planted(seed: int) -> tuple[pd.DataFrame, Array]:
    """2 to 8 segments, unequal in size and spread, in 4 to 20 skewed columns; and each row's segment."""
    random = np.random.default_rng([1, seed])
    k, columns = int(random.integers(2, 9)), int(random.integers(4, 21))
    labels = _unequal_labels(random, k)

    informative = np.arange(columns) < max(3, columns * random.uniform(0.6, 1.2))
    centres = max((random.normal(size=(k, columns)) * informative for _ in range(5)), key=_closest)
    centres *= random.uniform(*SEPARATION) / _closest(centres)
    noise = _correlated(random, len(labels), columns, strength=random.uniform(0, 0.4))
    if random.random() < 0.25:
        noise *= np.sqrt(8 / random.chisquare(10, (len(labels), 1)))
    latent = centres[labels] + noise * random.uniform(0.75, 1.25, (k, 1))[labels]

    kinds = [[_money], [_money, _gamma], [_money, _money, _gamma, _visits, _age, _lapsing]][seed % 3]
    frame = _frame([kinds[random.integers(len(kinds))](random, column) for column in latent.T])
    if random.random() < 0.3:
        frame["region"] = _category(random, len(frame))
    if random.random() < 0.3:
        frame.loc[random.random(len(frame)) < 0.02, "x0"] = np.nan
    return frame, labels


def ungrouped(seed: int) -> tuple[pd.DataFrame, str]:
    """One population in 2 to 20 columns, and the name of its kind. Seeds take the kinds in turn."""
    random = np.random.default_rng([2, seed])
    kind = list(UNGROUPED)[seed % len(UNGROUPED)]
    rows, columns = _row_count(random), int(random.choice([2, 2, 3, 4, 5, 6, 8, 10, 13, 16, 20]))
    latent = _correlated(random, rows, columns, strength=random.choice([0, 0.3, 0.6, 0.8]))
    frame = _frame(UNGROUPED[kind](random, latent))
    for name in ["region", "plan"][: random.choice([0, 0, 1, 2])]:
        frame[name] = _category(random, rows)
    return frame, kind


def stretched(seed: int) -> tuple[pd.DataFrame, Array]:
    """2 to 8 segments in 3 to 30 columns that a few strong factors, such as size, run through."""
    random = np.random.default_rng([5, seed])
    k, columns = int(random.integers(2, 9)), int(random.integers(3, 31))
    labels = _unequal_labels(random, k)
    centres = max((random.normal(size=(k, columns)) for _ in range(5)), key=_closest)
    centres *= random.uniform(*SEPARATION) / _closest(centres)
    latent = (
        centres[labels] + random.normal(size=(len(labels), columns)) * random.uniform(0.8, 1.2, (k, 1))[labels]
    )
    factors = random.normal(size=(columns, random.integers(1, 4))) / np.sqrt(columns)
    latent += latent @ factors @ factors.T * random.uniform(3, 12)
    kind = [lambda random, z: z, _money][seed % 2]
    frame = _frame([kind(random, z / z.std()) for z in latent.T])
    if random.random() < 0.3:
        frame["member"] = random.choice(["yes", "no"], len(frame))
    return frame, labels


def shapes(seed: int) -> tuple[pd.DataFrame, Array]:
    """2 to 15 groups in 2 or 3 columns, each of its own size, and some long, square or among stray rows."""
    random = np.random.default_rng([6, seed])
    k, columns = int(random.choice([2, 3, 3, 4, 4, 5, 6, 7, 9, 12, 15])), int(random.choice([2, 2, 2, 3]))
    sizes = (np.exp(random.uniform(3.4, 6.2)) * np.exp(random.normal(0, random.choice([0, 0.4, 0.8]), k))).clip(
        20, 1_000
    )
    longest, unlike, apart = random.choice([1, 1, 1, 2, 5]), random.choice([0, 0.3, 0.6]), random.uniform(3, 7)
    maps, centres = [], []
    for _ in range(k):
        turn = np.linalg.qr(random.normal(size=(columns, columns)))[0]
        maps.append(np.exp(random.normal(0, unlike)) * random.uniform(1, longest, (columns, 1)) * turn)
        # Each group walks out from the middle until it clears the others.
        way = random.normal(size=columns)
        centre = random.normal(size=columns)
        while any(
            _apart(centre - at, maps[-1], other) < apart for at, other in zip(centres, maps, strict=False)
        ):
            centre = centre + 0.2 * way / np.linalg.norm(way)
        centres.append(centre)
    labels = np.repeat(np.arange(k), sizes.astype(int))
    shape = (len(labels), columns)
    noise = random.uniform(-1.7, 1.7, shape) if random.random() < 0.2 else random.normal(size=shape)
    points = np.array(centres)[labels] + np.einsum("ij,ijk->ik", noise, np.array(maps)[labels])
    stray = random.random(len(labels)) < random.choice([0, 0, 0, 0.03])
    points[stray] = random.uniform(points.min(axis=0), points.max(axis=0), (stray.sum(), columns))
    return _frame(list(points.T)), labels


def parallel_bars(seed: int, rows: int = 600) -> tuple[pd.DataFrame, Array]:
    """Two long diagonal clusters, side by side."""
    random = np.random.default_rng([3, seed])
    labels = random.integers(2, size=rows)
    along, across = random.normal(0, 5, rows), random.normal(3.0 * labels, 0.4)
    return _frame([along + across, along - across]), labels


def rings(seed: int, rows: int = 600) -> tuple[pd.DataFrame, Array]:
    random = np.random.default_rng([4, seed])
    labels = random.integers(2, size=rows)
    angle, radius = random.uniform(0, 2 * np.pi, rows), random.normal(1 + labels, 0.1)
    return _frame([radius * np.cos(angle), radius * np.sin(angle)]), labels


def _row_count(random: Random) -> int:
    return int(np.exp(random.uniform(*np.log(ROWS))))


def _unequal_labels(random: Random, k: int) -> Array:
    shares = 0.04 + (1 - 0.04 * k) * random.dirichlet(np.full(k, 2.0))
    return random.choice(k, max(_row_count(random), int(SMALLEST_SEGMENT / shares.min())), p=shares)


def _apart(offset: Array, first: Array, second: Array) -> float:
    """The length of `offset`, in the two groups' mean standard deviation along it."""
    return float(2 * offset @ offset / (np.linalg.norm(first @ offset) + np.linalg.norm(second @ offset)))


def _frame(columns: list[Array]) -> pd.DataFrame:
    return pd.DataFrame({f"x{index}": column for index, column in enumerate(columns)})


def _closest(centres: Array) -> float:
    distances = np.linalg.norm(centres[:, None] - centres, axis=2)
    return float(distances[np.triu_indices(len(centres), 1)].min())


def _correlated(random: Random, rows: int, columns: int, strength: float) -> Array:
    """Standard normal columns that owe `strength` of their variance to one to three shared factors."""
    loadings = random.normal(0.5, 1, (random.integers(1, 4), columns))
    shared = random.normal(size=(rows, len(loadings))) @ (loadings / np.linalg.norm(loadings, axis=0))
    mixed: Array = np.sqrt(strength) * shared + np.sqrt(1 - strength) * random.normal(size=(rows, columns))
    return mixed


def _category(random: Random, rows: int) -> Array:
    levels = random.integers(2, 6)
    return random.choice(list("ABCDE"[:levels]), rows, p=random.dirichlet(np.full(levels, 4.0)))


def _money(random: Random, latent: Array) -> Array:
    return np.round(np.exp(random.uniform(3, 8) + random.uniform(0.2, 0.6) * latent), 2)


def _gamma(random: Random, latent: Array) -> Array:
    mean = _money(random, latent)
    return np.round(random.gamma(60, mean / 60), 2)


def _visits(random: Random, latent: Array) -> Array:
    return random.poisson(np.exp(random.uniform(2, 3.5) + 0.4 * latent))


def _age(random: Random, latent: Array) -> Array:
    return np.round(np.clip(45 + random.uniform(3, 5) * latent, 18, 90))


def _lapsing(random: Random, latent: Array) -> Array:
    """Money, of which the lowest spenders have none."""
    return _money(random, latent) * (latent > np.quantile(latent, random.uniform(0.05, 0.3)))


def _log_normal(random: Random, latent: Array) -> list[Array]:
    return [np.round(np.exp(random.uniform(3, 8) + random.uniform(0.4, 1.6) * z), 2) for z in latent.T]


def _zero_heavy(random: Random, latent: Array) -> list[Array]:
    """Zeros fall at random, on the lowest spenders, or on the same rows in every column."""
    pattern = random.integers(3)
    draws = [random.random(latent.shape), latent, random.random((len(latent), 1)) + 0 * latent][pattern]
    shares = random.uniform(0.1, 0.8, 1 if pattern == 2 else latent.shape[1]) + 0 * latent[0]
    amounts = _log_normal(random, latent)
    return [x * (draw > np.quantile(draw, p)) for x, draw, p in zip(amounts, draws.T, shares, strict=True)]


def _counts(random: Random, latent: Array) -> list[Array]:
    dispersion, inflation = random.choice([0, 0.5, 1]), random.choice([0, 0, 0.3])
    counts = [random.poisson(np.exp(random.uniform(-1, 3) + dispersion * z)) for z in latent.T]
    return [count * (random.random(len(count)) >= inflation) for count in counts]


def _ratings(random: Random, latent: Array) -> list[Array]:
    levels = random.choice([3, 5, 5, 7, 10])
    cuts = np.cumsum(random.dirichlet(np.full(levels, 4.0), latent.shape[1]), axis=1)[:, :-1]
    return [1 + np.searchsorted(np.quantile(z, cut), z) for z, cut in zip(latent.T, cuts, strict=True)]


def _placeholders(random: Random, latent: Array) -> list[Array]:
    columns = [np.round(50 + 10 * z, random.integers(3)) for z in latent.T]
    for column in columns[: random.integers(1, 4)]:
        column[random.random(len(column)) < random.uniform(0.03, 0.5)] = random.choice([-1, 0, 999, np.nan])
    return columns


def _mixed(random: Random, latent: Array) -> list[Array]:
    kinds = [_log_normal, _zero_heavy, _counts, _ratings, _placeholders]
    return [kinds[random.integers(len(kinds))](random, z[:, None])[0] for z in latent.T]


UNGROUPED: dict[str, Callable[[Random, Array], list[Array]]] = {
    "Gaussian": lambda random, latent: list(latent.T),
    "uniform": lambda random, latent: list(random.random(latent.shape).T),
    "log-normal": _log_normal,
    "zero-heavy": _zero_heavy,
    "counts": _counts,
    "ratings": _ratings,
    "placeholders": _placeholders,
    "mixed": _mixed,
}
