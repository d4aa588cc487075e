"""How well a model's clusters describe some rows, and the verdict on them."""

from itertools import combinations, product

import numpy as np

from segmentry.cluster.assigner import Assigner
from segmentry.cluster.clustering import Clustering
from segmentry.common.arrays import Array
from segmentry.config.methods import METHODS, Method
from segmentry.config.study import Study
from segmentry.fit.gaps import same_groups
from segmentry.fit.groups import Groups
from segmentry.fit.judgement import Assessment, Pair, Verdict, parted
from segmentry.scale.distance import learn_distance
from segmentry.scale.space import Space
from segmentry.sweep.indices import measure_scatter
from segmentry.sweep.repeats import BOOTSTRAP_ROWS, explained_when_shuffled, is_stable
from segmentry.sweep.silhouettes import measure_silhouettes, silhouette_notes


def assess(
    space: Space,
    method: Method,
    assigner: Assigner,
    params: dict[str, float],
    groups: Groups,
    study: Study,
    threads: int,
) -> Assessment:
    points, k, marks = space.points, assigner.k, np.linspace(0, 1, 51)
    distance = learn_distance(space, study.fit) if METHODS[method].learns_distance else assigner.distance
    assigned = assigner.assign(points)
    labels = assigned.label
    [silhouette] = measure_silhouettes(points, [labels], distance, threads)
    own = [silhouette.rows[labels[: len(silhouette.rows)] == cluster] for cluster in range(k)]
    like = Clustering(method=method, k=k, labels=labels, params=params, assigner=assigner)
    stability = groups.jaccards(like)
    scatter = measure_scatter(np.asfortranarray(distance.prepare(points)), labels)
    shuffled, by_chance = explained_when_shuffled(space, like, study, threads)
    pairs = _pairs(space, labels, assigned.fitted, groups)
    verdict, reason = _verdict(labels, pairs, groups, is_stable(stability), scatter.explained > by_chance)
    if verdict != "natural" and pairs:
        reason += f" They explain {scatter.explained:.0%} of the variance, against {shuffled:.0%}"
        reason += " with each column shuffled on its own."
    notes = silhouette_notes([silhouette], len(points))
    if len(points) > BOOTSTRAP_ROWS and not params:
        notes.append(f"Bootstrap samples and shuffled copies have {BOOTSTRAP_ROWS:,} rows each.")
    return Assessment(
        sse=scatter.within,
        silhouette=silhouette.mean,
        silhouette_interval=silhouette.interval,
        silhouette_curves=[np.quantile(r, marks).tolist() if len(r) and silhouette.mean else [] for r in own],
        stability=stability.tolist(),
        explained=scatter.explained,
        explained_shuffled=shuffled,
        pairs=pairs,
        verdict=verdict,
        verdict_reason=reason,
        notes=notes,
    )


def _pairs(space: Space, labels: Array, fitted: Array, groups: Groups) -> list[Pair]:
    pieces = np.where(labels < 0, -1, np.unique(fitted * (labels.max() + 1) + labels, return_inverse=True)[1])
    own = {cluster: np.unique(pieces[labels == cluster]).tolist() for cluster in np.unique(labels).tolist()}

    def has_gap(a: int, b: int) -> bool:
        """A merged segment may lie on both sides of another.

        Then gaps must part each of its pieces from that.
        """
        if groups.gaps.strength(labels, a, b) >= groups.needed(len(means)):
            return True
        pairs, needed = list(product(own[a], own[b])), groups.needed(pieces.max() + 1)
        return len(pairs) > 1 and all(groups.gaps.strength(pieces, *pair) >= needed for pair in pairs)

    spread = np.maximum(space.axes.std(axis=0), 1e-12)
    means = {int(c): space.axes[labels == c].mean(axis=0) / spread for c in np.unique(labels[labels >= 0])}
    pairs = []
    for a, b in combinations(means, 2):
        apart = np.abs(means[a] - means[b])
        column = space.sources[apart.argmax()]
        pairs.append(Pair(first=a, second=b, column=column, distance=apart.max(), gap=has_gap(a, b)))
    return pairs


def _verdict(
    labels: Array, pairs: list[Pair], groups: Groups, stable: bool, structured: bool
) -> tuple[Verdict, str]:
    if not pairs:
        return "arbitrary", "The method finds one group only, so there is nothing to tell apart."
    apart = sum(parted(pairs))
    if apart == len(pairs):
        return "natural", "Gaps in the data separate every segment from the others."
    if any(same_groups(labels, found.labels) for found in groups.certain()):
        return "natural", "The segments follow groups that gaps in the data separate."
    start = f"Gaps separate only {apart} of the {len(pairs)} pairs of" if apart else "No gaps separate the"
    if not stable:
        return "arbitrary", f"{start} segments, and resampling moves the cuts."
    if not structured:
        return "arbitrary", f"{start} segments, and unrelated columns could be cut about as well."
    return "reproducible", f"{start} segments, but resampling gives much the same cuts."
