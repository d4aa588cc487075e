"""The profile as frames. What is withheld is blank."""

import numpy as np
import pandas as pd

from segmentry.profile.portraits import ColumnProfile, Profile


def profile_table(profile: Profile, order: list[str], fitted: bool = False) -> pd.DataFrame:
    """Each feature's mean, over all assigned rows or the fitted ones. A category gives its levels' shares."""
    return _means(profile, profile.features, order, fitted)


def described_table(profile: Profile, order: list[str]) -> pd.DataFrame | None:
    """The same of the columns that were not clustered on."""
    shown = [c for c in profile.columns if not c.is_feature and (c.number or c.category)]
    return _means(profile, shown, order, fitted=False) if shown else None


def outcomes_table(profile: Profile) -> pd.DataFrame:
    lines = [
        (outcome.name, found.segment, found.value, found.low, found.high, found.lift)
        for outcome in profile.outcomes
        for found in outcome.estimates
    ]
    types = {"outcome": "str", "segment": "int64", **dict.fromkeys(["value", "low", "high", "lift"], "float64")}
    return pd.DataFrame(lines, columns=list(types)).astype(types)


def _means(profile: Profile, shown: list[ColumnProfile], order: list[str], fitted: bool) -> pd.DataFrame:
    headings = ["segment", "size"]
    columns: list[object] = [
        [segment.id for segment in profile.segments],
        [segment.fitted if fitted else segment.size for segment in profile.segments],
    ]
    if profile.case_weight and not fitted:
        headings.append("rows")
        columns.insert(1, list(map(profile.weighted_size, profile.segments)))
    own = headings.copy()
    for column in sorted(shown, key=lambda column: order.index(column.name)):
        if column.number:
            headings.append(f"{column.name} (mean)" if column.name in own else column.name)
            columns.append(column.number.fitted_means if fitted else column.number.means)
        elif category := column.category:
            least, most = np.moveaxis(np.array(category.shares), -1, 0)
            shares = np.array(category.fitted_shares) if fitted else np.where(least == most, least, np.nan)
            yes = category.yes
            for place, level in enumerate(category.levels):
                if yes in (None, place):
                    plain = yes is not None and column.name not in own
                    headings.append(column.name if plain else f"{column.name}={level}")
                    columns.append(shares[:, place])
    return pd.DataFrame(dict(enumerate(columns))).set_axis(headings, axis=1)
