"""How strongly the answers to categories part two clusters.

Answers are too coarse to thin out between clusters, so the gap is sought among the people behind them. On the
line from one class to the other, what share of the rows answers like a class halfway? Real classes leave that
place empty. One continuous trait fills it, and unrelated columns cannot tell.
"""

import numpy as np

from segmentry.cluster.questions import Question
from segmentry.common.arrays import Array
from segmentry.scale.space import Space

ROWS, MOST_ANSWERS = 4_000, 400  # bound the time
STEPS = 11  # a number with at most so many values is read as answers, like a scale from 0 to 10
EXPECTED, NEVER = 10, 0.02  # two answers exclude each other if so many rows should give both, and this share do
PLACES = np.array([0.5, -0.5, 0, 1, 1.5])  # on the line, halfway first. The outer two take a trait's tails.
# Shares halfway, beside the smaller class's. A trait puts about the last there, and seldom under the third.
HALFWAY = np.array([0, 0.12, 0.3, 0.6])
# Added to the standard errors by which the rows rule out those two. With these, 2.5 parts generated classes
# from generated traits, and answers that cannot tell are not even a faint gap.
ALLOWANCES = np.array([1, -0.5])
BROAD = 0.25  # of a difference must lie outside its two most telling questions, which may be one asked twice
AGREES = 0.9  # of two clusters' rows, which the answers alone must place as they are
CLASS_STEPS, SHARE_STEPS = 15, 60


class AnswerGaps:
    def __init__(self, space: Space) -> None:
        found = [own for question in space.questions if (own := _marks(space, question)) is not None]
        found = _without_implied(found[: np.cumsum([*map(len, found)]).searchsorted(MOST_ANSWERS, "right")])
        self._marks = np.vstack([np.zeros((0, min(len(space.axes), ROWS))), *found])
        self._question = np.repeat(np.eye(len(found)), [*map(len, found)], axis=0)  # answers by questions
        self._classes: dict[bytes, tuple[Array, Array]] = {}

    def strength(self, labels: Array, first: int, second: int) -> float:
        """In standard errors."""
        if self._question.shape[1] < 3:
            return -np.inf
        labels = labels[:ROWS]
        shares, members = self._settled(labels)
        own, likeliest = np.isin(labels, [first, second]), members.argmax(axis=0)
        if not own.any() or np.mean(likeliest[own] == labels[own]) < AGREES:
            return -np.inf
        pair, ends = members[[first, second]], shares[[first, second]]
        rows = pair.sum(axis=0) > 0.01
        telling = ((ends[0] - ends[1]) * np.log(ends[0] / ends[1])) @ self._question
        if np.sort(telling)[:-2].sum() < BROAD * telling.sum():
            return -np.inf
        line = self._normalised(ends[0] * (ends[1] / ends[0]) ** PLACES[:, None])
        strength = _emptiness(np.log(line) @ self._marks[:, rows], pair[:, rows])
        return min(strength, self._difference(pair, ends))

    def _settled(self, labels: Array) -> tuple[Array, Array]:
        """Each cluster as a latent class: its shares of the answers, and each row's probability of it."""
        if (key := labels.tobytes()) not in self._classes:
            members = 1.0 * (labels == np.arange(labels.max() + 1)[:, None])
            for _ in range(CLASS_STEPS):
                shares = self._normalised(members @ self._marks.T + self._marks.mean(axis=1))
                scores = np.log(shares) @ self._marks + np.log(members.sum(axis=1, keepdims=True) + 1e-9)
                members = np.exp(scores - scores.max(axis=0))
                members /= members.sum(axis=0)
            self._classes[key] = shares, members
        return self._classes[key]

    def _normalised(self, amounts: Array) -> Array:
        shares: Array = amounts / (amounts @ self._question @ self._question.T)
        return shares

    def _difference(self, pair: Array, ends: Array) -> float:
        """By how much two classes beat one, by Schwarz's criterion. Few rows can be parted by chance alone."""
        both, sizes = pair.sum(axis=0), pair.sum(axis=1, keepdims=True) + 1e-9
        pooled = self._normalised(self._marks @ both + self._marks.mean(axis=1))
        scores = np.log(ends / pooled) @ self._marks + np.log(sizes / sizes.sum())
        gain = 2 * np.logaddexp(*scores) @ both - np.subtract(*self._question.shape) * np.log(sizes.sum())
        return float(np.sign(gain) * np.sqrt(abs(gain)))


def _emptiness(scores: Array, pair: Array) -> float:
    """The likelihood-ratio z by which the share halfway lies below what would be no gap."""
    odds, weights = np.exp(scores - scores.max(axis=0)), pair.sum(axis=0)
    halfway = HALFWAY[:, None] * pair.sum(axis=1).min() / weights.sum()
    shares = np.array([0.1, 0.4, 0.4, 0.1]) * (1 - halfway)
    for _ in range(SHARE_STEPS):
        density = shares @ odds[1:] + halfway * odds[0] + 1e-300
        shares = shares * ((weights / density) @ odds[1:].T)
        shares *= (1 - halfway) / shares.sum(axis=1, keepdims=True)
    likelihoods = np.log(density) @ weights
    gain = 2 * (likelihoods[:2].max() - likelihoods[2:])
    return float(np.min(np.sign(gain) * np.sqrt(abs(gain)) + ALLOWANCES))


def _marks(space: Space, question: Question) -> Array | None:
    """A line per answer that was given, with a 1 for each row that gave it. None for a true number."""
    if question.codes is not None:
        answers = question.answers(space.axes[:ROWS])
    else:
        [axis] = question.axes
        values, answers = np.unique(space.axes[:ROWS, axis], return_inverse=True)
        if len(values) > STEPS:
            return None
        if space.filled is not None:
            answers[space.filled[:ROWS, axis]] = -1
    given = np.unique(answers[answers >= 0])
    return 1.0 * (answers == given[:, None]) if len(given) > 1 else None


def _without_implied(questions: list[Array]) -> list[Array]:
    """Leaves out the questions with an answer that rules out another's, as "no car" rules out "insured"."""
    if not questions:
        return []
    marks, owner = np.vstack(questions), np.repeat(np.arange(len(questions)), [*map(len, questions)])
    answered = np.array([own.sum(axis=0) for own in questions])
    together, beside = marks @ marks.T, (marks @ answered.T)[:, owner]
    expected = beside * beside.T / np.maximum(answered @ answered.T, 1)[owner][:, owner]
    excludes = (expected >= EXPECTED) & (together <= NEVER * expected) & (owner[:, None] != owner)
    implied = owner[excludes.any(axis=1)]
    return [own for place, own in enumerate(questions) if place not in implied]
