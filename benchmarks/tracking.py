"""How often tracking keeps a model on unchanged drops, names a planted change, and moves rows.

Name parts to run only those: unchanged-500, unchanged-50000, planted, months.
"""

import sys
from functools import partial
from itertools import chain

import numpy as np
import pandas as pd

import segmentry
from benchmarks import generated
from benchmarks.drops import Change, drop, months
from benchmarks.harness import CARDS, SHARED, each, row, table

SETTINGS = {"sweep": {"methods": []}}
EXPECTED = {
    "shift": [],
    "split": ["split"],
    "merge": ["merged"],
    "appear": ["appeared"],
    "vanish": ["vanished"],
    "resize": [],
}
LEDGERS = {
    "Online Retail": ("online_retail.csv.gz", "CustomerID", "InvoiceDate", "InvoiceNo", "Quantity * UnitPrice"),
    "CDNOW": ("cdnow.csv.gz", "customer_id", "date", "index", "dollar_value"),
}


def moved(before: segmentry.Result, after: segmentry.Result, frame: pd.DataFrame) -> list[float]:
    """The share of the rows that the old model would have put elsewhere. The list is empty without a refit."""
    if after.summary["tracking"]["decision"] == "keep":
        return []
    kept = before.model.predict(frame, accept=before.model.recipe.features)
    return [float((kept["segment"] != after.assignments["segment"]).mean())]


def shares(refits: list[float]) -> str:
    return " ".join(f"{share:.0%}" for share in refits) or "-"


def population(source: str, seed: int) -> pd.DataFrame:
    if source == "credit cards":
        return pd.read_csv(CARDS).drop(columns="CUST_ID")
    return (generated.planted if source == "planted" else generated.ungrouped)(1_000 + seed)[0]


def unchanged(source: str, rows: int, seed: int) -> list[float]:
    whole = population(source, seed)
    first, second = (whole.sample(rows, replace=True, random_state=2 * seed + turn) for turn in range(2))
    before = segmentry.segment(first, SETTINGS)
    return moved(before, segmentry.segment(second, SETTINGS, previous=before.model), second)


def follows(change: Change, rows: int, seed: int) -> tuple[bool, bool, list[float]]:
    """Whether the change is named, whether the untouched segments keep their numbers, and the rows moved."""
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
    named = named and (change != "shift" or "x0" in tracking["drifted"])
    return named, bool((old[untouched] == new[untouched]).all()), moved(before, after, second)


def unchanged_drops(rows: int, count: int) -> None:
    table(f"Unchanged drops of {rows:,} rows", "population", "of", "kept", "rows moved by each refit")
    for source in ("credit cards", "planted", "no groups"):
        refits = list(chain(*each(partial(unchanged, source, rows), range(count))))
        row(source, count, count - len(refits), shares(refits))


def planted_changes() -> None:
    table(
        "Planted changes", "change", "rows", "of", "named", "untouched numbers kept", "rows moved by each refit"
    )
    for change in EXPECTED:
        for rows in (500, 5_000):
            named, numbered, refits = zip(*each(partial(follows, change, rows), range(10)), strict=True)
            row(change, f"{rows:,}", 10, sum(named), sum(numbered), shares(list(chain(*refits))))


def real_months() -> None:
    headings = "later drops", "refits", "changes of k", "changed segment in a month", "rows moved by each refit"
    table("Ledgers rolled up each month", "ledger", *headings)
    for title, (file, customer, date, invoice, amount) in LEDGERS.items():
        if not (path := SHARED / "orders" / file).exists():
            continue
        lines = pd.read_csv(path, dtype={date: str}).reset_index()
        columns = {"customer": lines[customer], "invoice": lines[invoice], "amount": lines.eval(amount)}
        first, *later = months(pd.DataFrame({**columns, "date": pd.to_datetime(lines[date])}))
        before, refits, new_ks, changed = segmentry.segment(first, SETTINGS), [], 0, []
        for frame in later:
            after = segmentry.segment(frame, SETTINGS, previous=before.model)
            refits += moved(before, after, frame)
            new_ks += after.summary["k"] != before.summary["k"]
            both = before.assignments.merge(after.assignments, on="customer_id")
            changed.append((both["segment_x"] != both["segment_y"]).mean())
            before = after
        row(title, len(later), len(refits), new_ks, f"{np.mean(changed):.1%}", shares(refits))


PARTS = {
    "unchanged-500": partial(unchanged_drops, 500, 50),
    "unchanged-50000": partial(unchanged_drops, 50_000, 14),
    "planted": planted_changes,
    "months": real_months,
}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
