"""Groups that the study's own method may miss: those of other models, of joined pieces, and islands."""

from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np

from segmentry.cluster.clustering import Candidates, Clustering
from segmentry.cluster.distances import Distance
from segmentry.cluster.hierarchy import cluster_means
from segmentry.cluster.kmeans import kmeans_sweep
from segmentry.cluster.methods import find_candidates
from segmentry.common.arrays import Array
from segmentry.common.threads import map_threads
from segmentry.config.methods import METHODS
from segmentry.config.study import Study
from segmentry.fit.gaps import FAINT, GAP, Gaps, same_groups
from segmentry.fit.valley import gap_strength
from segmentry.scale.space import Space
from segmentry.sweep.agreement import adjusted_rand
from segmentry.sweep.repeats import pooled_jaccards

HANDFUL = 10  # fewer rows than this often stand apart by chance
SMALLEST, LARGEST = 0.01, 0.9  # of the rows: nobody acts on a smaller group, and a larger one divides nothing
FEW_AXES = 3  # up to here any gap is a main feature of the table; in more, joining pieces finds nothing new
PIECES = 32  # enough that a small group beside a wide one gets a piece of its own
FOLLOWS = 0.5  # adjusted Rand index; clusters that agree less with some groups cut across them
ONE_COLUMN = 0.7  # adjusted Rand index; a column that tells groups less well than this is not their only source


class Grouping(NamedTuple):
    labels: Array
    strength: float  # of its weakest gap, in standard errors
    model: Clustering | None = None  # where a method found them

    @property
    def k(self) -> int:
        return int(self.labels.max()) + 1


def is_well_sized(labels: Array, share: float, rows: int) -> bool:
    sizes = np.bincount(labels)
    return bool(max(share * len(labels), rows) <= sizes.min() and sizes.max() <= LARGEST * len(labels))


class Groups:
    """Each search runs when it is first needed."""

    def __init__(self, space: Space, study: Study, threads: int) -> None:
        self.gaps, self.few_axes = Gaps(space, study.seed), space.axes.shape[1] <= FEW_AXES
        self._space, self._study, self._threads = space, study, threads
        self._jaccards: dict[bytes, Array] = {}

    def needed(self, k: int) -> float:
        """The strength of a gap between two of k clusters. The weakest of many gaps is weak by chance."""
        # No allowance among many axes, where the cuts of an even spread touch narrowly, and look parted.
        return float(GAP - self.few_axes * np.log(max(k - 1, 1)) / 2)

    def jaccards(self, like: Clustering) -> Array:
        """Each cluster's stability, which both the choice and the verdict ask for."""
        if (key := like.labels.astype(np.int8).tobytes()) not in self._jaccards:
            self._jaccards[key] = pooled_jaccards(self._space, like, self._study, self._threads)
        return self._jaccards[key]

    def measured(self, labels: Array, model: Clustering | None = None) -> Grouping:
        least = (self._study.fit.min_share or 0) - 1 / len(labels)
        sized = is_well_sized(labels, max(SMALLEST, least), HANDFUL)
        return Grouping(labels, self.gaps.weakest(labels) if sized else -np.inf, model)

    @cached_property
    def others(self) -> list[Grouping]:
        """Those of the methods that `auto` weighs, and of joined pieces, whose gaps are all at least faint."""
        points, study = self._space.points, self._study
        most, has_numbers = len(points) // HANDFUL, any(self._space.is_number)
        ks = range(2, min(study.sweep.k_max, most) + 1)
        methods = [
            method
            for method, abilities in METHODS.items()
            if ks and points.shape[1] <= abilities.rival_axes
            if (self._space.is_mostly_categories if abilities.reads_answers else has_numbers)
        ]
        swept = (
            find_candidates(points, Distance(), method, study, ks, self._threads, self._space.questions)
            for method in methods
        )
        modelled = (self.measured(model.labels, model) for found in swept for model in found.clusterings)
        found = [own for own in modelled if own.strength >= FAINT and not self._rests_on_one_column(own.labels)]
        if self.few_axes and has_numbers and most > 2:
            # Two cuts must agree, since joining stops at chance gaps too.
            cuts = map_threads(
                lambda seed: kmeans_sweep(points, [min(PIECES, most)], seed=seed, starts=1),
                [study.seed, study.seed + 1],
                self._threads,
            )
            joined = [self._joined(cut.labels) for solutions in cuts for cut in solutions]
            found += [self.measured(joined[0])] if len(joined) == 2 and same_groups(*joined) else []
        return [own for own in found if own.strength >= FAINT]

    def certain(self) -> list[Grouping]:
        found, islands = [g for g in self.others if g.strength >= self.needed(g.k)], self.gaps.islands
        return found if islands is None else [*found, Grouping(islands.labels, np.inf, islands)]

    def better_method(self, own: Candidates) -> str | None:
        """Where the fitted method misses some groups at every k, and another finds them."""
        for labels, _, model in sorted(self.certain(), key=lambda found: -found.k):
            missed = all(adjusted_rand(tried.labels, labels) < FOLLOWS for tried in own.clusterings)
            if missed and model and model.method != own.method:
                return (
                    f"Another method describes these data better: gaps separate {model.k} groups, which "
                    f"{own.method} cuts across and {model.method} finds. Set fit.method to {model.method}."
                )
        return None

    def _rests_on_one_column(self, labels: Array) -> bool:
        """Whether the gaps go with the most telling axis. k-means saw such a gap, and passed it over."""
        axes, leading = self._space.axes[:2_000], np.unique(labels[:2_000], return_inverse=True)[1]
        columns = zip(axes.T, cluster_means(axes, leading).T, strict=True)
        told = [adjusted_rand(leading, np.abs(values[:, None] - at).argmin(axis=1)) for values, at in columns]
        rest = [number and axis != np.argmax(told) for axis, number in enumerate(self._space.is_number)]
        without = Gaps(self._space.replace(is_number=rest), self._study.seed)
        return max(told) >= ONE_COLUMN and without.weakest(labels) < GAP

    def _joined(self, pieces: Array) -> Array:
        """Joins the closest two pieces with no gap between them, until a gap parts every two."""
        rows, points = self.gaps.resample(0)
        names = np.arange(pieces.max() + 1)
        members = {name: points[pieces[rows] == name] for name in np.unique(pieces[rows]).tolist()}
        means = {name: own.mean(axis=0) for name, own in members.items()}
        untried = {(a, b): np.sum((means[a] - means[b]) ** 2) for a, b in combinations(members, 2)}
        fewest = max(HANDFUL, SMALLEST * len(rows))
        while untried:
            a, b = min(untried, key=untried.__getitem__)
            del untried[a, b]
            if min(len(members[a]), len(members[b])) < fewest or gap_strength(members[a], members[b]) < GAP:
                members[a], names[names == b] = np.vstack([members[a], members.pop(b)]), a
                means[a] = members[a].mean(axis=0)
                untried = {pair: apart for pair, apart in untried.items() if not {a, b} & {*pair}}
                untried |= {(a, c): np.sum((means[a] - means[c]) ** 2) for c in members if c != a}
        joined: Array = np.unique(names, return_inverse=True)[1][pieces]
        return joined
