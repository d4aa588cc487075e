"""The parts of a segment that is split: as they were, carried into a refit, or found afresh."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from segmentry.cluster.assigner import Assigner, CentreAssigner, EditedAssigner, unedited
from segmentry.cluster.reshape import find_parts
from segmentry.common.arrays import Array
from segmentry.common.wording import counted, percent
from segmentry.config.study import Study
from segmentry.model.edits import Edit
from segmentry.model.model import Model
from segmentry.scale.distance import learn_distance
from segmentry.track.carry import carry
from segmentry.track.drift import in_old_units, measure_drift
from segmentry.track.match import HEIR_SHARE
from segmentry.track.rows import Rows


class NoParts(Exception):
    """Says why, to follow "it"."""


class Former(NamedTuple):
    """An edit in an earlier model."""

    model: Model
    place: int

    @property
    def edit(self) -> Edit:
        return self.model.edits[self.place]

    @property
    def parts(self) -> CentreAssigner:
        assert isinstance(self.model.assigner, EditedAssigner)
        before = sum(edit.kind == "split" and bool(edit.made) for edit in self.model.edits[: self.place])
        parts = self.model.assigner.splits[before].assigner
        assert isinstance(parts, CentreAssigner)
        return parts

    def parts_for(self, fitted: Model, done: Sequence[Edit]) -> CentreAssigner | None:
        """The very same parts, if they would divide the very same segment."""
        number = self.edit.segments[0]
        then, now = (
            [e.made for e in edits if number in e.made] for edits in (self.model.edits[: self.place], done)
        )
        return self.parts if then == now and is_same_fit(self.model, fitted) else None


def is_same_fit(first: Model, second: Model) -> bool:
    return unedited(first.assigner).model_dump_json() == unedited(second.assigner).model_dump_json()


def is_recut(number: int, seen: Model, fitted: Model, rows: Rows) -> bool:
    """Whether a segment that is new in the fit has taken a part of this one."""
    was = seen.without_edits()
    if number not in was.ids or not (new := np.setdiff1d(fitted.ids, was.ids)).size:
        return False
    before = was.assigner.assign(_points_for(was, rows))
    own = (was.ids[before.label] == number) & ~was.is_far(before)
    now = fitted.ids[fitted.assigner.assign(rows.counted.points[own]).label]
    return bool(np.isin(now, new).sum() > HEIR_SHARE * own.sum())


def parts_of(
    assigner: Assigner, cluster: int, count: int, rows: Rows, former: Former | None, study: Study
) -> CentreAssigner:
    """In the order that they had, or else from the largest. Each has enough rows, and `fit.min_share`."""
    everyone, space, least, min_share = rows.counted, rows.space, study.report.min_rows, study.fit.min_share

    def among(points: Array) -> Array:
        return np.equal(assigner.assign(points).label, cluster)

    own = everyone.points[members := among(everyone.points)]
    held = float(everyone.weights[members].sum() / everyone.weights.sum())
    if len(own) < count * least:
        raise NoParts(
            f"has {counted(len(own), 'row')}, and each of {count} parts needs {least} (report.min_rows)"
        )
    if min_share and held < count * min_share:
        raise NoParts(
            f"holds {percent(held)} of the rows, and each of {count} parts needs {min_share * 100:g}% "
            f"(fit.min_share)"
        )
    distance = learn_distance(space, study.fit)
    points = space.cases.copies() if space.cases else space.points
    points = points[among(points)]
    share = max((min_share or 0) / held, least / len(own)) if distance.is_euclidean else None

    def accepted(found: Assigner | None) -> CentreAssigner | None:
        found = found and everyone.limited(found, min_share, among)
        enough = found and np.bincount(found.assign(own).label, minlength=count).min() >= least
        return found if enough and isinstance(found, CentreAssigner) else None

    if former and len(points) >= count:
        start = former.parts.assign(_points_for(former.model, rows)[members]).label
        if len(np.unique(start)) == count:
            means = np.array([distance.prepare(own[start == part]).mean(axis=0) for part in range(count)])
            start = CentreAssigner(distance=distance, centres=means).assign(points).label
            carried = carry("kmeans", former.parts, distance, points, start, study.fit.max_iter, share=share)
            if carried and carried.k == count and (found := accepted(carried)):
                return found
    if not (found := accepted(find_parts(points, distance, count, share, study))):
        raise NoParts(f"has too many rows that are alike to give {count} parts that are each large enough")
    order = np.argsort(-np.bincount(found.assign(own).label, everyone.weights[members]), kind="stable")
    offsets = None if found.offsets is None else found.offsets[order]
    return found.replace(centres=found.centres[order], offsets=offsets)


def _points_for(model: Model, rows: Rows) -> Array:
    model = model.without_edits().dated(rows.cleaning.parser.as_of)
    values = model.recipe.parser.parse_what_is_there(rows.sample)
    return model.recipe.points(in_old_units(values, measure_drift(model, values)))
