"""The latent class model, and expectation-maximisation for many starts at once.

Within a class the questions are independent. A category has its own shares in each class. An ordered answer
or a number has one distribution of any shape, which each class tilts by `exp(slope * value)`: the
adjacent-category model. So a skewed or lumpy number is no reason for a class, as it would be with bell curves.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from segmentry.cluster.questions import Question
from segmentry.common.arrays import Array

BINS = 24  # of a number with more values than this
PRIOR_ROWS = 1.0  # average rows, shared out among the classes, so that no answer is ever impossible
LONGEST_STEP = 1.0  # of a slope, per standard deviation: Newton's method overshoots where a class is narrow


class Classes(NamedTuple):
    """Every array begins with an axis of starts and one of classes."""

    scores: Array  # a row's log probability is `design @ scores`, plus a term that is the same for all classes
    base: Array  # per number and bin, the logarithm of the distribution that the classes tilt


class Answers:
    """Rows as a design: a column per answer of each category, one per number, and a constant.

    Equal rows become one, and are sorted, so the order of the rows cannot matter.
    """

    def __init__(self, points: Array, questions: Sequence[Question]) -> None:
        questions = questions or [Question(axes=[axis]) for axis in range(points.shape[1])]
        self.categories = [question for question in questions if question.codes is not None]
        self.numbers = [question.axes[0] for question in questions if question.codes is None]
        widths = [len(question.codes) for question in questions if question.codes is not None]
        self.levels, self.width = sum(widths), sum(widths) + len(self.numbers) + 1
        self._same_question = np.repeat(np.eye(len(widths)), widths, axis=0)
        self.centres, self.spreads = points[:, self.numbers].mean(axis=0), points[:, self.numbers].std(axis=0)
        self.spreads[self.spreads < 1e-12] = np.inf
        standard = (points[:, self.numbers] - self.centres) / self.spreads
        bins = [_binned(values) for values in standard.T]
        cells = np.column_stack([*(question.answers(points) for question in self.categories), *bins])
        keys = np.ascontiguousarray(cells, np.int16).view(f"V{2 * cells.shape[1]}").ravel()
        _, first, self.pattern, counts = np.unique(
            keys, return_index=True, return_inverse=True, return_counts=True
        )
        self.rows, self.counts = len(points), counts.astype(np.float32)
        self._bin_shares = (
            np.reshape([np.bincount(own, minlength=BINS) for own in bins], (-1, BINS)) / self.rows
        )
        sums = np.reshape(
            [np.bincount(own, z, BINS) for own, z in zip(bins, standard.T, strict=True)], (-1, BINS)
        )
        self._values = sums / np.maximum(self._bin_shares * self.rows, 1)
        self.design = np.vstack(
            [
                *(own == np.arange(width)[:, None] for own, width in zip(cells[first].T, widths, strict=False)),
                *(values[own[first]] for values, own in zip(self._values, bins, strict=True)),
                np.ones(len(first)),
            ],
            dtype=np.float32,
            casting="unsafe",
        )
        self._average = (self.design @ self.counts.astype(np.float64) + 1e-9) / self.rows

    def expect(self, classes: Classes) -> tuple[Array, Array]:
        """Each row's probability of each class, and each start's log likelihood per row."""
        starts, k, _ = classes.scores.shape
        members = (classes.scores.reshape(starts * k, -1).astype(np.float32) @ self.design).reshape(
            starts, k, -1
        )
        top = members.max(axis=1, keepdims=True)
        members -= top
        np.exp(np.maximum(members, -30, out=members), out=members)  # smaller numbers are slow in float32
        total = members.sum(axis=1, keepdims=True)
        members /= total
        likelihood = ((top + np.log(total))[:, 0] * self.counts).sum(axis=1, dtype=np.float64) / self.rows
        return members, likelihood + (classes.base * self._bin_shares).sum(axis=(1, 2, 3))

    def maximise(self, members: Array, before: Classes | None = None) -> Classes:
        """Exact for the categories, and one step on from `before` for the numbers."""
        starts, k, _ = members.shape
        sums = ((members * self.counts).reshape(starts * k, -1) @ self.design.T).reshape(starts, k, -1)
        sums = sums + PRIOR_ROWS / k * self._average
        chosen, sizes = sums[..., : self.levels], sums[..., -1:]
        shares = chosen / (chosen @ self._same_question @ self._same_question.T)
        priors = sizes / sizes.sum(axis=1, keepdims=True)
        slopes, base, norms = self._tilts(sums[..., self.levels : -1] / sizes, priors, before)
        return Classes(np.concatenate([np.log(shares), slopes, np.log(priors) - norms], axis=-1), base)

    def _tilts(self, means: Array, priors: Array, before: Classes | None) -> tuple[Array, Array, Array]:
        """The slopes that give each class its means, the base that gives each bin its share, and the log
        norms.
        """
        values, observed = self._values, self._bin_shares
        if not self.numbers:
            return means, np.zeros((len(means), 1, 0, BINS)), np.zeros(1)
        slopes = before.scores[..., self.levels : -1] if before else means
        base = np.exp(before.base) if before else observed + 1e-300

        def tilted(slopes: Array, base: Array) -> tuple[Array, Array]:
            odds = base * np.exp(slopes[..., None] * values)
            norms = odds.sum(axis=-1, keepdims=True)
            return odds / norms, norms[..., 0]

        shares, _ = tilted(slopes, base)
        expected = (shares * values).sum(axis=-1)
        variance = (shares * values**2).sum(axis=-1) - expected**2
        slopes = slopes + np.clip((means - expected) / (variance + 1e-3), -LONGEST_STEP, LONGEST_STEP)
        # A slope that all classes share belongs in the base. The limit keeps the exponential finite.
        shared = (priors * slopes).sum(axis=1, keepdims=True)
        steepest = 100 / np.maximum(np.abs(values).max(axis=-1), 1)
        slopes, base = np.clip(slopes - shared, -steepest, steepest), tilted(shared, base)[0]
        pooled = (priors[..., None] * tilted(slopes, base)[0]).sum(axis=1, keepdims=True)
        base = base * observed / (pooled + 1e-300) + 1e-300
        return slopes, np.log(base), np.log(tilted(slopes, base)[1]).sum(axis=-1, keepdims=True)


def _binned(values: Array) -> Array:
    distinct, places = np.unique(values, return_inverse=True)
    if len(distinct) <= BINS:
        return places
    bins: Array = np.minimum((values - distinct[0]) / np.ptp(distinct) * BINS, BINS - 1).astype(np.intp)
    return bins
