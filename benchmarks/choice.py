"""How well the default settings choose k, the method and the verdict, beside two short scripts.

Name parts to run only those: `python -m benchmarks.choice known steady`.
"""

import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.mixture import GaussianMixture

import segmentry
from benchmarks import generated
from benchmarks.harness import CARDS, SHARED, each, row, table
from segmentry.common.arrays import Array

SEEDS = range(1_000, 1_200)  # the choice was developed on seeds below 1,000
SCRIPT_ROWS = 2_000  # what the scripts fit and score; they then label every row
CONTENDERS = ("Segmentry", "k-means, best silhouette", "mixtures, best BIC")
REAL = [CARDS, *sorted((SHARED / "tables").glob("*"))]
Case = tuple[str, Any]


def scripts(frame: pd.DataFrame, k_max: int) -> list[Array]:
    """What a few lines of scikit-learn give, on z-scores and one-hot codes."""
    numbers = frame.select_dtypes("number")
    scaled = ((numbers - numbers.mean()) / numbers.std()).fillna(0)
    points = pd.get_dummies(frame.assign(**scaled), dtype=float).to_numpy(float)
    some, ks = np.random.default_rng(0).permutation(points)[:SCRIPT_ROWS], range(2, k_max + 1)
    means = (KMeans(k, n_init=3, random_state=0).fit(some) for k in ks)
    mixtures = (GaussianMixture(k, random_state=0, reg_covar=1e-4).fit(some) for k in ks)
    return [
        max(means, key=lambda model: silhouette_score(some, model.labels_)).predict(points),
        min(mixtures, key=lambda model: model.bic(some)).predict(points),
    ]


def labelled(case: Case) -> dict[str, Any]:
    kind, source = case
    if isinstance(source, Path):
        frame = pd.read_csv(source)
        truth = frame.pop("label")
    else:
        frame, truth = getattr(generated, kind)(source)
    k_max = 20 if kind in ("known-k", "shapes") else 12
    result = segmentry.segment(frame, {"sweep": {"k_max": k_max, "methods": []}})
    found = [result.assignments["segment"], *scripts(frame, k_max)]
    return {
        "true k": [len(set(labels)) == len(set(truth)) for labels in found],
        "agreement": [adjusted_rand_score(truth, labels) for labels in found],
        "natural": result.summary["verdict"] == "natural",
        "mixture": result.summary["method"] != "kmeans",
    }


def against_labels(cases: dict[str, list[Any]]) -> None:
    table("The true k, and the mean adjusted Rand index", "tables", "of", *CONTENDERS, "natural", "not k-means")
    for kind, sources in cases.items():
        found = each(labelled, [(kind, source) for source in sources])
        total = {name: np.sum([one[name] for one in found], axis=0) for name in found[0]}
        cells = [
            f"{k}; {sum_ / len(found):.2f}" for k, sum_ in zip(total["true k"], total["agreement"], strict=True)
        ]
        row(kind, len(found), *cells, total["natural"], total["mixture"])


def known() -> None:
    against_labels({kind: sorted((SHARED / kind).glob("*.csv")) for kind in ("known-k", "known-groups")})


def planted() -> None:
    against_labels({"planted": [*SEEDS], "stretched": [*SEEDS[:50]], "shapes": [*SEEDS[:50]]})


def verdict_without_groups(seed: int) -> tuple[str, str]:
    frame, family = generated.ungrouped(seed)
    return family, segmentry.segment(frame, {"sweep": {"methods": []}}).summary["verdict"]


def ungrouped() -> None:
    verdicts = defaultdict(list)
    for family, verdict in each(verdict_without_groups, SEEDS):
        verdicts[family].append(verdict)
    table("Tables without groups", "kind", "of", "natural")
    for family, found in verdicts.items():
        row(family, len(found), found.count("natural"))


def steadiness(path: Path) -> list[object]:
    frame, random = segmentry.read_table(path), np.random.default_rng(0)

    def summary(rows: pd.DataFrame, seed: int = 0) -> dict[str, Any]:
        return segmentry.segment(rows, {"seed": seed, "sweep": {"methods": []}}).summary

    first, *_ = seeded = [summary(frame, seed) for seed in range(5)]
    samples = [summary(frame.sample(frac=0.9, random_state=seed))["k"] for seed in range(5)]
    shuffled = frame.apply(lambda column: column.iloc[random.permutation(len(column))].set_axis(frame.index))
    shares = [segment["size"] / first["rows"]["assigned"] for segment in first["segments"]]
    return [
        path.stem,
        "; ".join(sorted({f"{found['k']}, {found['verdict']}" for found in seeded})),
        first["method"],
        f"{min(shares):.0%}, {max(shares):.0%}",
        ", ".join(map(str, first["plausible_k"])),
        sum(k in first["plausible_k"] for k in samples),
        summary(shuffled)["verdict"],
    ]


def steady() -> None:
    headings = "on five seeds", "method", "smallest, largest", "plausible_k", "of five 90% samples in it"
    table("Real tables, with no settings", "table", *headings, "shuffled")
    for line in each(steadiness, REAL):
        row(*line)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (known, planted, ungrouped, steady)}
    for name in sys.argv[1:] or parts:
        parts[name]()
