"""Who moved between two versions, and whether the customer or the model changed."""

from typing import NamedTuple

import numpy as np

from segmentry.arrays import Array
from segmentry.profile.results import Migration


class Members(NamedTuple):
    keys: Array  # hashes of the identifiers; 0 for a blank
    segment: Array


def _first_of_each(keys: Array) -> tuple[Array, Array]:
    unique, first = np.unique(keys, return_index=True)
    return unique[unique != 0], first[unique != 0]


def measure_migration(before: Members, after: Members, by_previous: Array) -> Migration:
    """`by_previous` holds the segments that the previous model gives this drop's rows."""
    (old_keys, old_rows), (new_keys, new_rows) = _first_of_each(before.keys), _first_of_each(after.keys)
    old, new, unchanged_model = before.segment[old_rows], after.segment[new_rows], by_previous[new_rows]
    place = np.searchsorted(old_keys, new_keys).clip(max=max(len(old_keys) - 1, 0))
    known = old_keys[place] == new_keys if len(old_keys) else np.zeros(len(new_keys), bool)
    was, now = old[place[known]], new[known]
    sources, targets = np.unique(old), np.unique(new)
    cells = np.searchsorted(sources, was) * len(targets) + np.searchsorted(targets, now)
    counts = np.bincount(cells, minlength=len(sources) * len(targets)).reshape(len(sources), len(targets))
    moved = was != now
    by_customer = int(np.sum(moved & (unchanged_model[known] != was)))
    return Migration(
        sources=sources.tolist(),
        targets=targets.tolist(),
        counts=counts.tolist(),
        joiners=(np.bincount(new)[targets] - counts.sum(axis=0)).tolist(),
        leavers=(np.bincount(old)[sources] - counts.sum(axis=1)).tolist(),
        stayed=int(np.sum(~moved)),
        customer_changed=by_customer,
        model_changed=int(moved.sum()) - by_customer,
    )
