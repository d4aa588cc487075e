"""Each outcome by segment, and which differences are more than chance."""

import math
import re
from collections.abc import Iterator
from itertools import combinations
from typing import Literal, NamedTuple

from segmentry.clean.cleaning import Cleaning
from segmentry.clean.outcomes import listed_outcomes
from segmentry.common import vocabulary
from segmentry.common.wording import quoted
from segmentry.config.study import Study
from segmentry.profile.columns import Segmented
from segmentry.profile.disclosure import Gate
from segmentry.profile.inference import (
    Group,
    beyond_chance,
    mean_interval,
    mean_p_value,
    pooled,
    rate_interval,
    rate_p_value,
)
from segmentry.profile.outcome_levels import is_loss, yes_levels
from segmentry.profile.outcome_rates import Measured, measure_level, measure_number, money_at_stake
from segmentry.profile.outcome_words import worded
from segmentry.profile.outcomes import Estimate, Outcome
from segmentry.profile.portraits import ColumnProfile, Profile

LEADING = 2  # recognised outcomes on a card; the listed ones all go there
VAGUEST = 0.2  # the overall rate is given where its range is within this share of it

Sides = frozenset[frozenset[int]]  # the segments on each side of a comparison


class _Draft(NamedTuple):
    outcome: Outcome
    measured: Measured
    stakes: dict[int, float]
    is_feature: bool


def find_outcomes(
    profile: Profile, rows: Segmented, cleaning: Cleaning, study: Study, gate: Gate
) -> list[Outcome]:
    amount = _amount_at_stake(profile, cleaning, study)
    drafts = [
        draft
        for name in cleaning.outcomes
        for draft in _drafts(profile.column(name), amount, rows, cleaning, gate)
        if draft.measured.groups
    ]
    standing, apart = (_real_differences(drafts, pairwise) for pairwise in (False, True))
    outcomes, described = [], sum(segment.weight for segment in profile.segments if not segment.withheld)
    for draft, stands, pairs in zip(drafts, standing, apart, strict=True):
        outcome = _estimated(draft, rows.ids, stands, pairs if stands else set())
        is_compared = len(draft.measured.groups.keys() - {0}) > 1
        known = sum(group.weight for group in draft.measured.everyone.values()) / described
        outcomes.append(worded(outcome, profile, known, draft.is_feature, is_compared))
    return _with_leaders(outcomes, study.columns.outcomes)


def _amount_at_stake(profile: Profile, cleaning: Cleaning, study: Study) -> ColumnProfile | None:
    """The first that is set. Else a recurring one, a total or the largest; never an income or an outcome."""
    amounts = [column for column in map(profile.column, profile.amount_columns) if column.number]
    if study.profile.amounts is not None:
        return next(iter(amounts), None)
    amounts = [
        c
        for c in amounts
        if c.name not in cleaning.outcomes and not vocabulary.named(c.name, vocabulary.EARNINGS)
    ]
    for topic in (vocabulary.RECURRING, vocabulary.WHOLE):
        amounts = [column for column in amounts if vocabulary.named(column.name, topic)] or amounts
    if len(amounts) > 1:  # one product line of several must not pass for all the money
        return amounts[0].replace(label=f"{amounts[0].label} alone")
    return next(iter(amounts), None)


def _drafts(
    column: ColumnProfile, amount: ColumnProfile | None, rows: Segmented, cleaning: Cleaning, gate: Gate
) -> Iterator[_Draft]:
    name = column.name
    label = f"outcome {column.label}" if len(column.label) == 1 else quoted(column.label)
    plain_yes = f"yes to {label}" if label[-1] == "”" else re.sub(r"^(?:is|was|has) (?=\w+ed$)", "", label)
    outcome = Outcome(
        name=name, column=name, label=label, is_rate=not column.number, overall=None, estimates=[]
    )
    if column.number:
        yield _Draft(outcome, measure_number(rows, name, column.number, gate), {}, column.is_feature)
    if not column.category:
        return
    keys, levels = list(cleaning.labels[name]), list(cleaning.labels[name].values())
    yeses = yes_levels(name, column.category.levels, cleaning.outcomes[name])
    for yes in yeses:
        measured, stakes = measure_level(rows, name, levels, column.category, yes.level, gate), {}
        # The sums of several levels would leave that of a rare one to subtraction.
        if amount and len(yeses) == 1 and yes.level in column.category.levels:
            stakes = money_at_stake(rows, name, keys, levels.index(yes.level), amount.name, gate)
        own = outcome.replace(
            name=name if yes.is_evident else f"{name}={yes.level}",
            label=plain_yes if yes.is_plain else f"{label} “{yes.level}”",
            level=yes.level,
            amount=amount.label if amount and stakes else None,
            is_loss=is_loss(name, yes.level),
        )
        yield _Draft(own, measured, stakes, column.is_feature)


