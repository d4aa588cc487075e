"""A few cells of a batch, to see whether it is like those before it."""

import re

import numpy as np
import pyarrow as pa


def evenly(column: pa.Array, count: int) -> pa.Array:
    return column.take(np.arange(count) * len(column) // count)


def forms_of(cells: list[str]) -> list[str]:
    """Each one's first kind of character, and then every kind that it has: `a-9a` for `INV-001`."""
    kinds = re.sub(r"\d+", "9", re.sub(r"[^\W\d]+", "a", "\0".join(cell[:40] for cell in cells)))
    return [own[:1] + "".join(sorted(set(own))) for own in kinds.split("\0")]
