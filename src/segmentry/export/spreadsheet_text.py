"""CSV files whose text stays text in a spreadsheet."""

from collections.abc import Iterable
from io import BufferedIOBase
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

_FORMULA_START = r"^\s*[=+\-@＝＋－＠]|^[\t\r\n]"
_SIGNED_NUMBER = r"^[+-](\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"  # which an apostrophe would spoil for a join


def neutralised(cells: pa.Array) -> pa.Array:
    """With an apostrophe before any cell that would run as a formula."""
    distinct = cells.unique() if len(cells[:100].unique()) < 50 else cells
    if not pc.any(pc.match_substring_regex(distinct, _FORMULA_START)).as_py():
        return cells
    risky = pc.and_not(*(pc.match_substring_regex(cells, kind) for kind in (_FORMULA_START, _SIGNED_NUMBER)))
    return pc.if_else(risky, pc.utf8_replace_slice(cells, 0, 0, "'"), cells)


def write_csv(tables: Iterable[pa.Table], target: BufferedIOBase, delimiter: str = ",") -> None:
    for place, table in enumerate(tables):
        is_text = (pa.types.is_string, pa.types.is_large_string)
        columns = [neutralised(c) if any(test(c.type) for test in is_text) else c for c in table.columns]
        if not place:
            target.write(_csv_text(pd.DataFrame(columns=table.column_names), delimiter).encode())
        pyarrow.csv.write_csv(
            pa.table(columns, table.column_names),
            target,
            pyarrow.csv.WriteOptions(include_header=False, delimiter=delimiter),
        )


def write_frame(frame: pd.DataFrame, path: Path) -> None:
    """For the small tables."""
    safe = frame.copy()
    for place, (_, cells) in enumerate(frame.items()):
        if pd.api.types.is_string_dtype(cells):
            safe.isetitem(place, neutralised(pa.array(cells, pa.string())).to_numpy(zero_copy_only=False))
    path.write_text(_csv_text(safe), encoding="utf-8")


def _csv_text(frame: pd.DataFrame, delimiter: str = ",") -> str:
    headings = neutralised(pa.array(list(frame.columns), pa.string())).to_pylist()
    text: str = frame.to_csv(
        sep=delimiter, index=False, header=headings, float_format="%.10g", lineterminator="\n"
    )
    return text
