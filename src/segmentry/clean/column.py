"""What a column is, and what the pipeline does with it."""

from typing import Literal

from segmentry.common.records import Record
from segmentry.config.table import ColumnType

Role = Literal["id", "feature", "describe", "ignored"]
# A scale is a number written as ordered answers. A tick box and a list of options are categories.
Form = Literal["plain", "scale", "tick", "options"]


class Column(Record):
    role: Role
    type: ColumnType
    why: str  # never quotes a cell
    form: Form = "plain"
    personal: bool = False  # its values could single somebody out, so none is ever shown
    levels_hidden: bool = False  # a category whose levels are not shown until the user lists it
    protected: bool = False  # a protected characteristic
    outcome: bool = False  # by its name; columns.outcomes may list others
    set_aside: bool = False  # it would be a feature, but for columns.outcomes

    @property
    def used(self) -> bool:
        return self.role in ("feature", "describe")
