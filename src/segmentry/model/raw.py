"""Raw rows or lines, as the table that a model's features are read from."""

from collections.abc import Collection, Mapping
from datetime import date
from pathlib import Path

import pandas as pd
import pyarrow as pa

from segmentry.common.errors import SegmentryError
from segmentry.common.names import match_column
from segmentry.common.spool import Spool
from segmentry.common.threads import available_threads
from segmentry.config.table import ColumnType, ReadSettings
from segmentry.ingest.notation import Notation
from segmentry.ingest.table import type_frame
from segmentry.model.model import Model, Placed, with_own_names
from segmentry.prepare.records import ROW, SPAN, Preparation
from segmentry.prepare.rows import SourceRows
from segmentry.prepare.scoring import Options, prepare_for_scoring, raw_types


def needed_preparation(model: Model, columns: Collection[str]) -> Preparation | None:
    """None if a table with these columns is prepared already."""
    assert model.preparation
    preparation, features = model.preparation, model.recipe.features
    needed = preparation.only_for(features)
    if all(match_column(name, columns) for name in features) and (
        needed.joins or needed.derive or needed.transactions
    ):
        lacks = [name for name in needed.kinds if not match_column(name, columns)]
        if lacks or (not needed.transactions and _holds_all_made(needed, columns)):
            return None
    identified = preparation.only_for([*features, model.identifier or ""])
    return identified if all(match_column(name, columns) for name in identified.kinds) else needed


def _holds_all_made(preparation: Preparation, columns: Collection[str]) -> bool:
    made = [*preparation.derive, *(name for join in preparation.joins for name in join.columns)]
    return not preparation.where and all(match_column(name, columns) for name in made)


def reading_hints(model: Model, accept: Collection[str]) -> tuple[dict[str, ColumnType], dict[str, Notation]]:
    """For a table that may be raw or prepared. Columns that the model does not need cannot be ambiguous."""
    assert model.preparation
    preparation, (types, notations) = model.preparation, model.recipe.parser.reading_hints()
    needed, raw = preparation.only_for(model.recipe.features), preparation.notations
    if set(accept) - {SPAN}:
        raw = {name: found if found.unit == "%" else found.replace(unit="") for name, found in raw.items()}
    unused: dict[str, ColumnType] = {
        name: "text" for name in [*preparation.kinds, *model.columns] if name not in needed.kinds
    }
    keys = {
        name: preparation.kinds[name]
        for join in preparation.joins
        for name in join.key
        if name in preparation.kinds
    }
    return unused | types | keys | raw_types(needed), notations | {
        name: raw[name] for name in needed.kinds if name in raw
    }


def joined_for(
    model: Model, preparation: Preparation, given: Mapping[str, Path], option: str
) -> dict[str, Path]:
    """Those `given`, and otherwise the copies in the model's version."""
    known = [join.table for join in model.preparation.joins] if model.preparation else []
    if unknown := [name for name in given if name not in known]:
        raise SegmentryError(
            f"The model joins no table '{unknown[0]}'. It joins: {', '.join(known) or 'none'}."
        )
    files = {**model.joined, **given}
    for join in preparation.joins:
        if join.table not in files or not files[join.table].is_file():
            raise SegmentryError(
                f"The model needs the table '{join.table}', and its file is not there. Load the model from its "
                f"version's folder, or pass {option.format(join.table)}."
            )
    return files


def predict_raw(
    model: Model,
    frame: pd.DataFrame,
    joined: Mapping[str, Path],
    as_of: date | None,
    accept: Collection[str],
) -> pd.DataFrame | None:
    """None if the frame is prepared already."""
    named = with_own_names(frame)
    if not (preparation := needed_preparation(model, named.columns)):
        return None
    files, out = joined_for(model, preparation, joined, "joined={{'{}': FILE}}"), Spool()
    used = [found for name in preparation.kinds if (found := match_column(name, named.columns))]
    typed = type_frame(
        named[used or named.columns].reset_index(drop=True), ReadSettings(), *reading_hints(model, accept)
    )
    options = Options(as_of, accept, "as_of='{}'", "accept=['{}']")
    day = prepare_for_scoring(
        preparation, SourceRows.of_frame(*typed), files, options, out, available_threads()
    )
    prepared = pa.concat_tables(out.tables()).to_pandas()
    return assignments_of(model, model.checked_places(prepared, day or as_of, accept), prepared, frame)


def assignments_of(model: Model, placed: Placed, prepared: pd.DataFrame, raw: pd.DataFrame) -> pd.DataFrame:
    """Rows keep their index and their number, and identifiers their type."""
    named = with_own_names(raw)
    own = model.identifier and match_column(model.identifier, named.columns)
    if model.transactions:
        if own and named[own].dtype.kind in "fiu":
            prepared = prepared.assign(
                **{str(model.identifier): pd.to_numeric(prepared[model.identifier]).astype(named[own].dtype)}
            )
        return model.frame(placed, prepared)
    kept = raw.iloc[prepared[ROW]]
    return (
        model.frame(placed, kept if own else prepared)
        .set_axis(kept.index)
        .assign(row=prepared[ROW].to_numpy() + 1)
    )
