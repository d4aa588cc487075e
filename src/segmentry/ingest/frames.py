"""Typed batches as one DataFrame, in little more memory than it takes in the end."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa

from segmentry.common.arrays import Array

GROWTH = 8


def to_frame(tables: Iterator[pa.Table]) -> pd.DataFrame:
    """Figures go straight into arrays that grow, since joining their batches at the end would hold them
    twice.
    """
    texts: dict[str, list[pa.Array]] = defaultdict(list)
    figures: dict[str, Array] = {}
    rows, names = 0, list[str]()
    for table in tables:
        names, end = table.column_names, rows + len(table)
        for name, cells in zip(names, table.columns, strict=True):
            if cells.type == pa.string():
                texts[name] += cells.cast(pa.large_string()).chunks  # as pandas holds it
            else:
                values = cells.to_numpy()
                figures[name] = _with_room(figures.get(name, values[:0]), values, rows)
                figures[name][rows:end] = values
        rows = end
    columns = {
        name: figures[name][:rows]
        if name in figures
        else pa.chunked_array(texts[name], pa.large_string()).to_pandas()
        for name in names
    }
    return pd.DataFrame(columns, copy=False)


def _with_room(held: Array, values: Array, rows: int) -> Array:
    """Room that is never written takes no memory, so it may be generous."""
    kind = np.result_type(held, values)  # whole numbers become floats at their first blank
    if len(held) >= rows + len(values) and kind == held.dtype and held.flags.writeable:
        return held
    larger = np.empty(len(values) + GROWTH * rows, kind)
    larger[:rows] = held[:rows]
    return larger
