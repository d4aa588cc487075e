"""What a column is, and what the pipeline does with it."""

from typing import Literal

from segmentry.config.study import ColumnType
from segmentry.records import Record

Role = Literal["id", "feature", "describe", "ignored"]


class Column(Record):
    role: Role
    type: ColumnType
    why: str