def _sides(first: set[int], second: set[int]) -> Sides:
    return frozenset({frozenset(first), frozenset(second)})


def _real_differences(drafts: list[_Draft], pairwise: bool) -> list[set[Sides]]:
    """Between each segment and the rest, or between pairs. The tests of all outcomes are one family."""
    p_values = {}
    for place, draft in enumerate(drafts):
        groups, everyone = draft.measured.groups, draft.measured.everyone
        if draft.is_feature or len(groups) < 2:
            continue
        test = rate_p_value if draft.outcome.is_rate else mean_p_value
        pairs = [({a}, {b}) for a, b in combinations(groups, 2)]
        for first, second in pairs if pairwise else [({a}, everyone.keys() - {a}) for a in groups]:
            p_values[place, _sides(first, second)] = test(
                *(pooled([everyone[number] for number in sorted(side)]) for side in (first, second))
            )
    found = beyond_chance(p_values)
    return [{sides for own, sides in found if own == place} for place in range(len(drafts))]


def _estimated(draft: _Draft, ids: list[int], standing: set[Sides], apart: set[Sides]) -> Outcome:
    groups, is_rate = draft.measured.groups, draft.outcome.is_rate
    everyone = draft.measured.everyone
    whole = pooled(list(everyone.values()))
    overall = whole.mean if whole.most - whole.least <= VAGUEST * abs(whole.mean) else None
    has_lift = overall and min(group.least for group in groups.values()) >= 0

    def estimate(number: int, group: Group) -> Estimate:
        side: Literal["higher", "lower"] = "higher" if group.mean > whole.mean else "lower"
        found = Estimate(
            segment=number,
            stands=side if _sides({number}, everyone.keys() - {number}) in standing else None,
            differs_from=[other for other in groups if _sides({number}, {other}) in apart],
        )
        if not math.isclose(group.least, group.most):
            return found.replace(within=(float(group.least), float(group.most)))
        interval = rate_interval(group) if is_rate else mean_interval(group)
        if interval and number not in draft.measured.without_interval:
            found = found.replace(low=float(interval[0]), high=float(interval[1]))
        lift = float(group.mean / whole.mean) if has_lift else None
        return found.replace(value=float(group.mean), lift=lift, at_stake=draft.stakes.get(number))

    return draft.outcome.replace(
        overall=None if overall is None else float(overall),
        differs=bool(standing),
        estimates=[estimate(n, groups[n]) if n in groups else Estimate(segment=n) for n in ids],
    )


def _with_leaders(outcomes: list[Outcome], entries: list[str]) -> list[Outcome]:
    """Each listed column leads with its most telling level. So do recognised ones of the plainest kind."""
    by_column: dict[str, list[Outcome]] = {}
    for outcome in outcomes:
        by_column.setdefault(outcome.column, []).append(outcome)

    def kind(name: str) -> int:
        """Yes or no comes first: a number beside it is often a model's score, and a category the reason."""
        return 2 if len(by_column[name]) > 1 else int(not by_column[name][0].is_rate)

    def values(outcome: Outcome) -> list[float]:
        return [estimate.value for estimate in outcome.estimates if estimate.value is not None] or [0]

    listed = listed_outcomes(entries, by_column)
    others = [name for name in by_column if name not in listed]
    others.sort(key=lambda name: not any(outcome.differs for outcome in by_column[name]))  # news comes first
    plainest = min(map(kind, by_column), default=0)
    leaders: list[Outcome] = []
    for name in [*listed, *(name for name in others if kind(name) == plainest)]:
        best = max(by_column[name], key=lambda found: (found.differs, max(values(found)) - min(values(found))))
        if name in listed or (len(leaders) < LEADING and values(best) not in map(values, leaders)):
            leaders.append(best)
    return [*leaders, *(outcome.replace(leads=False) for outcome in outcomes if outcome not in leaders)]
