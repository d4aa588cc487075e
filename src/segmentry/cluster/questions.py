"""Which axes make up which question, so that a method can read answers back from points."""

import numpy as np

from segmentry.common.arrays import Array, Listed
from segmentry.common.records import Record

FEWEST_CATEGORIES = 3  # fewer cannot identify even two classes


class Question(Record):
    """A category, one option of a list, or a number."""

    axes: list[int]
    codes: Listed | None = None  # of a category, a line per answer. Anything else on its axes is a blank.
    is_ordered: bool = False  # a number that was written as ordered answers

    def answers(self, points: Array) -> Array:
        """Each row's line of `codes`, or -1 for a blank."""
        assert self.codes is not None
        cells, found = points[:, self.axes], np.full(len(points), -1)
        for line, code in enumerate(self.codes):
            found[(cells == code).all(axis=1)] = line
        return found


def mostly_categories(questions: list[Question]) -> bool:
    """Ordered answers side with the categories, where there are some."""
    categories = sum(question.codes is not None for question in questions)
    answered = categories + sum(question.is_ordered for question in questions)
    return categories >= FEWEST_CATEGORIES and answered > len(questions) / 2
