"""What each repair touched."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from segmentry.clean.repairs import Repairs
from segmentry.common.arrays import Array
from segmentry.common.records import Record


class Entry(Record):
    repair: str
    action: str
    rows: int
    columns: dict[str, int]  # rows touched because of each column
    shares: dict[str, float]  # of each amount's total, held by those rows
    holders: dict[str, int] = {}  # how many of those rows hold some of each amount


def log_repairs(
    features: pd.DataFrame,
    repairs: Repairs,
    duplicate: Array,
    invalid: Mapping[str, Array],
    placeholders: Mapping[str, Array],
) -> list[Entry]:
    """An entry per repair, then one for all the rows left out. A row may fall under several repairs."""
    amounts = features[list(repairs.numbers)].fillna(0).abs()
    totals = amounts.sum()

    def entry(repair: str, action: str, touched: Array, by_column: Mapping[str, Array]) -> Entry:
        return Entry(
            repair=repair,
            action=action,
            rows=int(touched.sum()),
            columns={name: int(rows.sum()) for name, rows in by_column.items() if rows.any()},
            shares=(amounts[touched].sum() / totals).dropna().to_dict(),
            holders=(amounts[touched] > 0).sum().to_dict(),
        )

    def column_entry(repair: str, action: str, by_column: Mapping[str, Array]) -> Entry:
        return entry(
            repair, action, np.any([np.zeros(len(features), bool), *by_column.values()], axis=0), by_column
        )

    dropped = "left out of the fit"
    blank = {name: features[name].isna().to_numpy() for name in features}
    outside = {name: repair.outside(features[name].to_numpy()) for name, repair in repairs.numbers.items()}
    return [
        entry("Duplicates", dropped, duplicate, {}),
        *([column_entry("Placeholders", "made blank", placeholders)] if placeholders else []),
        *([column_entry("Impossible values", "made blank", invalid)] if invalid else []),
        column_entry("Blanks", dropped if repairs.drop_blanks else "filled", blank),
        column_entry("Outliers", dropped if repairs.drop_outliers else "moved to the bound", outside),
        entry(
            "All rows left out",
            "still assigned",
            duplicate | (repairs.left_out(repairs.flags(features)) > 0),
            {},
        ),
    ]
