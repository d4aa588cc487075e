"""Draws the sample, gives each column its role, and learns the repairs."""

import pandas as pd

from segmentry.clean.cleaning import Cleaning, clean
from segmentry.clean.parts import Parts
from segmentry.common.spool import Spool
from segmentry.config.study import Study
from segmentry.ingest.reading import Reading
from segmentry.model.model import Model
from segmentry.steps.earlier import lineage_of


def clean_parts(
    rows: list[Spool],
    hashes: list[Spool],
    reading: list[Reading],
    previous: Model | None,
    pinned: Model | None,
    study: Study,
) -> tuple[pd.DataFrame, Cleaning]:
    parts, lineage = Parts(rows, hashes, reading), lineage_of(previous, pinned)
    return clean(parts, parts.reading, study, lineage.roles(study) if lineage else None)
