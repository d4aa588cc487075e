"""The fit step: choose a clustering, make it able to assign rows, and judge it."""

import numpy as np

from segmentry.cluster.clustering import Clustering
from segmentry.cluster.methods import find_candidates, make_assigner
from segmentry.config.clustering import MAX_K
from segmentry.config.methods import METHODS, Method
from segmentry.config.study import Study
from segmentry.fit.assess import assess
from segmentry.fit.cells import choose_cell
from segmentry.fit.choose import LUMPY, SettingUnmet, choose
from segmentry.fit.groups import Groups
from segmentry.fit.judgement import Fit
from segmentry.fit.sizes import Counted
from segmentry.scale.distance import learn_distance
from segmentry.scale.space import Space
from segmentry.sweep.evidence import Sweep
from segmentry.sweep.sweeping import sweep_method


def fit_model(
    space: Space,
    sweeps: list[Sweep],
    study: Study,
    threads: int,
    incumbent_k: int | None = None,
    counted: Counted | None = None,
    most: int = MAX_K,
) -> Fit:
    """`counted` has the rows on which `fit.min_share` must hold."""
    points, distance, groups = space.points, learn_distance(space, study.fit), Groups(space, study, threads)
    swept = {sweep.candidates.method: sweep for sweep in sweeps}

    def sweep_of(method: Method) -> Sweep:
        if method not in swept:
            swept[method] = sweep_method(space, method, study, threads)
        return swept[method]

    sweep = sweep_of(study.fit.first_method)
    if METHODS[study.fit.first_method].finds_k:
        clustering, choice = choose_cell(sweep, groups, study)
    else:
        clustering, choice = choose(space, sweep, groups, study, incumbent_k, most)
    if study.fit.k not in ("auto", clustering.k):
        clustering = _with_set_k(space, sweep, study, threads)
    if space.cases and not METHODS[clustering.method].finds_k:  # copies of a row would be a dense spot
        copies = space.cases.copies()
        if found := find_candidates(
            copies, distance, clustering.method, study, [clustering.k], threads, space.questions
        ).clusterings:
            points, clustering = copies, found[0]
    assigner, own_sweep = make_assigner(points, distance, clustering), sweep_of(clustering.method)
    if counted:
        if not (limited := counted.limited(assigner, study.fit.min_share)):
            if study.fit.k == "auto":  # the sweep saw neither the repeats nor the exact weights
                return fit_model(space, sweeps, study, threads, incumbent_k, counted, clustering.k - 1)
            raise _too_lumpy(clustering.k, study)
        assigner = limited
    assessment = assess(space, clustering.method, assigner, clustering.params, groups, study, threads)
    return Fit(
        method=clustering.method,
        assigner=assigner,
        params=clustering.params,
        agreement=np.mean(assigner.assign(points[: len(clustering.labels)]).label == clustering.labels),
        choice=choice,
        assessment=assessment,
        better_method=None if assessment.verdict == "natural" else groups.better_method(own_sweep.candidates),
        own_sweep=None if any(own_sweep is found for found in sweeps) else own_sweep,
    )


def fit_rival(
    space: Space, sweeps: list[Sweep], study: Study, threads: int, incumbent_k: int, counted: Counted | None
) -> Fit:
    """Beside a model in force, which can still serve where no new fit meets the settings."""
    try:
        return fit_model(space, sweeps, study, threads, incumbent_k, counted)
    except SettingUnmet as why:
        free = study.with_fit(k="auto", min_share=None)
        return fit_model(space, [], free, threads, incumbent_k).replace(unmet=str(why))


def _with_set_k(space: Space, sweep: Sweep, study: Study, threads: int) -> Clustering:
    points, k = space.points, int(study.fit.k)
    found = [swept for swept in sweep.candidates.clusterings if swept.k == k]
    if not found and k < len(points):
        distance = learn_distance(space, study.fit)
        found = find_candidates(
            points, distance, sweep.candidates.method, study, [k], threads, space.questions
        ).clusterings
    if found:
        return found[0]
    if k >= (different := len(np.unique(points, axis=0))):
        raise SettingUnmet(
            f"Too few rows for {k} segments: there are {different:,} different ones. Lower fit.k."
        )
    if study.fit.min_share:
        raise _too_lumpy(k, study)
    raise SettingUnmet(
        f"With {k} segments, {sweep.candidates.method} leaves one without rows. Lower fit.k, or use kmeans."
    )


def _too_lumpy(k: int, study: Study) -> SettingUnmet:
    return SettingUnmet(
        f"No {k} segments were found that each hold {(study.fit.min_share or 0) * 100:g}% of the "
        f"rows: {LUMPY}. Lower fit.min_share or fit.k."
    )
