"""Columns that record how a survey was run, and say nothing about who answered it."""

import pandas as pd

from segmentry.common import vocabulary as names
from segmentry.common.vocabulary import named

MEAN_WEIGHT_SLACK = 0.03  # weights are scaled to a mean of 1, which dropping a few rows disturbs


def tool_columns(frame: pd.DataFrame) -> list[str]:
    """A status or a start date is a tool's record only where other headers show that a tool wrote the file."""
    own = [name for name in frame if named(name, names.SURVEY_TOOL)]
    records = [name for name in frame if name not in own and named(name, names.SURVEY_RECORD)]
    if len(own) >= 2 or (own and len(records) >= 2):
        return own + records
    if sum(name.rstrip().endswith(("?", "？", "]")) for name in frame) >= 2:
        return [name for name in own + records if frame[name].dtype.kind == "M"]
    return []


def weight_columns(frame: pd.DataFrame, is_survey: bool) -> list[str]:
    """A bare "weight" may be a body's or a parcel's, so its values must look like a survey's too."""
    has_body = any(named(name, names.BODY) for name in frame)

    def weighs_rows(name: str, values: pd.Series) -> bool:
        if named(name, names.SURVEY_WEIGHT):
            return True
        if not named(name, names.WEIGHT) or named(name, names.BODY, names.PRODUCT) or not values.min() >= 0:
            return False
        slack = 0.5 if is_survey and not has_body else MEAN_WEIGHT_SLACK
        return bool(abs(values.mean() - 1) <= slack and (values % 1 > 0).any())

    return [name for name in frame if frame[name].dtype.kind in "fiu" and weighs_rows(name, frame[name])]
