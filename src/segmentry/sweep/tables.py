"""A sweep's evidence as frames."""

import numpy as np
import pandas as pd

from segmentry.config.methods import METHODS
from segmentry.sweep.evidence import Evidence, Sweep


def sweep_table(sweeps: list[Sweep]) -> pd.DataFrame:
    rows = [
        {"method": sweep.candidates.method, **evidence.model_dump()}
        for sweep in sweeps
        if not METHODS[sweep.candidates.method].finds_k
        for evidence in sweep.evidence
    ]
    table = pd.DataFrame(rows, columns=["method", *Evidence.model_fields])
    table.insert(3, "within_ss", table["sse"])
    return table.astype(dict.fromkeys(table.columns[2:], float))


def grid_table(sweep: Sweep) -> pd.DataFrame:
    """A density method's settings, and what each gave."""
    rows = []
    for found, evidence in zip(sweep.candidates.clusterings, sweep.evidence, strict=True):
        noise, *sizes = np.bincount(found.labels + 1).tolist()
        rows.append(
            {
                **found.params,
                "min_samples": int(found.params["min_samples"]),
                "clusters": found.k,
                "noise": noise,
                "silhouette": np.nan if evidence.silhouette is None else evidence.silhouette,
                "sizes": " ".join(map(str, sorted(sizes, reverse=True)[:20])),
            }
        )
    return pd.DataFrame(rows)
