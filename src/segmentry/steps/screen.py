"""Judges a new drop against the last published one."""

import json
from pathlib import Path

import pandas as pd

from segmentry.clean.cleaning import Cleaning
from segmentry.clean.parts import read_part
from segmentry.common.spool import Spool
from segmentry.ingest.reading import Reading
from segmentry.model.model import Model
from segmentry.profile.placed import as_written, published_members
from segmentry.track.screening import Screening, changed_identifiers, changed_signs, changed_units, fallen_rows


def screen(
    rows: list[Spool], reading: list[Reading], sample: pd.DataFrame, cleaning: Cleaning, baseline: Path
) -> Screening:
    model, summary = Model.load(baseline), json.loads((baseline / "summary.json").read_bytes())
    name, key = f"drop {summary['drop']}", cleaning.identifier
    values = model.recipe.parser.parse_what_is_there(sample)
    objections = [
        *fallen_rows(summary["rows"]["read"], cleaning.reading.rows, name),
        *changed_signs(summary.get("units", {}), cleaning.reading, model, name),
        *changed_units(model, values, (summary["tracking"] or {}).get("kept_units", {}), name),
    ]
    if key and model.identifier:
        objections += changed_identifiers(
            as_written(sample[key]).to_pandas(),
            lambda: (
                as_written(frame[key]).to_pandas()
                for part in zip(rows, reading, strict=True)
                for frame in read_part(*part, cleaning.reading, [key])
            ),
            lambda: (members["identifier"] for members in published_members(baseline) or ()),
            name,
        )
    return Screening(objections=objections)
