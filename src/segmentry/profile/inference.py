"""Intervals and tests for rates and means, from their sums. scipy.stats would take longer to import."""

import math
from collections.abc import Hashable, Mapping, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from scipy.special import betaln, ndtri, stdtr, stdtrit

from segmentry.profile.outcomes import CONFIDENCE

_UPPER = (1 + CONFIDENCE) / 2
Key = TypeVar("Key", bound=Hashable)


class Group(NamedTuple):
    """The rows of one or more segments that have a value."""

    rows: float  # Kish's effective number: with equal weights, their number
    weight: float
    least: float  # the mean lies between these two, which differ only where the gate gives a range
    most: float
    variance: float = 0  # of a number's values, about their mean

    @property
    def mean(self) -> float:
        return (self.least + self.most) / 2


def pooled(groups: Sequence[Group]) -> Group:
    rows, weights, least, most, variances = np.array(groups).T
    shares, means = weights / weights.sum(), (least + most) / 2
    variance = shares @ (variances + (means - shares @ means) ** 2)
    return Group(1 / (shares**2 / rows).sum(), weights.sum(), shares @ least, shares @ most, variance)


def rate_interval(group: Group) -> tuple[float, float]:
    """Wilson's."""
    rate, extra = group.mean, ndtri(_UPPER) ** 2 / group.rows
    half = math.sqrt(extra * rate * (1 - rate) + extra**2 / 4)
    low, high = ((rate + extra / 2 + side * half) / (1 + extra) for side in (-1, 1))
    return low if rate > 0 else 0, high if rate < 1 else 1


def mean_interval(group: Group) -> tuple[float, float] | None:
    """Student's."""
    if group.rows < 2:
        return None
    half = stdtrit(group.rows - 1, _UPPER) * math.sqrt(group.variance / (group.rows - 1))
    return group.mean - half, group.mean + half


def rate_p_value(first: Group, second: Group) -> float:
    """Twice the one-sided p of Fisher's exact test. A range counts with its end that is nearer the other."""
    lower, higher = sorted([first, second], key=lambda group: group.mean)
    if lower.most >= higher.least:
        return 1
    rows, others = round(higher.rows), round(lower.rows)
    yes = round(higher.least * rows)
    all_yes = yes + round(lower.most * others)
    # The tail's terms vanish within ten standard deviations, and its variance is below either count.
    reach = 20 + 10 * math.isqrt(min(rows, all_yes))
    tail = np.arange(yes, min(rows, all_yes, yes + reach) + 1)
    (log_ways, log_others, log_all) = (
        -np.log1p(n) - betaln(n - k + 1, k + 1)
        for n, k in ((rows, tail), (others, all_yes - tail), (rows + others, all_yes))
    )
    return min(1, 2 * float(np.exp(log_ways + log_others - log_all).sum()))


def mean_p_value(first: Group, second: Group) -> float:
    """The larger of Welch's p and Student's.

    With a long tail, Welch's alone is fooled by a small group that happens to miss the tail.
    """
    rows, variances = np.array([(group.rows, group.variance) for group in (first, second)]).T
    if rows.min() < 2 or math.isclose(first.mean, second.mean):
        return 1
    if not (errors := variances / (rows - 1)).any():
        return 0
    welch = errors.sum(), errors.sum() ** 2 / (errors**2 / (rows - 1)).sum()
    student = rows @ variances / (rows.sum() - 2) * (1 / rows).sum(), rows.sum() - 2
    distance = abs(first.mean - second.mean)
    return max(2 * float(stdtr(freedom, -distance / math.sqrt(error))) for error, freedom in (welch, student))


def beyond_chance(p_values: Mapping[Key, float]) -> set[Key]:
    """Holm's method: the chance that any of these is a false alarm is at most 1 - CONFIDENCE."""
    found = set()
    for place, key in enumerate(sorted(p_values, key=p_values.__getitem__)):
        if p_values[key] * (len(p_values) - place) > 1 - CONFIDENCE:
            break
        found.add(key)
    return found
