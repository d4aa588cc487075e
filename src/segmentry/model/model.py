"""A model that assigns rows, and its stored form."""

import json
from collections.abc import Collection, Mapping
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa
from pydantic import Field, ValidationError

from segmentry.clean.column import Column
from segmentry.clean.repairs import Flag
from segmentry.cluster.assigner import NOISE, Assigned, Assigner, unedited
from segmentry.common.arrays import Array
from segmentry.common.errors import SegmentryError
from segmentry.common.format_number import FORMAT, check_format
from segmentry.common.names import match_column, require_column
from segmentry.common.records import Record
from segmentry.config.methods import Method
from segmentry.ingest.header import unique_names
from segmentry.ingest.restate import in_code_page, restate
from segmentry.ingest.typed_sources import with_index
from segmentry.model.edits import Edit
from segmentry.model.guards import Guards
from segmentry.model.migrate import migrated
from segmentry.model.reference import Reference
from segmentry.prepare.records import SPAN, Preparation, Transactions, joined_copy
from segmentry.scale.recipe import Recipe

NOISE_NAME = "No segment"
ASSIGNMENT_COLUMNS = ("row", "segment", "name", "runner_up", "margin", "flags")  # and the identifier, second
PREDICTED_CELLS = 2_000_000
_FLAG_TEXTS = pa.array(
    [";".join(str(flag.name).lower() for flag in Flag(bits)) for bits in range(2 ** len(Flag))]
)


class NamePart(Record):
    column: str
    level: str | None = None  # of a category, or the typical answer on a scale
    high: bool = True
    middling: bool = False  # a number that is neither high nor low
    most: bool = False  # most of the segment had the level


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
    notice: str | None = None  # says so where this file holds rows of the data
    method: Method
    params: dict[str, float]  # of a density method
    fitted_on: str  # the drop
    segments: list[Segment]  # in the assigner's order
    next_id: int
    columns: dict[str, Column]
    shaping: dict[str, Any]  # the settings that it depends on
    recipe: Recipe
    assigner: Assigner
    far: list[float]  # per fitted cluster, the remoteness past which a row is flagged
    reference: Reference
    edits: list[Edit] = []  # in the order in which they were made
    edits_history: str = ""  # why a run from scratch might make them otherwise
    fitted_segments: list[Segment] = []  # the numbers and colours before any edits
    preparation: Preparation | None = None
    joined: dict[str, Path] = Field({}, exclude=True)  # where the preparation's joined tables are now

    @classmethod
    def load(cls, path: Path) -> Self:
        """From a model.json of any released format, or from the version that holds it."""
        file = path / "model.json" if path.is_dir() else path
        try:
            stored = json.loads(file.read_bytes())
            check_format(stored["format"], file)
            model = cls.model_validate(migrated(stored))
            joins = model.preparation.joins if model.preparation else []
            return model.replace(
                joined={j.table: file.absolute().with_name(joined_copy(j.table)) for j in joins}
            )
        except FileNotFoundError:
            raise SegmentryError(f"There is no model at {file}.") from None
        except (json.JSONDecodeError, UnicodeError, ValidationError, KeyError, TypeError):
            raise SegmentryError(f"{file} is not a Segmentry model. Look for model.json in a result.") from None

    @property
    def identifier(self) -> str | None:
        return next((name for name, column in self.columns.items() if column.role == "id"), None)

    @property
    def transactions(self) -> Transactions | None:
        return self.preparation.transactions if self.preparation else None

    @property
    def ids(self) -> Array:
        """Each cluster's segment number. Noise, at -1, finds the 0 at the end."""
        return np.array([segment.id for segment in self.segments] + [0], np.int32)

    def without_edits(self) -> "Model":
        if not self.fitted_segments:
            return self
        edited = {number for edit in self.edits for number in edit.made}
        untouched = {segment.id: segment for segment in self.segments if segment.id not in edited}
        segments = [untouched.get(segment.id, segment) for segment in self.fitted_segments]
        return self.replace(
            assigner=unedited(self.assigner), segments=segments, edits=[], edits_history="", fitted_segments=[]
        )

    def predict(
        self,
        frame: pd.DataFrame,
        as_of: date | str | None = None,
        accept: Collection[str] = (),
        joined: Mapping[str, str | Path] | None = None,
    ) -> pd.DataFrame:
        """A line per row: its number, identifier, segment, name, runner-up, margin and flags.

        `accept` names features that are right as they are, though blank or unlike the fit's.
        A model with a preparation takes raw rows, or order lines, which give a line per customer. `joined`
        gives a newer file for a joined table, by that table's name.
        """
        day = pd.Timestamp(as_of).date() if as_of else None
        frame = in_code_page(frame, self.recipe.parser.code_page)
        if self.preparation:
            from segmentry.model.raw import predict_raw

            files = {name: Path(file) for name, file in (joined or {}).items()}
            if (found := predict_raw(self, frame, files, day, accept)) is not None:
                return found
        return self.frame(self.checked_places(frame, day, accept), frame)

    def checked_places(self, frame: pd.DataFrame, as_of: date | None, accept: Collection[str]) -> Placed:
        """Of prepared rows, which must pass the guards."""
        model = self.for_scoring(as_of, accept)
        parser, guards = model.recipe.parser, Guards(model.recipe, model.reference)
        values = parser.parse(restate(with_own_names(frame), *parser.reading_hints()))
        guards.add(values)
        guards.check(as_of is not None, accept, "as_of='{}'", "accept=['{}']")
        return model.place_in_batches(values)

    def frame(self, placed: Placed, rows: pd.DataFrame) -> pd.DataFrame:
        """The assignments of these rows, with their index and with their identifiers in their own type."""
        table, rows = self.table(placed, None, first_row=1).to_pandas(), with_own_names(rows)
        if self.identifier and (identifier := match_column(self.identifier, rows.columns)):
            table.insert(1, identifier_heading(identifier), rows[identifier].array)
        return table.set_axis(rows.index)

    def for_scoring(self, as_of: date | None, accept: Collection[str]) -> "Model":
        """Counting back from that date, and taking the accepted features in whatever unit they come."""
        accepted = [
            require_column(name, self.recipe.features, "accept")
            for name in accept
            if not (name == SPAN and self.transactions)
        ]
        parser = self.dated(as_of).recipe.parser
        return self.replace(recipe=self.recipe.replace(parser=parser.in_any_unit(accepted)))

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
        far: Array = (assigned.label == NOISE) | (assigned.remoteness > np.array(self.far)[assigned.fitted])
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


def with_own_names(frame: pd.DataFrame) -> pd.DataFrame:
    """With the columns that the reader would give it."""
    frame = with_index(frame)
    return frame.set_axis(unique_names(frame.columns), axis=1)


def identifier_heading(name: str) -> str:
    return f"{name} (id)" if name in ASSIGNMENT_COLUMNS else name


def measure_rows(recipe: Recipe, assigner: Assigner, values: pd.DataFrame) -> tuple[Assigned, Array]:
    """Each row's cluster and flags. Remoteness ignores the bounds, which would hide an extreme row."""
    assigned, flags = assigner.assign(recipe.points_to_assign(values)), recipe.flags(values)
    clipped = (flags & Flag.OUT_OF_BOUNDS.value) > 0
    if clipped.any():
        unbounded = assigner.assign(recipe.points_to_assign(values[clipped], clip=False)).remoteness
        assigned.remoteness[clipped] = np.maximum(assigned.remoteness[clipped], unbounded)
    return assigned, flags


def load_model(path: str | Path) -> Model:
    """From a model.json, or from the published version that holds it."""
    return Model.load(Path(path))
