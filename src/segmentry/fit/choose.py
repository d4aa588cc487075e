"""Which candidate to recommend, and why: gaps count the groups, and without them the silhouette decides."""

import numpy as np

from segmentry.cluster.clustering import Clustering
from segmentry.common.arrays import Array
from segmentry.common.errors import SegmentryError
from segmentry.config.clustering import SweepSettings
from segmentry.config.methods import METHODS
from segmentry.config.study import Study
from segmentry.fit.gaps import CLEAR, FAINT, GAP, SAME
from segmentry.fit.groups import FOLLOWS, Grouping, Groups, is_well_sized
from segmentry.fit.judgement import Choice
from segmentry.scale.space import Space
from segmentry.sweep.agreement import adjusted_rand, purity
from segmentry.sweep.evidence import Sweep
from segmentry.sweep.repeats import is_stable

SILHOUETTE_WEIGHT = 20  # beside faint gaps, 5% of silhouette is worth a standard error, as one more group is
# The fixed preference. Most tables have their best silhouette at 2, which tells a team little, so that must
# be a third better; after 3, each further segment must add 2%.
TWO_WAY, FURTHER = 0.75, 0.98
CLOSE = 0.93  # leaving out a tenth of the rows moves one silhouette against another by less than this
USEFUL = 0.04  # of the rows; a smaller segment that no gap sets apart is a tail of outliers
RESTATES = 0.95  # of the rows; segments that a category tells this well are only that category
LUMPY = "equal rows share a segment, and too many are equal or weigh too much"


class SettingUnmet(SegmentryError):
    """No clusters were found that meet `fit.k` and `fit.min_share`."""


def choose(
    space: Space, sweep: Sweep, groups: Groups, study: Study, incumbent_k: int | None, most: int
) -> tuple[Clustering, Choice]:
    """The clustering is for `fit.k`, if that is set and was tried. None has more than `most` clusters."""
    share, fewest = study.fit.min_share, study.sweep.k_min
    if share and study.fit.k != "auto":
        fewest = min(fewest, study.fit.k)
    tried = {found.k: found for found in sweep.candidates.clusterings if fewest <= found.k <= most}
    if not tried and share:
        why = "sweep.k_min asks for that many" if fewest * share > 1 else LUMPY
        raise SettingUnmet(
            f"No {fewest} or more segments can each hold {share * 100:g}% of the rows: {why}. "
            f"Lower fit.min_share."
        )
    if not tried:
        raise SegmentryError(f"Too few different rows for {study.sweep.k_min} segments.")
    min_rows, silhouettes = study.report.min_rows, {row.k: row.silhouette or 0 for row in sweep.evidence}
    withheld = {k: _withheld(found, min_rows) for k, found in tried.items()}
    own = {k: found for k, found in tried.items() if withheld[k] == min(withheld.values())}
    rivals = [g.model for g in groups.others if g.model and g.model.method in study.contenders[1:]]
    able = [*own.values(), *(c for c in rivals if c.k in tried and np.bincount(c.labels).min() >= min_rows)]

    def nearest(found: Grouping) -> Clustering | None:
        """What would be published for these groups: the own method's clusters, unless only a rival has them."""
        alike = [(c, adjusted_rand(c.labels, found.labels)) for c in able if c.k == found.k]
        levels = (SAME, -1 if groups.few_axes else FOLLOWS)
        return next((c for level in levels for c, agreement in alike if agreement >= level), None)

    ranked, close = _by_silhouette(space, own, silhouettes)
    # Two real groups have their best silhouette at two. If finer segments clearly beat it, there are more.
    halves_stand = silhouettes.get(2, 0) >= CLOSE * silhouettes[ranked[0]]
    every = [groups.measured(found.labels) for k, found in tried.items() if k > 2 or halves_stand]
    every += [found for found in groups.others if not _is_known_split(found, own.get(2), own[ranked[0]])]
    groupings = [found for found in every if found.strength >= FAINT and nearest(found)]
    # Gaps that are a standard error weaker or stronger could as well have been measured.
    best, *others = (_by_gaps(groupings, silhouettes, groups, shift) for shift in (0, -1, 1))
    if not best and len(close) > 1 and close[0] > 2:  # a two-way split is stable whether or not it is telling
        stable = (k for k in close if k > 2 and is_stable(groups.jaccards(own[k])))
        close = [next(stable, close[0]), *close]
    plausible = [k for found in (best, *others) for k in ([found.k] if found else close)]
    k = incumbent_k if incumbent_k and incumbent_k in plausible else plausible[0]
    reason = _reason(best, plausible[0], ranked[0], groups, study.sweep.k_max)
    if k != plausible[0]:
        reason = f"The evidence for {k} is close to that for {plausible[0]}, so the number in force stands."
    if small := [n for n in tried if n not in own and n > k and groups.gaps.weakest(tried[n].labels) >= GAP]:
        reason += f" With {small[0]}, a segment would have fewer than {min_rows} rows (report.min_rows)."
    if share:
        reason += f" Every option gives each segment at least {share * 100:g}% (fit.min_share)."

    wanted = k if study.fit.k == "auto" else study.fit.k
    chosen = tried.get(wanted, tried[k])
    if best and (shown := [found for found in groupings if found.k == wanted]):
        chosen = nearest(max(shown, key=lambda found: min(found.strength, CLEAR))) or chosen
    if best and best.k == chosen.k and adjusted_rand(best.labels, chosen.labels) < SAME:
        reason += " The segments follow those groups only roughly."
    return chosen, Choice(
        recommended_k=k,
        runner_up_k=next((other for other in (*plausible, *ranked) if other != k), None),
        plausible_k=sorted(set(plausible)),
        reason=reason,
        at_edge=k == study.sweep.k_max == SweepSettings().k_max,
        method_reason=_method_reason(chosen, tried[chosen.k]) if study.contenders[1:] else "",
    )


