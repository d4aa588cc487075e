"""Latent class analysis for many values of k, and its classes as a nearest-centre rule."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from segmentry.cluster.assigner import CentreAssigner
from segmentry.cluster.class_model import Answers, Classes
from segmentry.cluster.distances import Distance
from segmentry.cluster.questions import Question
from segmentry.common.arrays import Array
from segmentry.common.threads import map_threads

CLASS_ROWS, SEARCH_ROWS = 20_000, 2_000  # the leading rows that the last fit uses, and that the starts do
STARTS, SEARCH_STEPS = 16, 30  # by then the starts that will end best are ahead
FINALISTS = 2  # the best on the searched rows need not be the best on all
SAME = 4  # starts whose log likelihoods lie this close have mostly found the same classes
MOST_STEPS = 300  # only classes that the data do not hold take longer to settle
SETTLED = 0.02  # the gain in the whole table's log likelihood at which a fit stops


class Solution(NamedTuple):
    assigner: CentreAssigner
    likelihood: float  # the logarithm, per row


def class_sweep(
    points: Array,
    questions: Sequence[Question],
    ks: Sequence[int],
    seed: int = 0,
    starts: int | None = None,
    threads: int = 1,
) -> list[Solution]:
    """A solution for each k that the distinct rows allow."""
    points = points[:CLASS_ROWS]
    answers = Answers(points, questions)
    searched = Answers(points[:SEARCH_ROWS], questions) if len(points) > SEARCH_ROWS else answers

    def solve(k: int) -> Solution:
        members = _first_members(
            searched, k, (starts or STARTS) if k > 1 else 1, np.random.default_rng([seed, k])
        )
        classes, likelihoods = _climb(searched, searched.maximise(members), SEARCH_STEPS)
        best = np.unique(np.round(-likelihoods * searched.rows / SAME), return_index=True)[1][:FINALISTS]
        # The scores carry over to the larger table. Its bins are its own, so their base is learned again.
        members, _ = answers.expect(Classes(classes.scores[best], classes.base[best]))
        return _finished(answers, members, points)

    return map_threads(solve, [k for k in ks if k <= len(searched.counts)], threads)


def settle_classes(points: Array, questions: Sequence[Question], start: Array) -> Solution:
    """From the clusters in `start`, where -1 marks a row in none."""
    points, start = points[:CLASS_ROWS], start[:CLASS_ROWS]
    answers = Answers(points, questions)
    members = [np.bincount(answers.pattern, start == cluster) for cluster in np.unique(start[start >= 0])]
    return _finished(answers, (np.array([members]) / answers.counts).astype(np.float32), points)


def _first_members(answers: Answers, k: int, starts: int, random: np.random.Generator) -> Array:
    """Each class leans towards the rows that are like one row, which is picked at random."""
    odds = answers.counts.astype(np.float64) / answers.rows
    seeds = np.concatenate([random.choice(len(odds), k, replace=False, p=odds) for _ in range(starts)])
    centred = answers.design - (answers.design @ odds).astype(np.float32)[:, None]
    likeness = centred[:, seeds].T @ centred
    members = np.exp(likeness / (likeness.std(axis=1, keepdims=True) + 1e-6)).reshape(starts, k, -1)
    leaning: Array = members / members.sum(axis=1, keepdims=True)
    return leaning


def _climb(answers: Answers, classes: Classes, steps: int) -> tuple[Classes, Array]:
    members, likelihoods = answers.expect(classes)
    for _ in range(steps):
        classes, before = answers.maximise(members, classes), likelihoods
        members, likelihoods = answers.expect(classes)
        if np.abs(likelihoods - before).max() * answers.rows < SETTLED:
            break
    return classes, likelihoods


def _finished(answers: Answers, members: Array, points: Array) -> Solution:
    classes, likelihoods = _climb(answers, answers.maximise(members), SEARCH_STEPS)
    best = [likelihoods.argmax()]
    classes, [likelihood] = _climb(answers, Classes(classes.scores[best], classes.base[best]), MOST_STEPS)
    return Solution(
        _as_centres(*_on_axes(answers, classes.scores[0], points.shape[1]), points), float(likelihood)
    )


def _on_axes(answers: Answers, scores: Array, axes: int) -> tuple[Array, Array]:
    """Each class's score as slopes on the axes and a constant. A blank lies at the average answer."""
    slopes, constants, start = np.zeros((len(scores), axes)), scores[:, -1].copy(), 0
    for question in answers.categories:
        assert question.codes is not None
        own, start = scores[:, start : start + len(question.codes)], start + len(question.codes)
        solved = np.linalg.lstsq(np.column_stack([question.codes, np.ones(len(question.codes))]), own.T)[0]
        slopes[:, question.axes] = solved[:-1].T
        constants += solved[-1]
    slopes[:, answers.numbers] = scores[:, start:-1] / answers.spreads
    return slopes, constants - slopes[:, answers.numbers] @ answers.centres


def _as_centres(slopes: Array, constants: Array, points: Array) -> CentreAssigner:
    """Centres and offsets under which the nearest is the class with the highest score.

    Any multiple of the slopes would do. The one that puts the centres closest to their rows lets the
    distance say how unusual a row is.
    """
    labels, middle = (points @ slopes.T + constants).argmax(axis=1), points.mean(axis=0)
    slopes = slopes - slopes[labels].mean(axis=0)
    length = np.sum(slopes[labels] * (points - middle)) / (np.sum(slopes[labels] ** 2) + 1e-12)
    length = length if length > 0 else 1.0
    centres = middle + length * slopes
    offsets = -2 * length * constants - (centres**2).sum(axis=1)
    return CentreAssigner(distance=Distance(), centres=centres, offsets=offsets - offsets.min())
