"""What each other number of segments would look like, over the rows that the cards count, through the gate."""

from collections.abc import Iterator
from itertools import count, product
from string import ascii_uppercase

import numpy as np

from segmentry.cluster.assigner import Assigner
from segmentry.cluster.clustering import Candidates, Clustering
from segmentry.common.arrays import Array
from segmentry.export.figure_data import COMPARED_FEATURES, FigureData
from segmentry.export.report_data import Candidate
from segmentry.profile.disclosure import DWARFING
from segmentry.sweep.agreement import cross_table

COMPARED_LEVELS = 3  # of a category, the commonest


class CandidateData:
    def __init__(self, figures: FigureData) -> None:
        self.figures, self.gate, self.profile = figures, figures.gate, figures.profile
        self.segments = [segment for segment in self.profile.segments if segment.id]
        weights = figures.findings.cleaning.weights
        self.weights = weights[weights > 0].astype(np.float64)
        # Each segment's sampled rows stand for all of its rows, so that a sample too adds up to the cards.
        for segment, rows in zip(self.profile.segments, figures.members, strict=True):
            self.weights[rows] *= segment.share / (self.weights[rows].sum() or 1)
        compared = self.profile.features[:COMPARED_FEATURES]
        self.numbers = {c.name: figures.numbers[c.name] for c in compared if c.name in figures.numbers}
        self.rounders = {name: self.gate.rounder(values) for name, values in self.numbers.items()}
        self.have_lone = {n for n, values in self.numbers.items() if self.gate.lone(values, DWARFING).any()}
        self.levels = {c.name: self._levels(c.name) for c in compared if c.category}

    def of(self, swept: Candidates) -> dict[int, Candidate | None]:
        """The published number of segments has the published segments, which edits or a kept model may set
        apart.
        """
        points, own = self.figures.findings.recipe.points_to_assign(self.figures.values), len(self.segments)
        others = [found for found in swept.clusterings if found.k not in (1, own)]
        labels = {found.k: self._assigner(found, points).assign(points).label for found in others}
        places = np.full(self.figures.findings.model.next_id, -1)
        places[[segment.id for segment in self.segments]] = range(own)
        labels[own] = places[self.figures.segment]
        shown: dict[int, Candidate | None] = {}
        for k, order, letters, sources in self._lettered(labels):
            found = self._published(order) if k == own else self._other(labels[k], order)
            shown[k] = found and found.replace(letters=letters, comes_from=sources)
        return shown

    def _assigner(self, found: Clustering, points: Array) -> Assigner:
        if found.assigner:
            return found.assigner
        from segmentry.cluster.methods import make_assigner  # here, since it loads Numba
        from segmentry.scale.distance import learn_distance

        figures = self.figures
        space = figures.findings.recipe.space(figures.values[figures.swept])
        return make_assigner(points[figures.swept], learn_distance(space, figures.findings.study.fit), found)

    def _lettered(self, labels: dict[int, Array]) -> Iterator[tuple[int, list[int], list[str], dict[str, str]]]:
        """Per k: its clusters in the order of their letters, those letters, and where each new one comes
        from.
        """
        from scipy.optimize import linear_sum_assignment

        unused = ("".join(own) for length in count(1) for own in product(ascii_uppercase, repeat=length))
        before, letters = np.full(len(self.weights), -1), dict[int, str]()
        for k, own in sorted(labels.items()):
            flows, was = np.zeros((len(letters), k)), letters
            table = cross_table(before, own)[1:, 1:]
            flows[: table.shape[0], : table.shape[1]] = table
            heirs = dict(zip(*linear_sum_assignment(flows, maximize=True), strict=True))
            letters, sources = {int(heirs[cluster]): letter for cluster, letter in was.items()}, {}
            sizes = np.bincount(own + 1, self.weights, k + 1)[1:]
            for cluster in (c for c in np.argsort(-sizes, kind="stable").tolist() if c not in letters):
                letters[cluster] = next(unused)
                if flows[:, cluster].max(initial=0) >= max(self.gate.min_rows, np.sum(own == cluster) / 2):
                    sources[letters[cluster]] = was[int(flows[:, cluster].argmax())]
            before = own
            yield k, list(letters), list(letters.values()), sources

    def _levels(self, name: str) -> dict[str, tuple[int, Array]]:
        """By its wording, each compared level's place in the profile, and the rows that have it."""
        category, spelled = self.profile.column(name).category, self.figures.findings.cleaning.labels[name]
        assert category
        shown, yes, cells = category.levels, category.yes, self.figures.values[name]
        worded = {level: level for level in shown} if yes is None else {shown[yes]: "yes"}
        keys = [key for key, label in spelled.items() if label in worded]
        return {
            worded[spelled[key]]: (
                shown.index(spelled[key]),
                (cells == key).to_numpy() & self.figures.described,
            )
            for key in keys[: 1 if len(spelled) == 2 else COMPARED_LEVELS]
        }

    def _published(self, order: list[int]) -> Candidate:
        """The profile's own figures."""
        means, shares = {}, {}
        for column in self.profile.features:
            if column.name in self.numbers and column.number:
                means[column.name] = [*(column.number.means[at] for at in order), column.number.overall]
            elif column.name in self.levels and (category := column.category):
                shares[column.name] = {
                    level: [*(category.shares[at][place] for at in order), category.overall[place]]
                    for level, (place, _) in self.levels[column.name].items()
                }
        segments = [self.segments[at] for at in order]
        sizes = [*(segment.share for segment in segments), 1]
        return Candidate(sizes=sizes, means=means, shares=shares, segments=[segment.id for segment in segments])

    def _other(self, labels: Array, order: list[int]) -> Candidate | None:
        """Clusters for two k may differ by one row, so their figures are coarser than the segments'."""
        gate, weights, described = self.gate, self.weights, self.figures.described
        labels = labels.astype(np.intp)  # or each sum would convert them
        members = [np.flatnonzero(labels == cluster) for cluster in order]

        def sums(terms: Array) -> Array:
            each = np.bincount(labels, terms, len(order))[order]
            return np.append(each, each.sum())

        def means(name: str) -> Array:
            values, rows, weight = self.numbers[name], all_rows, all_weight
            if name in self.have_lone:
                values = np.where(gate.dwarfing(values, members), np.nan, values)
            if (blank := np.isnan(values)).any():
                values, rows, weight = np.where(blank, 0, values), sums(~blank), sums(~blank * weights)
            enough = (rows >= gate.min_rows) & ~gate.too_few(sums(values != 0))
            found: Array = sums(values * weights) / np.where(enough, weight, np.nan)
            return found

        def shares(held: Array) -> Array:
            counts, weighted = sums(held), sums(held * weights) / sums(described * weights) * sizes
            bands = gate.bands(weighted if gate.is_open else weighted.round(), sizes)
            # A few heavy rows must not pass for many.
            bands[counts < gate.min_rows, 0] = 0
            bands[:, 1] = np.where(sizes - counts < gate.min_rows, sizes, bands[:, 1])
            found: Array = (bands / sizes[:, None]).round(4)
            return found

        if ((sizes := sums(described)) < gate.min_rows).any():
            return None
        all_rows, all_weight = sums(np.ones(len(labels))), sums(weights)
        return Candidate(
            sizes=(all_weight / weights.sum()).round(4).tolist(),
            means={name: list(map(rounder, means(name))) for name, rounder in self.rounders.items()},
            shares={
                name: {level: shares(held).tolist() for level, (_, held) in own.items()}
                for name, own in self.levels.items()
            },
        )
