"""The earlier models that a version builds on."""

from segmentry.common.records import Record
from segmentry.model.lineage import Lineage
from segmentry.model.model import Model


class Parent(Record):
    version: str = ""
    drop: str = ""


def lineage_of(
    previous: Model | None, pinned: Model | None, parent: Parent | None = None, first_free: int = 0
) -> Lineage | None:
    parent = parent or Parent()
    return Lineage(parent.version, parent.drop, previous, pinned, first_free) if previous else None
