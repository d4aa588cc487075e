"""A frame as points, in one call."""

import pandas as pd

from segmentry.clean.run import FrameRows, clean
from segmentry.config.study import Study
from segmentry.ingest.table import type_frame
from segmentry.scale.run import scale
from segmentry.scale.space import Space


def prepare(frame: pd.DataFrame, study: Study) -> Space:
    typed, reading = type_frame(frame, study.read, study.columns.types)
    return scale(*clean(FrameRows(typed), reading, study), study)[1]
