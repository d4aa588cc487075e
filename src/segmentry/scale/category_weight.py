"""How much a category counts against a number.

A lone category counts little, or k-means would cut along it: splitting a yes/no column removes all of its
variance. Categories that go together are a battery, which counts by its share of the columns. At a share of
one, an evenly split yes/no column has the variance of a z-score.
"""

from collections.abc import Mapping

import numpy as np

from segmentry.common.arrays import Array
from segmentry.config.table import LONE_CATEGORY_WEIGHT

FULL_WEIGHT = 2**0.5
ROWS = 5_000  # enough to show a relation as weak as the next constant's
WEAKEST = 0.1  # Cohen's w of a small effect; for two yes/no columns, their correlation
CHANCE = 0.01  # that any two columns of a table of unrelated ones are taken as related


def category_weights(questions: Mapping[str, list[Array]], numbers: int) -> dict[str, float]:
    """Each column has the codes of its questions, a line per axis. A list of options asks one per option."""
    owners = [name for name, own in questions.items() for _ in own]
    related = _related([codes for own in questions.values() for codes in own])
    battery = {name for name, is_related in zip(owners, related, strict=True) if is_related}
    weight = max(FULL_WEIGHT * related.sum() / max(related.sum() + numbers, 1), LONE_CATEGORY_WEIGHT)
    return {name: float(weight) if name in battery else LONE_CATEGORY_WEIGHT for name in questions}


def _related(questions: list[Array]) -> Array:
    """Which questions go with some other, by Pearson's chi-squared test."""
    if len(questions) < 2:
        return np.zeros(len(questions), bool)
    from scipy.special import chdtrc

    bases = [_orthonormal(codes) for codes in questions]
    widths, basis, rows = np.array([len(own) for own in bases]), np.vstack(bases), questions[0].shape[1]
    members = np.repeat(np.eye(len(bases)), widths, axis=1)
    squared, freedom = members @ (basis @ basis.T) ** 2 @ members.T, np.outer(widths, widths).clip(1)
    np.fill_diagonal(squared, 0)
    is_real = chdtrc(freedom, rows * squared) < CHANCE / (len(bases) * (len(bases) - 1) / 2)
    related: Array = (is_real & (squared - freedom / rows >= WEAKEST**2)).any(axis=1)
    return related


def _orthonormal(codes: Array) -> Array:
    centred = codes - codes.mean(axis=1, keepdims=True)
    spreads, directions = np.linalg.eigh(centred @ centred.T)
    varies = spreads > 1e-6
    basis: Array = (directions[:, varies] / np.sqrt(spreads[varies])).T @ centred
    return basis
