"""The profile as a frame. What is withheld is blank."""

import numpy as np
import pandas as pd

from segmentry.profile.portraits import Profile


def profile_table(profile: Profile, order: list[str], fitted: bool = False) -> pd.DataFrame:
    """Each feature's mean, over all assigned rows or the fitted ones. A category gives its levels' shares."""
    headings = ["segment", "size"]
    columns: list[object] = [
        [segment.id for segment in profile.segments],
        [segment.fitted if fitted else segment.size for segment in profile.segments],
    ]
    if profile.case_weight and not fitted:
        headings.append("rows")
        columns.insert(1, list(map(profile.weighted_size, profile.segments)))
    own = headings.copy()
    for column in sorted(profile.features, key=lambda column: order.index(column.name)):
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
