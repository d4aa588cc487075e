"""Which candidate to recommend, and why."""

from typing import NamedTuple

import numpy as np

from segmentry.cluster.clustering import Clustering
from segmentry.common.arrays import Array
from segmentry.common.errors import SegmentryError
from segmentry.config.methods import METHODS
from segmentry.config.study import MAX_K, Study
from segmentry.fit.gaps import CERTAIN, LIKELY, Gaps
from segmentry.fit.judgement import Choice
from segmentry.scale.space import Space
from segmentry.sweep.agreement import adjusted_rand, purity
from segmentry.sweep.evidence import Evidence, Sweep

SUPPORT_WEIGHT, STABILITY_WEIGHT = 0.3, 2
FOLLOWS, MATCHES = 0.4, 0.9  # adjusted Rand index between a clustering and the groups
WHOLE_PICTURE_AXES = 2
STABLE = 0.7
CLOSE = 0.5  # of the best silhouette
SMALLEST, TINY, LARGEST = 0.04, 0.01, 0.9
HANDFUL = 10
RESTATES = 0.95


class Option(NamedTuple):
    clustering: Clustering
    evidence: Evidence

    @property
    def k(self) -> int:
        return self.evidence.k

    @property
    def silhouette(self) -> float:
        return self.evidence.silhouette or 0

    @property
    def has_handful(self) -> bool:
        """Whether some cluster is too few rows to call a segment."""
        return self.evidence.smallest_share < min(max(HANDFUL / len(self.clustering.labels), TINY), SMALLEST)

    @property
    def smallest_rows(self) -> int:
        return round(self.evidence.smallest_share * len(self.clustering.labels))

    @property
    def stability(self) -> float:
        return self.evidence.stability or 0


def choose(
    space: Space, sweep: Sweep, gaps: Gaps, study: Study, incumbent_k: int | None
) -> tuple[Clustering, Choice]:
    options = [Option(*pair) for pair in zip(sweep.candidates.clusterings, sweep.evidence, strict=True)]
    if METHODS[study.fit.method].finds_k:
        return _choose_cell(options, gaps, study)
    k_min, k_max = study.sweep.k_min, study.sweep.k_max
    allowed = [option for option in options if option.k >= k_min]
    if not allowed:
        raise SegmentryError(f"Too few different rows for {k_min} segments.")
    fewest, most = _counted_groups(space, options[1:], gaps)
    min_rows = study.report.min_rows
    describable = [option for option in allowed if option.smallest_rows >= min_rows] or allowed
    passed_over = [option.k for option in allowed if option.k not in {kept.k for kept in describable}]
    allowed = describable
    ranked, reason = _by_gaps(allowed, gaps, fewest, most) if fewest > 1 and most >= k_min else ([], "")
    if ranked and ranked[0].evidence.largest_share <= LARGEST:
        plausible = [option for option in ranked if fewest <= option.k <= most]
    else:
        opening = "Gaps set only a few rows apart. " if ranked else "No gaps settle the number. "
        plausible, ranked, reason = _by_usefulness(space, allowed)
        reason = opening + reason
    if incumbent_k != ranked[0].k and any(option.k == incumbent_k for option in plausible):
        reason = (
            f"The evidence for {incumbent_k} is close to that for {ranked[0].k}, so the number in force stands."
        )
        ranked.sort(key=lambda option: option.k != incumbent_k)
    best = ranked[0]
    if telling := [k for k in passed_over if fewest <= k <= most]:
        reason += f" With {telling[0]}, a segment would have fewer than {min_rows} rows (report.min_rows)."
    return best.clustering, Choice(
        recommended_k=best.k,
        runner_up_k=ranked[1].k if len(ranked) > 1 else None,
        reason=reason,
        at_edge=best.k == k_max or 2 < best.k == k_min,
    )


def _counted_groups(space: Space, options: list[Option], gaps: Gaps) -> tuple[int, int]:
    """The number of groups that certain gaps separate, and the most that weaker evidence allows."""
    if (islands := gaps.islands) is not None:
        # A curved group has false valleys along it, and the rounds disagree on how many.
        match = max(adjusted_rand(option.clustering.labels, islands) for option in options)
        curved = match < FOLLOWS and gaps.support(gaps.count(CERTAIN)) < 1
        if curved or (match >= MATCHES and not METHODS[options[0].clustering.method].nearest_centre):
            return (int(islands.max()) + 1,) * 2
    if gaps.count(LIKELY) == 1:
        return 1, 1
    weakest = {option.k: gaps.weakest(option.clustering.labels) for option in options}
    fewest, most = (
        max([gaps.count(needed), *(k for k, strength in weakest.items() if strength >= needed)])
        for needed in (CERTAIN, LIKELY)
    )
    peaks = {
        max(options, key=lambda option: option.silhouette).k,
        max(options, key=lambda option: option.evidence.calinski_harabasz or 0).k,
        min(options, key=lambda option: option.evidence.davies_bouldin or 0).k,
    }
    if len(peaks) == 1 and options[-1].k not in peaks:
        most = max(most, *peaks)
    # Among many columns, a gap in one or two that the method does not follow is a detail.
    followed = any(
        weakest[option.k] >= CERTAIN or adjusted_rand(option.clustering.labels, gaps.labels) >= FOLLOWS
        for option in options
        if option.k >= min(fewest, options[-1].k)
    )
    return (fewest, max(fewest, most)) if followed or space.points.shape[1] <= WHOLE_PICTURE_AXES else (1, 1)


