"""Judges a new drop against the last published one."""

import json
from pathlib import Path

import pandas as pd

from segmentry.clean.cleaning import Cleaning
from segmentry.clean.parts import read_part
from segmentry.common.spool import Spool
from segmentry.ingest.reading import Reading
from segmentry.model.model import Model
from segmentry.prepare.records import TENURE, Prepared
from segmentry.profile.placed import as_written, published_members
from segmentry.track.ledger_screening import ledger_objections, lost_lines
from segmentry.track.screening import Screening, changed_identifiers, changed_signs, changed_units, fallen_rows


def screen(
    rows: list[Spool],
    reading: list[Reading],
    prepared: Prepared,
    customers: Spool,
    sample: pd.DataFrame,
    cleaning: Cleaning,
    baseline: Path,
    drop: str,
) -> Screening:
    model, summary = Model.load(baseline), json.loads((baseline / "summary.json").read_bytes())
    name = "the last period" if summary["drop"] == drop else f"drop {summary['drop']}"
    key = cleaning.identifier
    was, now = model.preparation, prepared.preparation
    if (was.stated if was else {}) != (now.stated if now else {}) or bool(model.transactions) != bool(
        prepared.transactions
    ):
        return Screening(objections=[])  # the settings have made it another table
    if prepared.reading:
        rows, reading = [customers], [prepared.reading]
    values = model.recipe.parser.parse_what_is_there(sample)
    # A window holds only those who bought in it, and fewer of them is news, not a bad export.
    windowed = prepared.transactions and prepared.transactions.window
    objections = [
        *(() if windowed else fallen_rows(summary["rows"]["read"], cleaning.reading.rows, name)),
        *changed_signs(summary.get("units", {}), cleaning.reading, model, name),
        *changed_units(model, values, (summary["tracking"] or {}).get("kept_units", {}), name),
    ]
    if was and now and was.span and now.span:
        objections += ledger_objections(prepared.days, now.span, was.span, name)
        if windowed:
            lines = {step["fate"]: step["lines"] for step in summary["transactions"]["waterfall"]}
            objections += lost_lines(prepared.days, was.span, lines["segmented"], name)
        # A ledger keeps its old keys too, so it is the newcomers who may be old customers respelled.
        sample = sample[sample[TENURE] < (now.span.last - was.span.last).days]
    if key and model.identifier and len(sample):
        objections += changed_identifiers(
            as_written(sample[key]).to_pandas(),
            lambda: (
                as_written(frame[key]).to_pandas()
                for part in ([] if prepared.transactions else zip(rows, reading, strict=True))
                for frame in read_part(*part, cleaning.reading, [key])
            ),
            lambda: (members["identifier"] for members in published_members(baseline) or ()),
            name,
        )
    return Screening(objections=objections)
