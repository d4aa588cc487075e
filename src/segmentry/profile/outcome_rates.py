"""An outcome's rows, segment by segment, as far as the gate lets them be known."""

from dataclasses import dataclass, field

import numpy as np

from segmentry.profile.columns import BLANK, LOST_IN_SQUARES, OTHER, Segmented, marked_sums
from segmentry.profile.disclosure import Gate
from segmentry.profile.inference import Group
from segmentry.profile.outcome_levels import is_unknown
from segmentry.profile.portraits import CategoryProfile, NumberProfile
from segmentry.profile.totals import NOT_ZERO_WEIGHT, SQUARES, SUM, WEIGHT


@dataclass(frozen=True)
class Measured:
    groups: dict[int, Group]  # by segment, but for those with nothing to show
    without_interval: set[int] = field(default_factory=set)
    # Of the segments whose few other values are withheld. They count in the whole, or it would be too high.
    zeros: dict[int, Group] = field(default_factory=dict)

    @property
    def everyone(self) -> dict[int, Group]:
        return self.groups | self.zeros


def measure_level(
    rows: Segmented, name: str, levels: list[str], shown: CategoryProfile, yes: str, gate: Gate
) -> Measured:
    """`levels` are all that the totals count. Where any of a segment's counts is small, only the profile's
    ranges are used, so nothing that follows from the result can tell more than they do.
    """
    totals, groups = rows.totals, {}
    read_as = np.array([*(level if level in shown.levels else OTHER for level in levels), OTHER, BLANK])
    joining = read_as[:, None] == np.array(shown.levels)
    known = np.array([not is_unknown(level) for level in shown.levels])
    is_yes, is_blank = (np.array(shown.levels) == level for level in (yes, BLANK))
    # A yes that is too rare to be shown may be among the others.
    may_be_yes = is_yes if is_yes.any() else np.array(shown.levels) == OTHER
    for number, ranges in zip(rows.ids, np.array(shown.shares), strict=True):
        counts, weights = (sums[name][number] @ joining for sums in (totals.levels, totals.level_weights))
        if counts[known].sum() < gate.min_rows:
            continue
        if not gate.too_few(counts[~is_blank]).any():  # a count of blanks may always be given
            ranges = np.column_stack([weights, weights]) / weights.sum()
        unknown = ranges[~known].sum(axis=0)
        answered = np.clip(1 - unknown, ranges[known, 0].sum(), ranges[known, 1].sum())
        yeses = np.array([ranges[is_yes, 0].sum(), ranges[may_be_yes, 1].sum()])
        least, most = np.minimum(yeses / np.maximum(answered, 1e-12), 1)
        share = answered.mean()
        groups[number] = Group(totals.effective[number] * share, totals.weights[number] * share, least, most)
    return Measured(groups)


def measure_number(rows: Segmented, name: str, shown: NumberProfile, gate: Gate) -> Measured:
    totals, column, members = rows.totals, rows.values[name].to_numpy(), rows.members
    dwarfing = gate.dwarfing(column, members)
    sums = totals.numbers[name][rows.ids] - marked_sums(rows, name, dwarfing)
    measured = Measured({})
    for place, (number, own, mean, line) in enumerate(zip(rows.ids, members, shown.means, sums, strict=True)):
        if shown.nearly_zero[place]:
            weight = line[WEIGHT] - line[NOT_ZERO_WEIGHT]
            measured.zeros[number] = Group(
                totals.effective[number] * weight / totals.weights[number], weight, 0, 0
            )
        if np.isnan(mean):
            continue
        effective = totals.effective[number] * line[WEIGHT] / totals.weights[number]
        variance = max(line[SQUARES] / line[WEIGHT] - (line[SUM] / line[WEIGHT]) ** 2, 0)
        values = column[own[~dwarfing[own]]]
        if variance < (LOST_IN_SQUARES * mean) ** 2 and not np.isnan(values).all():
            variance = np.nanvar(values)
        measured.groups[number] = Group(effective, line[WEIGHT], mean, mean, variance)
        if gate.lone(values).any():  # the interval's width would tell that value
            measured.without_interval.add(number)
    return measured


def money_at_stake(
    rows: Segmented, name: str, keys: list[str], level: int, amount: str, gate: Gate
) -> dict[int, float]:
    """By segment, the amount's sum over the rows with the level at that place of `keys`.

    The segment's whole sum is shown too, so the other rows need the same care.
    """
    sums, holders = np.moveaxis(rows.totals.stakes[name][amount], -1, 0)
    column, members = rows.values[amount].to_numpy(), rows.members
    is_yes = (rows.values[name] == keys[level]).to_numpy()
    sides = [own[is_yes[own] == side] for own in members for side in (True, False)]
    dwarfed = rows.segment[gate.dwarfing(column, members) | gate.dwarfing(column, sides)]
    return {
        number: float(sums[number, level])
        for number in rows.ids
        if number not in dwarfed
        and not gate.too_few([holders[number, level], holders[number].sum() - holders[number, level]]).any()
    }
