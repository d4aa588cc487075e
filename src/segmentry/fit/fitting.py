"""The fit step: choose a clustering, make it able to assign rows, and judge it."""

import numpy as np

from segmentry.cluster.methods import find_candidates, make_assigner
from segmentry.common.errors import SegmentryError
from segmentry.config.methods import METHODS
from segmentry.config.study import Study
from segmentry.fit.assess import assess
from segmentry.fit.better import better_method
from segmentry.fit.choose import choose
from segmentry.fit.gaps import find_gaps
from segmentry.fit.judgement import Fit
from segmentry.scale.distance import learn_distance
from segmentry.scale.space import Space
from segmentry.sweep.evidence import Sweep


def fit_model(
    space: Space, sweeps: list[Sweep], study: Study, threads: int, incumbent_k: int | None = None
) -> Fit:
    """The first sweep is of the method to fit."""
    points, distance, gaps = space.points, learn_distance(space, study.fit), find_gaps(space, study.seed)
    clustering, choice = choose(space, sweeps[0], gaps, study, incumbent_k)
    if (k := study.fit.k) != "auto":
        found = [swept for swept in sweeps[0].candidates.clusterings if swept.k == k]
        if not found and k < len(points):
            found = find_candidates(points, distance, study.fit.method, study, [k], threads).clusterings
        if not found:
            raise SegmentryError(
                f"Too few rows for {k} segments: there are {len(np.unique(points, axis=0)):,} different ones. "
                "Lower fit.k."
            )
        clustering = found[0]
    if space.cases and not METHODS[clustering.method].finds_k:  # copies of a row would be a dense spot
        copies = space.cases.copies()
        if found := find_candidates(
            copies, distance, clustering.method, study, [clustering.k], threads
        ).clusterings:
            points, clustering = copies, found[0]
    assigner = make_assigner(points, distance, clustering)
    assessment = assess(space, assigner, clustering.params, gaps, study, threads)
    return Fit(
        assigner=assigner,
        params=clustering.params,
        agreement=np.mean(assigner.assign(points[: len(clustering.labels)]).label == clustering.labels),
        choice=choice,
        assessment=assessment,
        better_method=None if assessment.verdict == "natural" else better_method(points, sweeps, gaps),
    )
