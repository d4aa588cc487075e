"""`segmentry init`: a config that spells out what would be done with a table."""

import json
import os
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import pyarrow as pa

from segmentry.clean.cleaning import FrameRows, clean
from segmentry.clean.guess import HIDDEN
from segmentry.clean.sample import SAMPLE_ROWS
from segmentry.cli.launcher import study_name
from segmentry.common.errors import SegmentryError
from segmentry.config.load import load_study, with_overrides
from segmentry.ingest.drops import find_drops, in_order
from segmentry.ingest.formats import KNOWN_FORMATS
from segmentry.ingest.table import read_file, wanted_types

_SECTIONS = {
    "clean": [
        "blanks: fill  # or drop",
        "outliers: {method: auto, action: clip}  # percentile, iqr, zscore or none; or drop",
    ],
    "scale": ["method: zscore  # minmax, robust or none"],
    "sweep": ["k_min: 2", "k_max: 10"],
    "fit": [
        "method: kmeans  # ward, average, complete, single, centroid, gmm, dbscan, optics, hdbscan",
        "k: auto",
    ],
    "track": ["refit: auto  # always or never"],
}
_PERSONAS = """    # profile:
    #   personas:
    #     - {{name: Best customers, high: [{}], action: What to do for them.}}
"""


def _quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)  # JSON is YAML, whatever the text holds


def _leading_rows(tables: Iterator[pa.Table]) -> pd.DataFrame:
    frame = next(tables).slice(0, SAMPLE_ROWS).to_pandas()
    for _ in tables:  # the types are settled by the whole file
        pass
    return frame


def write_starter(path: Path, out: Path, overrides: list[str]) -> None:
    name, settings = study_name(path), with_overrides({}, overrides)
    study, drops = load_study(settings), {drop.name: drop for drop in find_drops(path).drops}
    if out.exists():
        raise SegmentryError(f"{out} exists already. Name another file with --out.")
    if not drops:
        raise SegmentryError(f"{path} holds no table ({KNOWN_FORMATS}).")
    frame, reading = read_file(
        drops[in_order(drops)[-1]].parts[0], study.read, wanted_types(study.columns), _leading_rows
    )
    if not reading.rows:
        raise SegmentryError(f"{path.name} has a header, but no rows.")
    columns = clean(FrameRows(frame), reading.replace(rows=len(frame)), study)[1].columns
    # Listing such a column would show its levels, which is for the user to decide.
    hidden = [name for name, column in columns.items() if column.used and column.levels_hidden]
    lines = [
        "# Settings that are left out keep their defaults; docs/configuration.md lists them all.",
        "studies:",
        f"  {_quoted(name)}:",
        f"    data: {_quoted(os.path.relpath(path.resolve(), out.resolve().parent))}",
        "    columns:  # move a column to another list to change its role",
    ]
    for role, key in [("id", "id"), ("feature", "features"), ("describe", "describe"), ("ignored", "ignore")]:
        entries = [
            f"{_quoted(n)}  # {c.type}. {c.why}"
            for n, c in columns.items()
            if c.role == role and n not in hidden
        ]
        if entries:
            lines += (
                [f"      id: {entries[0]}"]
                if role == "id"
                else [f"      {key}:", *(f"        - {e}" for e in entries)]
            )
    lines += [f"      # {_quoted(name)} is in no list. {HIDDEN}" for name in hidden]
    given = settings.pop("columns", {})
    lines += [
        f"      {key}: {_quoted(given[key])}"
        for key in given
        if key not in ("id", "features", "describe", "ignore")
    ]
    lines += [f"    {key}: {json.dumps(value, default=str)}" for key, value in settings.items()]
    for section in (section for section in _SECTIONS if section not in settings):
        lines += [f"    {section}:", *(f"      {line}" for line in _SECTIONS[section])]
    example = next(name for name, column in columns.items() if column.role == "feature")
    out.write_text("\n".join(lines) + "\n" + _PERSONAS.format(_quoted(example)), encoding="utf-8")
