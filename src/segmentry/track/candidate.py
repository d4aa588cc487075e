"""What a refit would publish: the clusters nearest those in force, unless others are really better."""

from typing import NamedTuple

import numpy as np

from segmentry.cluster.assigner import Assigner
from segmentry.cluster.methods import make_assigner
from segmentry.cluster.questions import Question
from segmentry.cluster.size_limits import most_clusters
from segmentry.common.arrays import Array
from segmentry.config.clustering import MAX_K
from segmentry.config.methods import METHODS, Method
from segmentry.config.study import Study
from segmentry.fit.judgement import Fit
from segmentry.model.model import Model
from segmentry.scale.space import Cases
from segmentry.sweep.agreement import adjusted_rand, purity
from segmentry.sweep.evidence import Sweep
from segmentry.track.carry import carry, misfit
from segmentry.track.decide import is_worthwhile
from segmentry.track.structure import Restructuring


class Candidate(NamedTuple):
    assigner: Assigner
    params: dict[str, float]
    carried: bool = False


def choose_candidate(
    old: Model,
    fresh: Fit,
    sweep: Sweep,
    points: Array,
    before: Array,
    real: Restructuring,
    study: Study,
    questions: list[Question],
) -> Candidate:
    """`points` are the fitted rows under this drop's recipe, and `before` their old clusters."""
    own = Candidate(fresh.assigner, fresh.params)
    k = old.assigner.k + len(real.gained) - len(real.lost)
    allowed = study.sweep.k_min <= k <= study.sweep.k_max if study.fit.k == "auto" else k == study.fit.k
    if real and not (allowed and k <= most_clusters(study.fit.min_share or 1 / MAX_K)):
        return own
    start = real.applied(before, fresh.assigner.assign(points).label)
    rival = own if own.assigner.k == k else _swept(sweep, own, k, points, start)
    carried = carry(
        old.method,
        old.assigner,
        fresh.assigner.distance,
        points,
        start,
        study.fit.max_iter,
        questions,
        study.fit.min_share,
    )
    if not carried:
        return own if real else rival or own
    labels = carried.assign(points).label
    if np.bincount(labels, minlength=k).min() < study.report.min_rows:
        return rival or own
    if rival:
        cost = misfit(old.method, carried, points, questions)
        gain = 1 - misfit(old.method, rival.assigner, points, questions) / cost if cost else 0
        if is_worthwhile(gain, moved=1 - purity(rival.assigner.assign(points).label, labels)):
            return rival
    return Candidate(carried, old.params, carried=True)


def weighed(
    method: Method, candidate: Candidate, cases: Cases, study: Study, questions: list[Question]
) -> Candidate:
    """The candidate, settled on every row by its weight."""
    rough, copies = candidate.assigner, cases.copies()
    settled = carry(
        method,
        rough,
        rough.distance,
        copies,
        rough.assign(copies).label,
        study.fit.max_iter,
        questions,
        study.fit.min_share,
    )
    return candidate._replace(assigner=settled) if settled and settled.k == rough.k else candidate


def _swept(sweep: Sweep, own: Candidate, k: int, points: Array, start: Array) -> Candidate | None:
    """The sweep's clusters for this k. A density method may have several, and the most familiar is taken."""
    found = [clustering for clustering in sweep.candidates.clusterings if clustering.k == k]
    if not found:
        return None
    best = found[0]
    if METHODS[best.method].finds_k:
        best = max(found, key=lambda cell: adjusted_rand(cell.labels, start[: len(cell.labels)]))
    return Candidate(make_assigner(points, own.assigner.distance, best), best.params)
