"""Fitted models that place any row in a cluster. Their arrays are in the distance's prepared space."""

from typing import Annotated, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field

from segmentry.cluster.distances import Distance, apply_map
from segmentry.common.arrays import Array, Listed
from segmentry.common.records import Record
from segmentry.common.threads import chunks

NOISE = -1
_BLOCK = 4096


class Assigned(NamedTuple):
    label: Array  # 0..k-1 or NOISE
    runner_up: Array  # -1 if there is none; for a noise row, the nearest cluster
    margin: Array  # from 0, a tie, to 1
    remoteness: Array  # from the row's own cluster; for a noise row, from the nearest
    piece: Array | None = None  # under edits, the fitted cluster, which the remoteness is from

    @property
    def fitted(self) -> Array:
        return self.label if self.piece is None else self.piece


class _Assigner(Record):
    distance: Distance

    def assign(self, points: Array, ends: Array | None = None) -> Assigned:
        """`ends` says where each cluster would lead each row. The runner-up then leads somewhere else."""
        count = len(points)
        whole: list[Array] = [np.empty(count, kind) for kind in (np.int32, np.int32, float, float)]
        for rows in chunks(count, _BLOCK):
            found = self._assign(self.distance.prepare(points[rows]), None if ends is None else ends[:, rows])
            for target, part in zip(whole, found[:4], strict=True):
                target[rows] = part
        return Assigned(*whole)

    def _assign(self, prepared: Array, ends: Array | None) -> Assigned:
        raise NotImplementedError


class CentreAssigner(_Assigner):
    """The nearest centre wins, once each centre's offset is added to its squared distance."""

    kind: Literal["centres"] = "centres"
    centres: Listed
    offsets: Listed | None = None  # at least 0, and only under a Euclidean distance

    @property
    def k(self) -> int:
        return len(self.centres)

    def _assign(self, prepared: Array, ends: Array | None) -> Assigned:
        is_root = self.distance.metric == "euclidean"
        costs = self.costs(prepared)
        if self.offsets is None:
            return _nearest(np.sqrt(costs) if is_root else costs, ends)
        shifted = costs + self.offsets[:, None]
        found = _nearest(np.sqrt(shifted) if is_root else shifted, ends)
        own = costs[found.label, np.arange(len(prepared))]
        return found._replace(remoteness=np.sqrt(own) if is_root else own)

    def costs(self, prepared: Array) -> Array:
        """Per centre and row, the distance; squared if it is Euclidean."""
        if not self.distance.is_euclidean:
            return self.distance.between(self.centres, prepared)
        # Plain NumPy for the usual model, so that scoring a file never waits for Numba.
        columns = np.ascontiguousarray(prepared.T)
        squared = np.zeros((self.k, len(prepared)))
        step = np.empty_like(squared)
        for values, coordinates in zip(columns, self.centres.T, strict=True):
            np.subtract(values, coordinates[:, None], out=step)
            squared += np.square(step, out=step)
        return squared


class MixtureAssigner(_Assigner):
    """The highest `offset - |(x - mean) @ whitener|^2 / 2` wins: the most probable Gaussian."""

    kind: Literal["mixture"] = "mixture"
    means: Listed
    whiteners: Listed  # per cluster, a matrix or (for a diagonal covariance) a factor per axis
    offsets: Listed  # log weight + log determinant of the whitener

    @property
    def k(self) -> int:
        return len(self.means)

    def _assign(self, prepared: Array, ends: Array | None) -> Assigned:
        prepared = np.asfortranarray(prepared)
        squared = np.zeros((self.k, len(prepared)))
        for total, mean, whitener in zip(squared, self.means, self.whiteners, strict=True):
            for values in apply_map(prepared - mean, whitener).T:
                total += values * values
        label, runner_up, best, second = _two_lowest(squared / 2 - self.offsets[:, None], ends)
        # One minus the odds of the runner-up; the remoteness is the Mahalanobis distance.
        return Assigned(
            label, runner_up, -np.expm1(best - second), np.sqrt(squared[label, np.arange(len(label))])
        )


