"""What the job server does once, so that no job has to."""

from collections.abc import Iterator
from importlib import import_module
from typing import get_args, get_type_hints

from segmentry.steps.chain import CHAIN

# What steps import only once they need it. SciPy comes in pieces, since a job may have to wait for one.
LATE_IMPORTS = [
    "sqlglot.dialects.duckdb",
    "fastcluster",
    *(f"scipy.{part}" for part in ("optimize", "interpolate", "stats")),
    *(f"sklearn.{part}" for part in ("base", "metrics", "decomposition", "tree")),
    *(f"segmentry.{module}" for module in ("ingest.delimited", "profile.backtest", "export.sql.translation")),
]


def warming() -> Iterator[object]:
    """A short piece at a time, in the order of need. None may leave a thread, whose locks a fork would keep."""
    from segmentry.config.load import load_study
    from segmentry.runner import script  # noqa: F401
    from segmentry.steps import on_disk  # noqa: F401

    yield load_study({})
    yield import_module("segmentry.prepare.defaults")
    yield from _vocabulary()
    for step in (step for step in CHAIN.values() if not step.takes_no_rows):
        yield step.load()
        yield from _schemas(step.load())
    yield from _kernels()
    yield from map(import_module, LATE_IMPORTS)


def _vocabulary() -> Iterator[object]:
    from segmentry.common.vocabulary.languages import languages, split_compound, terms_by_word

    yield from map(terms_by_word, languages()[0]["names"])
    yield split_compound("lastname")


def _schemas(function: object) -> Iterator[object]:
    """Of the records that a step reads and writes."""
    from segmentry.common.records import Record

    for hint in get_type_hints(function).values():
        for kind in (hint, *get_args(hint)):
            if isinstance(kind, type) and issubclass(kind, Record):
                yield kind.model_rebuild()


def _kernels() -> Iterator[object]:
    """Numba sets itself up, and loads a kernel, at the first call."""
    import numpy as np

    from segmentry.cluster.distances import Distance
    from segmentry.cluster.kmeans import kmeans_sweep
    from segmentry.cluster.silhouette import silhouettes

    points = np.eye(3)
    yield import_module("scipy.linalg")  # which Numba imports as it starts
    yield silhouettes(points, [np.arange(3)], Distance())
    yield kmeans_sweep(points, [2], starts=1)
