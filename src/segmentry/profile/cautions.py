"""Warnings about what the segments' figures may stand for: a protected group, or a few extreme rows."""

import math
from collections.abc import Iterator

from segmentry.clean.cleaning import Cleaning
from segmentry.common import vocabulary
from segmentry.common.wording import listed, percent, percent_range, quoted
from segmentry.profile.columns import OTHER, Segmented
from segmentry.profile.disclosure import Gate
from segmentry.profile.inference import Group, beyond_chance, pooled, rate_p_value
from segmentry.profile.outcome_levels import is_unknown
from segmentry.profile.outcome_rates import measure_level
from segmentry.profile.outcome_words import segments_text
from segmentry.profile.portraits import ColumnProfile, Profile
from segmentry.profile.totals import LARGEST, NOT_ZERO, SUM

# A segment stands for a level where its share is this far above the other rows', and this much of the way
# from theirs to all: 80% against 50%, or 55% against 10%.
WIDE_GAP, MOST_OF_THE_WAY = 0.3, 0.5
MUCH_OF_AGE = 0.5  # of its variation
FEW_ROWS = (0.001, 0.01)
# The top rows hold much where their share of the money, squared, is this many times their share of the rows:
# 10% for 0.1%, and 32% for 1%. A log-normal tail stays below that up to a sigma of about 1.8.
CONCENTRATED = 10


def protected_stand_ins(profile: Profile, rows: Segmented, cleaning: Cleaning, gate: Gate) -> Iterator[str]:
    for column in (column for column in profile.columns if not column.is_feature):
        told = ""
        if column.category and cleaning.columns[column.name].protected:
            told = "; ".join(_stand_ins(column, rows, list(cleaning.labels[column.name].values()), gate))
        elif column.number and vocabulary.is_term(column.name, vocabulary.AGE):
            beyond_luck = column.separation - len(rows.ids) / len(rows.segment)
            told = f"they account for {percent(column.separation)} of its variation" * (
                beyond_luck >= MUCH_OF_AGE
            )
        if told:
            yield (
                f"Segments largely stand for {quoted(column.label)}, a protected characteristic that was kept "
                f"out of the fit: {told}. Treating segments differently treats those groups differently."
            )


def _stand_ins(column: ColumnProfile, rows: Segmented, levels: list[str], gate: Gate) -> list[str]:
    assert column.category
    sides: dict[tuple[int, str], tuple[Group, Group]] = {}
    for level in (level for level in column.category.levels if level != OTHER and not is_unknown(level)):
        groups = measure_level(rows, column.name, levels, column.category, level, gate).groups
        for number in groups.keys() - {0} if len(groups) > 1 else ():
            sides[number, level] = groups[number], pooled([g for n, g in groups.items() if n != number])
    told = []
    for number, level in sorted(beyond_chance({key: rate_p_value(*pair) for key, pair in sides.items()})):
        own, rest = sides[number, level]
        if own.least - rest.most >= max(WIDE_GAP, MOST_OF_THE_WAY * (1 - rest.most)):
            told.append(
                f"{segments_text([number])} is {percent_range(own.least, own.most)} “{level}”, "
                f"against {percent_range(rest.least, rest.most)} of the rest"
            )
    return told


def concentrated_money(profile: Profile, rows: Segmented, gate: Gate) -> Iterator[str]:
    totals, told, counted = rows.totals, [], int(rows.totals.counted.sum())
    for column in map(profile.column, profile.amount_columns):
        sums = totals.numbers[column.name].sum(axis=0)
        # Values that dwarf the rest have a warning of their own.
        if not column.number or column.number.dwarfed or sums[SUM] <= 0:
            continue
        for share in FEW_ROWS:
            few = min(max(round(share * counted), gate.min_rows), LARGEST)
            held = totals.largest[column.name][:few].sum() / sums[SUM]
            if held >= math.sqrt(CONCENTRATED * few / counted) and 10 * few <= sums[NOT_ZERO]:
                # Beside a total that leaves some rows out, a share of the true one would tell their sum.
                is_whole = not any(map(math.isnan, column.number.shares))
                told.append(
                    f"the top {profile.noun.counted(few)} ({percent(few / counted)}) hold{'s' * (few == 1)} "
                    f"{percent(held) if is_whole else 'much'} of all {column.label}"
                )
                break
    if told:
        yield (
            f"A few {profile.noun.many} hold much of the money: {listed(told)}. "
            "Averages and shares of it lean on them."
        )