class NeighbourAssigner(_Assigner):
    """The nearest exemplar's cluster wins, unless it is farther than that cluster's radius."""

    kind: Literal["neighbours"] = "neighbours"
    exemplars: Listed
    labels: Listed  # each exemplar's cluster, ascending
    radii: Listed | None = None  # per cluster; None where the method has no noise

    @classmethod
    def of(cls, prepared: Array, labels: Array, distance: Distance, radii: Array | None = None) -> Self:
        order = np.argsort(labels, kind="stable")
        return cls(distance=distance, exemplars=prepared[order], labels=labels[order], radii=radii)

    @property
    def k(self) -> int:
        return int(self.labels[-1]) + 1 if len(self.labels) else 0

    def _assign(self, prepared: Array, ends: Array | None) -> Assigned:
        count = len(prepared)
        if self.k == 0:
            return Assigned(np.full(count, NOISE), np.full(count, -1), np.ones(count), np.full(count, np.inf))
        firsts = np.searchsorted(self.labels, np.arange(self.k))
        exemplars = self.distance.targets(self.exemplars)
        reach = np.empty((self.k, count))
        for rows in chunks(count, 128):
            reach[:, rows] = np.minimum.reduceat(exemplars.distances(prepared[rows]), firsts, axis=1).T
        found = _nearest(reach, ends)
        if self.radii is not None:
            noise = found.remoteness > self.radii[found.label]
            found.margin[noise] = 1 - self.radii[found.label[noise]] / found.remoteness[noise]
            found.runner_up[noise] = found.label[noise]
            found.label[noise] = NOISE
        return found


Unedited = Annotated[CentreAssigner | MixtureAssigner | NeighbourAssigner, Field(discriminator="kind")]


class Fork(Record):
    """An assigner whose clusters are pieces. Each leads to a cluster, or as `k + n` to the nth split."""

    assigner: Unedited
    leads: list[int]


class EditedAssigner(Record):
    """The fitted assigner gives a row its piece, and splits divide that further.

    Merged pieces lead to one cluster. So an edit moves no row into or out of a cluster that it does not name.
    """

    kind: Literal["edited"] = "edited"
    k: int
    fitted: Fork
    splits: list[Fork] = []  # of centres; a split leads only to later ones

    @property
    def distance(self) -> Distance:
        return self.fitted.assigner.distance

    def assign(self, points: Array) -> Assigned:
        ends = {cluster: np.full(len(points), cluster, np.int32) for cluster in range(self.k)}
        onward: dict[int, Assigned] = {}
        for lead, split in reversed(list(enumerate(self.splits, self.k))):
            onward[lead] = _through(split, points, ends, onward)
            ends[lead] = onward[lead].label
        return _through(self.fitted, points, ends, onward)


Assigner = Annotated[
    CentreAssigner | MixtureAssigner | NeighbourAssigner | EditedAssigner, Field(discriminator="kind")
]


def unedited(assigner: Assigner) -> Unedited:
    return assigner.fitted.assigner if isinstance(assigner, EditedAssigner) else assigner


def editable(assigner: Assigner) -> EditedAssigner:
    if isinstance(assigner, EditedAssigner):
        return assigner
    return EditedAssigner(k=assigner.k, fitted=Fork(assigner=assigner, leads=list(range(assigner.k))))


def _through(fork: Fork, points: Array, ends: dict[int, Array], onward: dict[int, Assigned]) -> Assigned:
    """Where the rows end from this fork. The runner-up lies over the nearest border on their way."""
    own = np.array([ends[lead] for lead in fork.leads])
    piece, other, margin, remoteness, _ = fork.assigner.assign(points, own)
    label, runner_up = (np.where(at < 0, at, own[at, np.arange(len(points))]) for at in (piece, other))
    for place, lead in enumerate(fork.leads):
        if later := onward.get(lead):
            closer = (piece == place) & (later.runner_up >= 0) & ((later.margin < margin) | (runner_up < 0))
            runner_up[closer], margin[closer] = later.runner_up[closer], later.margin[closer]
    return Assigned(label, runner_up, margin, remoteness, piece)


def _two_lowest(costs: Array, ends: Array | None) -> tuple[Array, Array, Array, Array]:
    """Per column: the lowest line, the next lowest, and their costs. Overwrites `costs`."""
    columns = np.arange(costs.shape[1])
    first = costs.argmin(axis=0)
    best = costs[first, columns]
    costs[first, columns] = np.inf
    if ends is not None:
        costs[ends == ends[first, columns]] = np.inf
    second = costs.argmin(axis=0)
    has_second = len(costs) > 1 if ends is None else ends[second, columns] != ends[first, columns]
    return first, np.where(has_second, second, -1), best, costs[second, columns]


def _nearest(distances: Array, ends: Array | None) -> Assigned:
    label, runner_up, best, second = _two_lowest(distances, ends)
    ratio = np.divide(best, second, out=np.ones_like(best), where=second > best)
    return Assigned(label, runner_up, 1 - ratio, best)
