"""How often tracking keeps a model on unchanged drops, and names a planted change."""

from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any

import pandas as pd

import segmentry
from benchmarks import generated
from benchmarks.drops import Change, drop
from benchmarks.harness import CARDS, row, table

SETTINGS = {"sweep": {"methods": []}}
EXPECTED = {
    "shift": [],
    "split": ["split"],
    "merge": ["merged"],
    "appear": ["appeared"],
    "vanish": ["vanished"],
    "resize": [],
}


def population(source: str, seed: int) -> pd.DataFrame:
    if source == "credit cards":
        return pd.read_csv(CARDS).drop(columns="CUST_ID")
    return (generated.planted if source == "planted" else generated.ungrouped)(1_000 + seed)[0]


def keeps(source: str, rows: int, seed: int) -> bool:
    whole = population(source, seed)
    first, second = (whole.sample(rows, replace=True, random_state=2 * seed + turn) for turn in range(2))
    later = segmentry.segment(second, SETTINGS, previous=segmentry.segment(first, SETTINGS).model)
    return bool(later.summary["tracking"]["decision"] == "keep")


def follows(change: Change, rows: int, seed: int) -> tuple[bool, bool]:
    """Whether the change is named, and whether the untouched segments keep their numbers."""
    (first, old_kinds), (second, new_kinds) = drop(seed, 0, rows), drop(seed, 1, rows, change)
    before = segmentry.segment(first, SETTINGS)
    after = segmentry.segment(second, SETTINGS, previous=before.model)
    tracking = after.summary["tracking"]
    events = [event["kind"] for event in tracking["events"] if event["kind"] != "survived"]
    named = events == EXPECTED[change] and (change == "resize" or tracking["decision"] == "refit")
    old, new = (
        r.assignments["segment"].groupby(k).agg(lambda s: s.mode()[0])
        for r, k in [(before, old_kinds), (after, new_kinds)]
    )
    untouched = [2, 3] if change == "merge" else [1, 2, 3]
    return named and (change != "shift" or "x0" in tracking["drifted"]), bool(
        (old[untouched] == new[untouched]).all()
    )


def trials(work: Callable[[int], Any], count: int) -> list[Any]:
    with ProcessPoolExecutor() as pool:
        return list(pool.map(work, range(count)))


def main() -> None:
    table("Unchanged drops", "population", "rows", "of", "kept")
    for rows, count in [(500, 50), (50_000, 14)]:
        for source in ("credit cards", "planted", "no groups"):
            row(source, f"{rows:,}", count, sum(trials(partial(keeps, source, rows), count)))
    table("Planted changes", "change", "rows", "of", "named", "untouched numbers kept")
    for change in EXPECTED:
        for rows in (500, 5_000):
            row(
                change,
                f"{rows:,}",
                10,
                *map(sum, zip(*trials(partial(follows, change, rows), 10), strict=True)),
            )


if __name__ == "__main__":
    main()
