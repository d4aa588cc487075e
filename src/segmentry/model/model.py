"""A model that assigns rows, and its stored form."""

import json
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from pydantic import ValidationError

from segmentry.clean.column import Column
from segmentry.clean.repairs import Flag
from segmentry.cluster.assigner import NOISE, Assigned, Assigner
from segmentry.common.arrays import Array
from segmentry.common.errors import SegmentryError
from segmentry.common.format_number import FORMAT, check_format
from segmentry.common.names import match_column
from segmentry.common.records import Record
from segmentry.config.methods import Method
from segmentry.ingest.layout import unique_names
from segmentry.ingest.typed_sources import with_index
from segmentry.model.migrate import migrated
from segmentry.model.reference import Reference
from segmentry.scale.recipe import Recipe

NOISE_NAME = "No segment"
PREDICTED_CELLS = 2_000_000
_FLAG_TEXTS = pa.array(
    [";".join(str(flag.name).lower() for flag in Flag(bits)) for bits in range(2 ** len(Flag))]
)


class NamePart(Record):
    column: str
    level: str | None = None  # of a category
    high: bool = True


class Segment(Record):
    id: int
    colour: int  # a place in the palette
    name: str = ""
    named_for: list[NamePart] = []  # the traits behind its own name, which a persona may cover
    persona: str | None = None


class Placed(NamedTuple):
    """Segment numbers, with 0 for noise or for no runner-up."""

    segment: Array
    runner_up: Array
    margin: Array
    flags: Array


class Model(Record):
    format: int = FORMAT
    method: Method
    params: dict[str, float]  # of a density method
    fitted_on: str  # the drop
    segments: list[Segment]  # in the assigner's order
    next_id: int
    columns: dict[str, Column]
    shaping: dict[str, Any]  # the settings that it depends on
    recipe: Recipe
    assigner: Assigner
    far: list[float]  # per cluster, the remoteness past which a row is flagged
    reference: Reference

    @property
    def identifier(self) -> str | None:
        return next((name for name, column in self.columns.items() if column.role == "id"), None)

    @property
    def ids(self) -> Array:
        """Each cluster's segment number. Noise, at -1, finds the 0 at the end."""
        return np.array([segment.id for segment in self.segments] + [0], np.int32)

    def predict(self, frame: pd.DataFrame, as_of: date | str | None = None) -> pd.DataFrame:
        """A line per row: its number, identifier, segment, name, runner-up, margin and flags."""
        model = self.dated(pd.Timestamp(as_of).date()) if as_of else self
        frame = with_index(frame)
        frame = frame.set_axis(unique_names(frame.columns), axis=1)
        identifier = match_column(self.identifier or "", frame.columns) if self.identifier else None
        placed = model.place_in_batches(model.recipe.parser.parse(frame))
        return self.frame(placed, frame[identifier] if identifier else None, frame.index)

    def frame(self, placed: Placed, identifiers: pd.Series | None, index: pd.Index) -> pd.DataFrame:
        table = self.table(placed, None, first_row=1).to_pandas()
        if identifiers is not None:
            table.insert(1, identifier_heading(str(identifiers.name)), identifiers.array)
        return table.set_axis(index)

    def dated(self, as_of: date | None) -> "Model":
        """The same model, counting days before another date."""
        parser = self.recipe.parser
        return self.replace(recipe=self.recipe.replace(parser=parser.replace(as_of=as_of or parser.as_of)))

    def place_in_batches(self, values: pd.DataFrame) -> Placed:
        step = max(PREDICTED_CELLS // len(self.recipe.sources), 1)
        batches = [self.place(values.iloc[start : start + step]) for start in range(0, len(values) or 1, step)]
        return Placed(*map(np.concatenate, zip(*batches, strict=True)))

    def place(self, values: pd.DataFrame) -> Placed:
        assigned, flags = measure_rows(self.recipe, self.assigner, values)
        flags[self.is_far(assigned)] |= Flag.FAR.value
        return Placed(self.ids[assigned.label], self.ids[assigned.runner_up], assigned.margin, flags)

    def is_far(self, assigned: Assigned) -> Array:
        far: Array = (assigned.label == NOISE) | (assigned.remoteness > np.array(self.far)[assigned.label])
        return far

    def table(self, placed: Placed, identifiers: tuple[str, pa.Array] | None, first_row: int) -> pa.Table:
        names = [NOISE_NAME] * self.next_id
        for segment in self.segments:
            names[segment.id] = segment.name
        return pa.table(
            {
                "row": np.arange(first_row, first_row + len(placed.segment)),
                **({identifier_heading(identifiers[0]): identifiers[1]} if identifiers else {}),
                "segment": placed.segment,
                "name": pa.array(names).take(placed.segment),
                "runner_up": placed.runner_up,
                "margin": placed.margin.astype(np.float64).round(4),
                "flags": _FLAG_TEXTS.take(placed.flags),
            }
        )


def identifier_heading(name: str) -> str:
    taken = ("row", "segment", "name", "runner_up", "margin", "flags")
    return f"{name} (id)" if name in taken else name


def measure_rows(recipe: Recipe, assigner: Assigner, values: pd.DataFrame) -> tuple[Assigned, Array]:
    """Each row's cluster and flags. Remoteness ignores the bounds, which would hide an extreme row."""
    assigned, flags = assigner.assign(recipe.points(values)), recipe.flags(values)
    clipped = (flags & Flag.OUT_OF_BOUNDS.value) > 0
    if clipped.any():
        unbounded = assigner.assign(recipe.points(values[clipped], clip=False)).remoteness
        assigned.remoteness[clipped] = np.maximum(assigned.remoteness[clipped], unbounded)
    return assigned, flags


def load_model(path: str | Path) -> Model:
    """From a model.json, or from the published version that holds it."""
    file = Path(path) / "model.json" if Path(path).is_dir() else Path(path)
    try:
        stored = json.loads(file.read_bytes())
        check_format(stored["format"], file)
        return Model.model_validate(migrated(stored))
    except FileNotFoundError:
        raise SegmentryError(f"There is no model at {file}.") from None
    except (json.JSONDecodeError, UnicodeError, ValidationError, KeyError, TypeError):
        raise SegmentryError(f"{file} is not a Segmentry model. Look for model.json in a result.") from None
