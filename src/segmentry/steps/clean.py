"""Draws the sample, gives each column its role, and learns the repairs."""

import pandas as pd

from segmentry.clean.cleaning import Cleaning, clean
from segmentry.clean.parts import Parts
from segmentry.clean.prepared_rows import PreparedRows, explained
from segmentry.common.spool import Spool
from segmentry.config.study import Study
from segmentry.ingest.reading import Reading
from segmentry.model.model import Model
from segmentry.prepare.records import Prepared
from segmentry.steps.earlier import lineage_of


def clean_parts(
    rows: list[Spool],
    hashes: list[Spool],
    reading: list[Reading],
    prepared: Prepared,
    customers: Spool,
    previous: Model | None,
    pinned: Model | None,
    study: Study,
) -> tuple[pd.DataFrame, Cleaning]:
    parts = PreparedRows(customers, prepared.reading) if prepared.reading else Parts(rows, hashes, reading)
    lineage = lineage_of(study, previous, pinned)
    sample, cleaning = clean(parts, parts.reading, study, lineage.roles(study) if lineage else None)
    return sample, explained(cleaning, prepared.preparation) if prepared.preparation else cleaning
