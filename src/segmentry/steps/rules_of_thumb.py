"""Finds a short rule of thumb for each segment."""

import pandas as pd

from segmentry.clean.cleaning import Cleaning
from segmentry.config.study import Study
from segmentry.model.model import Model
from segmentry.profile.rules_of_thumb import Rulebook, find_rules_of_thumb


def find_rules(sample: pd.DataFrame, cleaning: Cleaning, model: Model, study: Study, threads: int) -> Rulebook:
    return find_rules_of_thumb(sample, cleaning, model, threads, study.report.min_rows)