def _is_known_split(found: Grouping, halves: Clustering | None, segments: Clustering) -> bool:
    """A rival's split in two is no news if the own halves follow it and the own segments respect it."""
    if found.model is None or found.k != 2 or halves is None:
        return False
    follows = adjusted_rand(halves.labels, found.labels) >= FOLLOWS
    return follows and purity(segments.labels, found.labels) >= SAME


def _withheld(found: Clustering, min_rows: int) -> tuple[int, int]:
    """The rows, and the clusters, that would be too few to describe."""
    sizes = np.bincount(found.labels)
    return int(sizes[sizes < min_rows].sum()), int(np.sum(sizes < min_rows))


def _by_gaps(every: list[Grouping], means: dict[int, float], groups: Groups, shift: int) -> Grouping | None:
    """The most groups that clear gaps part; or more, where fainter gaps and the silhouette speak for them."""
    standing = [found for found in every if found.strength + min(shift, 0) >= FAINT]
    if not any(found.strength + shift >= groups.needed(found.k) for found in standing):
        return None
    fewest = max((found.k for found in standing if found.strength + shift >= CLEAR), default=2)
    worth = {k: k + SILHOUETTE_WEIGHT * np.log(max(mean, 1e-6)) for k, mean in means.items()}
    enough = [found for found in standing if found.k >= fewest]
    return max(enough, key=lambda found: worth[found.k] + min(found.strength + shift, CLEAR))


def _by_silhouette(space: Space, own: dict[int, Clustering], means: dict[int, float]) -> tuple[list[int], ...]:
    """The useful numbers of segments, best first; and up to three that are about as good as the best."""
    levels = _category_levels(space)
    sized = [k for k, found in own.items() if is_well_sized(found.labels, USEFUL, 0)] or list(own)
    useful = [k for k in sized if all(purity(level, own[k].labels) < RESTATES for level in levels)] or sized
    merits = {k: max(means[k], 0) * (TWO_WAY if k == 2 else FURTHER ** (k - 3)) for k in useful}
    ranked = sorted(merits, key=lambda k: -merits[k])
    return ranked, [k for k in ranked[:3] if merits[k] >= CLOSE * merits[ranked[0]]]


def _category_levels(space: Space) -> list[Array]:
    """Per category, a number for each leading row's level. A table's only column restates nothing."""
    sources, levels = np.array(space.sources), []
    for name in set(sources[~np.array(space.is_number)]) if len(set(sources)) > 1 else ():
        codes = space.axes[:10_000, sources == name]
        # One number per row, since finding the distinct rows of a matrix is slow.
        fingerprints = codes @ np.sqrt(np.arange(2, codes.shape[1] + 2))
        levels.append(np.unique(fingerprints, return_inverse=True)[1])
    return levels


def _reason(found: Grouping | None, k: int, leader: int, groups: Groups, k_max: int) -> str:
    if found:
        count = f"at least {k} groups, the most that were tried" if k == k_max else f"{k} groups"
        faint = found.strength < groups.needed(k)
        return f"Gaps in the data separate {count}{', some only faintly' * faint}."
    return (
        f"Gaps do not settle the number. Of the useful options, {leader} has the best silhouette once a bare "
        "two-way split and each segment beyond three are marked down."
    ) + f" {k} is about as good and, unlike it, holds under resampling." * (k != leader)


def _method_reason(chosen: Clustering, own: Clustering) -> str:
    start = f"The method is {METHODS[chosen.method].title}, since"
    if chosen is own:
        return f"{start} no other clearly finds groups that it cuts across."
    misses = "cuts across" if adjusted_rand(own.labels, chosen.labels) < FOLLOWS else "follows only roughly"
    return (
        f"{start} it finds groups that {METHODS[own.method].title} {misses} "
        f"(the two agree on {purity(own.labels, chosen.labels):.0%} of the rows)."
    )
