"""Draws the sample, gives each column its role, and learns the repairs."""

import pandas as pd

from segmentry.clean.cleaning import Cleaning, clean
from segmentry.clean.outcomes import absent_outcomes, require_outcomes
from segmentry.clean.prepared_rows import explained, table_of
from segmentry.common.spool import Spool
from segmentry.config.study import Study
from segmentry.ingest.reading import Reading
from segmentry.model.model import Model
from segmentry.prepare.records import Prepared
from segmentry.steps.earlier import lineage_of


def clean_parts(
    rows: list[Spool],
    reading: list[Reading],
    prepared: Prepared,
    customers: Spool,
    previous: Model | None,
    pinned: Model | None,
    study: Study,
    threads: int,
) -> tuple[pd.DataFrame, Cleaning]:
    parts = table_of(rows, reading, prepared, customers)
    if previous:  # a drop may lack an outcome that the study has had
        had = [
            *previous.columns,
            *absent_outcomes(previous.shaping["columns"].get("outcomes", []), previous.columns),
        ]
        require_outcomes(study.columns.outcomes, [*parts.reading.kinds, *had])
    lineage = lineage_of(study, previous, pinned)
    sample, cleaning = clean(parts, parts.reading, study, lineage.roles(study) if lineage else None, threads)
    return sample, explained(cleaning, prepared.preparation) if prepared.preparation else cleaning
