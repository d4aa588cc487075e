"""Who moved between two versions, and whether the customer or the model changed."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from segmentry.clean.hashing import hash_identifiers
from segmentry.clean.spill import by_hash
from segmentry.common.arrays import Array
from segmentry.profile.portraits import Migration


def _members(batches: Iterable[pd.DataFrame]) -> Iterator[Array]:
    """The first row of each identifier, a range of hashes at a time."""

    def fields(batch: pd.DataFrame) -> dict[str, Array]:
        identifiers = batch.pop("identifier")
        return {"hash": hash_identifiers(identifiers), **{name: batch[name].to_numpy() for name in batch}}

    for rows in by_hash(fields(batch.dropna()) for batch in batches):
        yield rows[np.unique(rows["hash"], return_index=True)[1]]


def measure_migration(
    before: Iterable[pd.DataFrame], after: Iterable[pd.DataFrame], sizes: Sequence[Mapping[int, int]]
) -> Migration:
    """Batches have an `identifier` and a `segment`, and `sizes` has both versions' rows per segment.

    Those of this drop also have `by_previous`: the segment that the previous model gives the row.
    """
    lines = 1 + max(max(version) for version in sizes)  # a retired number may be the highest
    counts, (old_sizes, new_sizes), by_customer = np.zeros((lines, lines), int), np.zeros((2, lines), int), 0
    for old, new in zip(_members(before), _members(after), strict=True):
        old_sizes += np.bincount(old["segment"], minlength=lines)
        new_sizes += np.bincount(new["segment"], minlength=lines)
        _, in_old, in_new = np.intersect1d(old["hash"], new["hash"], assume_unique=True, return_indices=True)
        was, now = old["segment"][in_old], new["segment"][in_new]
        np.add.at(counts, (was, now), 1)
        by_customer += int(np.sum((was != now) & (new["by_previous"][in_new] != was)))
    sources, targets, stayed = np.flatnonzero(old_sizes), np.flatnonzero(new_sizes), int(counts.trace())
    return Migration(
        sources=sources.tolist(),
        targets=targets.tolist(),
        counts=counts[np.ix_(sources, targets)].tolist(),
        joiners=(new_sizes - counts.sum(axis=0))[targets].tolist(),
        leavers=(old_sizes - counts.sum(axis=1))[sources].tolist(),
        joined=int(new_sizes.sum() - counts.sum()),
        left=int(old_sizes.sum() - counts.sum()),
        stayed=stayed,
        customer_changed=by_customer,
        model_changed=int(counts.sum()) - stayed - by_customer,
        skips_rows=old_sizes.sum() + new_sizes.sum() < sum(sum(version.values()) for version in sizes),
    )
