"""How often the default settings, with k_max 20, find the true k and the right verdict."""

from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import pandas as pd

import segmentry
from benchmarks import generated
from benchmarks.harness import CARDS, SHARED, row, table
from segmentry.sweep.evidence import Evidence
from segmentry.sweep.indices import elbow, gap_statistic_choice

# The rule was developed on seeds below 1,000.
SEEDS = range(1_000, 1_200)
SETTINGS = {"sweep": {"k_max": 20, "methods": []}}
HIGHEST = {"silhouette": 1, "calinski_harabasz": 1, "davies_bouldin": -1, "stability": 1}


def judge(case: tuple[str, Any]) -> dict[str, Any]:
    kind, source = case
    truth = 0
    if kind == "known k":
        frame = pd.read_csv(source)
        truth = frame.pop("label").nunique()
    elif kind == "planted":
        frame, labels = generated.planted(source)
        truth = len(set(labels))
    else:
        frame, family = generated.ungrouped(source)
        kind = f"no groups: {family}"
    result = segmentry.segment(frame, SETTINGS)
    sweep = result.sweep.set_index("k")
    evidence = [
        Evidence(**line)
        for line in result.sweep.astype(object).where(result.sweep.notna(), None).to_dict("records")
    ]
    picks = {name: (sign * sweep[name]).idxmax() for name, sign in HIGHEST.items()}
    picks = {
        "Segmentry": result.summary["k"],
        "elbow": elbow(evidence),
        "gap": gap_statistic_choice(evidence),
        **picks,
    }
    return {
        "kind": kind,
        "natural": result.summary["verdict"] == "natural",
        **{n: k == truth for n, k in picks.items()},
    }


def main() -> None:
    cases = [("known k", path) for path in sorted((SHARED / "known-k").glob("*.csv"))]
    cases += [(kind, seed) for kind in ("planted", "no groups") for seed in SEEDS]
    tallies: dict[str, Counter[str]] = defaultdict(Counter)
    with ProcessPoolExecutor() as pool:
        for found in pool.map(judge, cases):
            tallies[found.pop("kind")].update(sets=1, **found)
    rules = ["Segmentry", "elbow", "gap", *HIGHEST]
    table("The true k", "tables", "of", *rules)
    for kind in ("known k", "planted"):
        row(kind, *(tallies[kind][name] for name in ["sets", *rules]))
    table("The verdict", "tables", "of", "natural")
    for kind, tally in tallies.items():
        row(kind, tally["sets"], int(tally["natural"]))
    table("Real tables, with no settings", "table", "segments", "verdict", "smallest", "largest")
    for path in [CARDS, *sorted((SHARED / "tables").glob("*"))]:
        summary = segmentry.segment(segmentry.read_table(path)).summary
        shares = [segment["size"] / summary["rows"]["assigned"] for segment in summary["segments"]]
        row(path.stem, summary["k"], summary["verdict"], f"{min(shares):.0%}", f"{max(shares):.0%}")


if __name__ == "__main__":
    main()
