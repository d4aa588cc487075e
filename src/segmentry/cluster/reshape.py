"""Merging and splitting an assigner's clusters, and doing the same to a repeat of its fit."""

from collections.abc import Collection

import numpy as np

from segmentry.cluster.assigner import Assigner, CentreAssigner, EditedAssigner, Fork, editable
from segmentry.cluster.distances import Distance
from segmentry.cluster.methods import find_candidates
from segmentry.common.arrays import Array
from segmentry.config.study import Study


def merged(assigner: Assigner, into: int, others: Collection[int]) -> EditedAssigner:
    """The clusters that remain keep their order."""
    edited = editable(assigner)
    remaining = [lead for lead in range(edited.k + len(edited.splits)) if lead not in others]
    leads = {lead: place for place, lead in enumerate(remaining)}
    return _led(edited, edited.k - len(others), leads | dict.fromkeys(others, leads[into]))


def divided(assigner: Assigner, cluster: int, parts: CentreAssigner) -> EditedAssigner:
    """The first part takes the cluster's place, and the others come last."""
    edited, more = editable(assigner), parts.k - 1
    k, end = edited.k, edited.k + len(edited.splits)
    leads = {lead: lead + more * (lead >= k) for lead in range(end)} | {cluster: end + more}
    edited = _led(edited, k + more, leads)
    return edited.replace(splits=[*edited.splits, Fork(assigner=parts, leads=[cluster, *range(k, k + more)])])


def find_parts(
    points: Array, distance: Distance, count: int, share: float | None, study: Study
) -> CentreAssigner | None:
    """k-means on one cluster's rows, whatever method found it: a mixture would see in it one group only."""
    if len(points) < count:
        return None
    own = study.with_fit(min_share=share if distance.is_euclidean else None)
    found = find_candidates(points, distance, "kmeans", own, [count])
    return next((c.assigner for c in found.clusterings if isinstance(c.assigner, CentreAssigner)), None)


def edited_alike(edited: EditedAssigner, points: Array, again: Array, study: Study) -> Array:
    """The clusters of a repeat of the fit, edited in turn: their twins are merged, and split afresh."""
    points, spare = points[: len(again)], edited.k + len(edited.splits)
    quick = study.with_fit(starts=3)
    labels = _leads_of_twins(edited.fitted, points, again, spare)
    for lead, split in enumerate(edited.splits, edited.k):
        rows, parts = points[labels == lead], split.assigner
        share = study.fit.min_share and study.fit.min_share * len(points) / max(len(rows), 1)
        if found := find_parts(rows, parts.distance, parts.k, share and min(share, 1 / parts.k), quick):
            labels[labels == lead] = _leads_of_twins(split, rows, found.assign(rows).label, spare)
    return labels


def _leads_of_twins(fork: Fork, points: Array, again: Array, spare: int) -> Array:
    """Clusters are paired one to one with the fork's pieces. One that is left over stays on its own."""
    from scipy.optimize import linear_sum_assignment

    shared = np.zeros((again.max() + 2, fork.assigner.k + 1))
    np.add.at(shared, (again, fork.assigner.assign(points).label), 1)  # noise, at -1, falls in the last line
    own, twins = linear_sum_assignment(shared[:-1, :-1], maximize=True)
    leads = np.append(spare + np.arange(len(shared) - 1), -1)
    leads[own] = np.array(fork.leads)[twins]
    found: Array = leads[again]
    return found


def _led(edited: EditedAssigner, k: int, leads: dict[int, int]) -> EditedAssigner:
    fitted, *splits = (
        fork.replace(leads=[leads[lead] for lead in fork.leads]) for fork in (edited.fitted, *edited.splits)
    )
    return EditedAssigner(k=k, fitted=fitted, splits=splits)
