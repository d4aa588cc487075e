"""`segmentry init`: a config that spells out what would be done with a table."""

import json
import os
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from segmentry.clean.cleaning import FrameRows, clean
from segmentry.clean.guess import HIDDEN
from segmentry.clean.prepared_rows import explained
from segmentry.clean.sample import SAMPLE_ROWS
from segmentry.cli.launcher import study_name
from segmentry.common.errors import SegmentryError
from segmentry.common.spool import Spool
from segmentry.common.threads import available_threads
from segmentry.common.vocabulary import MONEY, named
from segmentry.config.load import load_study, with_overrides
from segmentry.config.study import Study
from segmentry.ingest.drop_order import in_order
from segmentry.ingest.drops import Drop, find_drops
from segmentry.ingest.formats import KNOWN_FORMATS
from segmentry.ingest.reading import Reading
from segmentry.ingest.table import read_file, wanted_types
from segmentry.prepare.defaults import with_defaults
from segmentry.prepare.folders import is_one_ledger
from segmentry.prepare.records import Prepared, Transactions
from segmentry.steps.prepare import prepare

_SECTIONS = {
    "clean": [
        "blanks: fill  # or drop",
        "outliers: {method: auto, action: clip}  # percentile, iqr, zscore or none; or drop",
    ],
    "scale": ["method: zscore  # minmax, robust or none"],
    "fit": [
        "method: auto  # kmeans, tied, lca, ward, gmm, dbscan and others",
        "k: auto",
    ],
    "track": ["refit: auto  # always or never"],
}
_PERSONAS = """    # profile:
    #   personas:
    #     - {{name: Your name for them, high: [{}], action: What to do for them.}}
"""


def _quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)  # JSON is YAML, whatever the text holds


_LEDGER = """      # where: Quantity <> 0  # which lines count
      # mix: department  # adds each level's share of a customer's purchases
      # window: 12m  # by default, the whole ledger
      # every: month  # a version per complete week, month or quarter
    # derive: {per_order: spend / orders}
    # where: orders >= 2"""


def _prepared(drops: list[Drop], study: Study) -> tuple[pd.DataFrame, Reading, Prepared]:
    """The leading rows of what would be segmented: of the newest drop, or of the ledger that all make."""
    given, joined = study.prepare.transactions, [join.path for join in study.prepare.join]
    drops = [drop for drop in drops if not any(path.exists() and drop.path.samefile(path) for path in joined)]
    if given or (given is None and len(drops) > 1 and is_one_ledger([drop.parts[0] for drop in drops], study)):
        files = [(number, part) for number, drop in enumerate(drops) for part in drop.parts]
    else:
        named = {drop.name: drop for drop in drops}
        files = [(0, named[in_order(named)[-1]].parts[0])]
    with TemporaryDirectory(prefix="segmentry") as scratch:
        customers, earlier, *rows = (Spool(Path(scratch, str(place))) for place in range(len(files) + 2))
        readings = [
            read_file(
                file,
                study.read,
                wanted_types(study.columns),
                partial(spool.write, compressed=True),
                among_others=len(files) > 1,
            )[1]
            for (_, file), spool in zip(files, rows, strict=True)
        ]
        if not any(reading.rows for reading in readings):
            raise SegmentryError(f"{files[0][1].name} has a header, but no rows.")
        exports, threads = [number for number, _ in files], available_threads()
        prepared = prepare(
            rows, readings, None, joined, None, customers, earlier, exports, None, None, study, threads
        )
        reading = prepared.reading or readings[0]
        leading = next((customers if prepared.reading else rows[0]).tables(list(reading.kinds)))
    return leading.slice(0, SAMPLE_ROWS).to_pandas(), reading, prepared


def _prepare_lines(transactions: Transactions, given: dict[str, Any]) -> list[str]:
    parts = transactions.as_settings | given.pop("transactions", {})
    return [
        "    prepare:",
        "      transactions:  # the rows are order lines, which are rolled up to one per customer",
        *(f"        {part}: {_quoted(value)}" for part, value in parts.items()),
        *(f"  {line}" for line in _LEDGER.splitlines()),
        *(f"      {key}: {_quoted(value)}" for key, value in given.items()),
    ]


def write_starter(path: Path, out: Path, overrides: list[str]) -> None:
    name, settings = study_name(path), with_overrides({}, overrides)
    study, drops = load_study(settings), find_drops(path).drops
    if out.exists():
        raise SegmentryError(f"{out} exists already. Name another file with --out.")
    if not drops:
        raise SegmentryError(f"{path} holds no table ({KNOWN_FORMATS}).")
    frame, reading, prepared = _prepared(drops, study)
    whole = with_defaults(study, prepared)
    cleaning = clean(FrameRows(frame), reading.replace(rows=len(frame)), whole)[1]
    columns = (explained(cleaning, prepared.preparation) if prepared.preparation else cleaning).columns
    # Listing such a column would show its levels, which is for the user to decide.
    hidden = [name for name, column in columns.items() if column.used and column.levels_hidden]
    lines = [
        "# Settings that are left out keep their defaults; docs/configuration.md lists them all.",
        "studies:",
        f"  {_quoted(name)}:",
        f"    data: {_quoted(os.path.relpath(path.resolve(), out.resolve().parent))}",
    ]
    if prepared.transactions:
        settings.pop("prepare", None)
        lines += _prepare_lines(
            prepared.transactions, study.prepare.model_dump(mode="json", exclude_defaults=True)
        )
    lines.append("    columns:  # move a column to another list to change its role")
    for role, key in [("id", "id"), ("feature", "features"), ("describe", "describe"), ("ignored", "ignore")]:
        entries = [
            f"{_quoted(n)}  # {c.type}. {c.why}"
            for n, c in columns.items()
            if c.role == role and n not in hidden
        ]
        if prepared.transactions and role == "feature" and study.columns.features is None:
            # A list would leave out the features that `mix` and `derive` add later.
            lines += [f"      # {key}:", *(f"      #   - {entry}" for entry in entries)]
        elif entries:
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
    if "sweep" not in settings:  # a range that is set counts as chosen, and gets no advice to widen it
        lines.append(f"    # sweep: {{k_min: {whole.sweep.k_min}, k_max: {whole.sweep.k_max}}}")
    features = [name for name, column in columns.items() if column.role == "feature"]
    example = next((name for name in features if named(name, MONEY)), features[0])
    out.write_text("\n".join(lines) + "\n" + _PERSONAS.format(_quoted(example)), encoding="utf-8")
