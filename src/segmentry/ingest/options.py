"""Telling lists of ticked options, such as `2,6`, from numbers with a decimal comma."""

from collections.abc import Collection
from typing import Literal

OPTION_LIST = r"^[1-9]\d?(, ?[1-9]\d?)*$"
CLEAR_PAIRS = 4  # so many different decimals would hardly all rise from left to right
CLEAR_UNSORTED_PAIRS = 20  # and so many would hardly all have two different parts


def are_options(distinct: Collection[str]) -> Literal["yes", "no", "maybe"]:
    """For a column whose every cell fits OPTION_LIST."""
    lists = [[int(part) for part in cell.split(",")] for cell in distinct if "," in cell]
    if not lists:
        return "no"
    singles = [int(cell) for cell in distinct if "," not in cell]
    if sum(cell.count(",") > 1 or " " in cell for cell in distinct) > len(lists) / 10:
        return "yes"
    seconds = {parts[1] for parts in lists}
    # The last option may never have been ticked alone.
    offered = bool(singles) and max(seconds) <= max(singles) + 1
    if not offered or seconds == {5} or any(parts[0] == parts[1] for parts in lists):  # x,5 is halves
        return "no"
    if all(parts[0] < parts[1] for parts in lists):
        return "yes" if len(lists) >= CLEAR_PAIRS else "maybe"
    # Options in the order of ticking: each also comes second, whereas decimals are often tenths only.
    same_parts = seconds == {parts[0] for parts in lists}
    return "yes" if same_parts and len(lists) >= CLEAR_UNSORTED_PAIRS else "no"
