"""Which cell of a density method's grid to recommend."""

import numpy as np

from segmentry.cluster.clustering import Clustering
from segmentry.common.errors import SegmentryError
from segmentry.config.clustering import MAX_K
from segmentry.config.study import Study
from segmentry.fit.gaps import same_groups
from segmentry.fit.groups import SMALLEST, Groups
from segmentry.fit.judgement import Choice
from segmentry.sweep.evidence import Sweep


def choose_cell(sweep: Sweep, groups: Groups, study: Study) -> tuple[Clustering, Choice]:
    cells, known = sweep.candidates.clusterings, [found.labels for found in groups.certain()]

    def merit(place: int) -> tuple[bool, bool, bool, float]:
        cell, row = cells[place], sweep.evidence[place]
        sized = cell.k > 0 and row.smallest_share >= max(SMALLEST, study.report.min_rows / len(cell.labels))
        # The silhouette is no guide to shapes such as rings, so the share of rows placed counts for more.
        lasting = sum(other.k == cell.k for other in cells) / len(cells)
        score = float(np.mean(cell.labels >= 0)) + (lasting + (row.silhouette or 0)) / 4
        return cell.k > 1, sized, any(same_groups(cell.labels, labels) for labels in known), score

    first, *_ = ranked = [cells[place] for place in sorted(range(len(cells)), key=merit, reverse=True)]
    wanted = {"min_samples": study.fit.min_samples, "eps": study.fit.eps}
    best = next((c for c in ranked if all(c.params.get(key, v) == v for key, v in wanted.items() if v)), first)
    if not 0 < best.k <= MAX_K:
        raise SegmentryError(
            f"{study.fit.method} finds {best.k or 'no'} dense groups in this table. "
            "Change fit.eps or fit.min_samples, or use fit.method kmeans."
        )
    settings = ", ".join(f"{key} {value:g}" for key, value in first.params.items())
    return best, Choice(
        recommended_k=first.k,
        runner_up_k=next((cell.k for cell in ranked if cell.k not in (first.k, 0)), None),
        plausible_k=[first.k],
        reason=f"Of {len(cells)} settings, {settings} places the most rows in distinct, lasting groups.",
    )
