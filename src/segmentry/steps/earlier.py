"""The earlier models that a version builds on."""

from segmentry.clean.outcomes import changes_features
from segmentry.common.records import Record
from segmentry.config.study import Study
from segmentry.model.lineage import Lineage
from segmentry.model.model import Model


class Parent(Record):
    version: str = ""
    drop: str = ""


def lineage_of(
    study: Study,
    previous: Model | None,
    pinned: Model | None,
    parent: Parent | None = None,
    first_free: int = 0,
) -> Lineage | None:
    parent = parent or Parent()
    if not previous:
        return None
    previous, pinned = with_outcomes(previous, study), pinned and with_outcomes(pinned, study)
    return Lineage(parent.version, parent.drop, previous, pinned, first_free)


def with_outcomes(model: Model, study: Study) -> Model:
    """A model would be the same under any list of outcomes that leaves it its features, so it takes that on."""
    columns, outcomes = dict(model.shaping["columns"]), study.columns.outcomes
    if changes_features(model.columns, columns.pop("outcomes", []), outcomes):
        return model
    columns |= {"outcomes": outcomes} if outcomes else {}
    return (
        model
        if columns == model.shaping["columns"]
        else model.replace(shaping=model.shaping | {"columns": columns})
    )
