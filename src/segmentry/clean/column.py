"""What a column is, and what the pipeline does with it."""

from typing import Literal

from segmentry.common.records import Record
from segmentry.config.study import ColumnType

Role = Literal["id", "feature", "describe", "ignored"]


class Column(Record):
    role: Role
    type: ColumnType
    why: str
    personal: bool = False  # its values could single somebody out, so none is ever shown
    levels_hidden: bool = False  # a category whose levels are not shown until the user lists it
