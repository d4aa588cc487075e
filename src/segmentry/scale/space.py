"""The fitted rows as points."""

from segmentry.cluster.questions import Question, mostly_categories
from segmentry.common.arrays import Array
from segmentry.common.records import Record
from segmentry.common.weighing import copied


class Cases(Record):
    """Every fitted row, where they differ in weight."""

    points: Array
    weights: Array

    def copies(self) -> Array:
        """The points, each as often as its weight says. They place clusters, and are no evidence for them."""
        points: Array = self.points[copied(self.weights, self.points.shape[1])]
        return points


class Space(Record):
    """Rows come in a seeded order that ignores the file's, so any leading slice is a fair sample."""

    axes: Array  # float64: a column per scaled number and per one-hot level, weights applied
    sources: list[str]  # the table column behind each axis
    is_number: list[bool]  # false for a one-hot axis
    weights: list[float]  # the user's weight on each axis
    questions: list[Question] = []  # the axes, column by column
    filled: Array | None = None  # bool, like `axes`: the numbers that were blank, if there are any
    components: Array | None = None  # the axes after PCA, where it is asked for
    cases: Cases | None = None  # with case weights; the rows above are then drawn from these, by weight

    @property
    def is_mostly_categories(self) -> bool:
        return self.components is None and mostly_categories(self.questions)

    @property
    def points(self) -> Array:
        """What is clustered."""
        return self.axes if self.components is None else self.components