def _by_gaps(options: list[Option], gaps: Gaps, fewest: int, most: int) -> tuple[list[Option], str]:
    def merit(option: Option) -> tuple[int, bool, float]:
        separation = max(option.silhouette, 1e-6) / max(option.evidence.davies_bouldin or 0, 1e-6)
        outside = max(fewest - option.k, option.k - most, 0)
        sized = option.k == fewest or not option.has_handful
        backing = SUPPORT_WEIGHT * gaps.support(option.k) + STABILITY_WEIGHT * option.stability
        return -outside, sized, float(np.log(separation)) + backing

    ranked = sorted(options, key=merit, reverse=True)
    if not fewest <= ranked[0].k <= most:
        found = f"at least {fewest}" if ranked[0].k < fewest else fewest
        return (
            ranked,
            f"Gaps in the data separate {found} groups; {ranked[0].k} is the nearest that is allowed.",
        )
    if fewest == most:
        return ranked, f"Gaps in the data separate {fewest} groups."
    return ranked, (
        f"Clear gaps separate {fewest} groups, and weaker evidence allows up to {most}. In that range, "
        f"{ranked[0].k} segments are the best separated and the most stable, taken together."
    )


def _by_usefulness(space: Space, options: list[Option]) -> tuple[list[Option], list[Option], str]:
    """The options that would do, all of them ranked, and the reason for the first."""
    categories, best = _category_labels(space), max(option.silhouette for option in options)

    def usable(option: Option) -> bool:
        labels, evidence = option.clustering.labels, option.evidence
        restates = len(set(space.sources)) > 1 and any(purity(c, labels) >= RESTATES for c in categories)
        return not restates and not option.has_handful and evidence.largest_share <= LARGEST

    usable_ks = {option.k for option in options if usable(option)}

    def good(option: Option) -> bool:
        steady = option.stability >= STABLE and option.evidence.smallest_share >= SMALLEST
        return option.k in usable_ks and steady and option.silhouette >= CLOSE * best

    ranked = sorted(
        options,
        key=lambda o: (o.k in usable_ks, good(o), good(o) and o.k > 2, o.silhouette * o.stability),
        reverse=True,
    )
    first = ranked[0]
    figures = f"silhouette {first.silhouette:.2f}, stability {first.stability:.2f}"
    if good(first) and first.k > 2:
        reason = (
            "Of the stable, well-sized options beyond a bare two-way split, "
            f"{first.k} is the strongest ({figures})."
        )
    elif good(first):
        reason = f"Only the split in two is both stable and well sized ({figures})."
    else:
        reason = f"No option is both stable and well sized; {first.k} comes nearest ({figures})."
    return [option for option in ranked if good(option)], ranked, reason


def _category_labels(space: Space) -> list[Array]:
    sources = np.array(space.sources)
    names = dict.fromkeys(sources[~np.array(space.is_number)])
    codes = (space.axes[:10_000, sources == name] for name in names)
    return [
        np.unique(code @ np.sqrt(np.arange(2, code.shape[1] + 2)), return_inverse=True)[1] for code in codes
    ]


def _choose_cell(options: list[Option], gaps: Gaps, study: Study) -> tuple[Clustering, Choice]:
    groups = gaps.labels if gaps.islands is None else gaps.islands

    def merit(option: Option) -> tuple[bool, bool, bool, float]:
        placed = float(np.mean(option.clustering.labels >= 0))
        # The silhouette is no guide to shapes such as rings, so coverage and lasting counts come first.
        lasting = sum(other.k == option.k for other in options) / len(options)
        sized = option.evidence.smallest_share >= TINY and option.smallest_rows >= study.report.min_rows
        matches = option.k == groups.max() + 1 and adjusted_rand(option.clustering.labels, groups) >= MATCHES
        return option.k > 1, option.k > 0 and sized, matches, placed + 0.25 * (lasting + option.silhouette)

    ranked = sorted(options, key=merit, reverse=True)
    wanted = {"min_samples": study.fit.min_samples, "eps": study.fit.eps}
    best = next(
        (o for o in ranked if all(o.clustering.params.get(key, v) == v for key, v in wanted.items() if v)),
        ranked[0],
    )
    if not 0 < best.k <= MAX_K:
        raise SegmentryError(
            f"{study.fit.method} finds {best.k or 'no'} dense groups in this table. "
            "Change fit.eps or fit.min_samples, or use fit.method kmeans."
        )
    first = ranked[0]
    settings = ", ".join(f"{key} {value:g}" for key, value in first.clustering.params.items())
    return best.clustering, Choice(
        recommended_k=first.k,
        runner_up_k=next((option.k for option in ranked if option.k not in (first.k, 0)), None),
        reason=(
            f"Of the {len(options)} settings tried, {settings} places the "
            "most rows in distinct, lasting groups."
        ),
        at_edge=False,
    )
