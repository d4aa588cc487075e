"""The fit step: choose a clustering, make it a model, and judge it."""

from segmentry.cluster.methods import find_candidates, make_assigner
from segmentry.config.study import Study
from segmentry.errors import SegmentryError
from segmentry.fit.assess import assess
from segmentry.fit.results import Choice, Fit
from segmentry.scale.space import Space
from segmentry.sweep.results import Sweep


def fit_model(
    space: Space, sweeps: list[Sweep], study: Study, threads: int, incumbent_k: int | None = None
) -> Fit:
    sweep = sweeps[0]
    best = max(range(len(sweep.evidence)), key=lambda place: sweep.evidence[place].silhouette or -1)
    clustering = sweep.candidates.clusterings[best]
    choice = Choice(
        recommended_k=clustering.k,
        runner_up_k=None,
        reason="It has the best silhouette.",
        at_edge=clustering.k == study.sweep.k_max,
        params=clustering.params,
    )
    k = study.fit.k
    if k != "auto":
        found = [c for c in sweep.candidates.clusterings if c.k == k]
        if not found and k < len(space.points):
            found = find_candidates(space, study.fit.method, study, [k], threads).clusterings
        if not found:
            raise SegmentryError(f"Too few different rows for {k} segments. Lower fit.k.")
        clustering = found[0]
    assigner = make_assigner(space, clustering, study)
    labels = assigner.assign(space.points[: len(clustering.labels)]).label
    return Fit(
        assigner=assigner,
        agreement=float((labels == clustering.labels).mean()),
        choice=choice,
        assessment=assess(space, assigner, study, threads),
        better_method=None,
    )
