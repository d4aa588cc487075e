"""What a reader must know before acting on the segments."""

from collections.abc import Iterator

import pandas as pd

from segmentry.clean.cleaning import Cleaning
from segmentry.clean.table_guess import SURVEY_WEIGHT
from segmentry.common.arrays import Array
from segmentry.common.wording import counted, listed, number, percent
from segmentry.fit.judgement import Fit
from segmentry.profile.cautions import concentrated_money, protected_stand_ins
from segmentry.profile.columns import Segmented
from segmentry.profile.disclosed import disclosed_repair_log, misspelling_advice
from segmentry.profile.disclosure import Gate, shows_values
from segmentry.profile.portraits import Profile
from segmentry.sweep.agreement import purity
from segmentry.track.changes import Tracking

DECIDES = 0.9  # of the rows whose segment one column gives away
DOMINANT = 0.9
LEADS = 1.8  # times as separating as any other column
MUCH_JUNK, MUCH_LEFT_OUT, LOW_AGREEMENT, MUCH_NOISE = 0.02, 0.1, 0.9, 0.2


def find_warnings(
    profile: Profile,
    rows: Segmented,
    cleaning: Cleaning,
    fit: Fit,
    tracking: Tracking | None,
    gate: Gate,
) -> list[str]:
    return [
        *(_unit_changes(tracking) if tracking else ()),
        *(_lost_columns(tracking.removed_columns) if tracking else ()),
        *_about_withheld(profile, gate),
        *_about_segments(profile, rows.values, rows.segment, fit),
        *protected_stand_ins(profile, rows, cleaning, gate),
        *concentrated_money(profile, rows, gate),
        *_blank_outcomes(profile, cleaning),
        *_about_data(profile, cleaning, gate),
        *(f"The persona '{name}' fits no segment, so it names none." for name in profile.unmatched_personas),
    ]


def _unit_changes(tracking: Tracking) -> Iterator[str]:
    for name, factor in tracking.drift.units.items():
        size = (
            f"{number(float(f'{max(factor, 1 / factor):.2g}'))} times {'larger' if factor > 1 else 'smaller'}"
        )
        yield (
            f"The unit of {name} seems to have changed: "
            f"its values are about {size} than before. Check the export."
        )


def _lost_columns(names: list[str]) -> Iterator[str]:
    if names:
        yield f"This drop lacks {counted(len(names), 'column')} that the last one had: {listed(names)}."


def _blank_outcomes(profile: Profile, cleaning: Cleaning) -> Iterator[str]:
    shown = {outcome.column for outcome in profile.outcomes}
    for name in (name for name in cleaning.outcomes if name not in shown):
        if shows_values(cleaning.columns[name]):
            yield f"The outcome '{name}' is not shown. Too few {profile.noun.many} of this drop have a value."


def _about_withheld(profile: Profile, gate: Gate) -> Iterator[str]:
    if small := [found.id for found in profile.segments if found.withheld and found.id]:
        subject = f"Segments {listed(small)} each have" if len(small) > 1 else f"Segment {small[0]} has"
        yield (
            f"{subject} fewer than {profile.noun.counted(gate.min_rows)} (report.min_rows). They are assigned, "
            "but not described, and they count in no average or total."
        )
    on_cards = [*profile.amount_columns, *(outcome.column for outcome in profile.outcomes)]
    main = [column for column in profile.dwarfed if column.is_feature or column.name in on_cards]
    if labels := [column.label for column in main]:
        yield (
            f"In {listed(labels, most=4)}, fewer than {gate.min_rows} values dwarf the rest. "
            "Averages and totals leave those values out, since they would give them away (report.min_rows)."
        )


def _about_segments(profile: Profile, values: pd.DataFrame, segment: Array, fit: Fit) -> Iterator[str]:
    many = profile.noun.many
    if fit.better_method:
        yield profile.noun.for_rows(fit.better_method)
    first, *others = profile.features
    if others and first.separation > LEADS * others[0].separation and len(profile.segments) > 1:
        column = values[first.name]
        bins = min(100, len(column) // 10 + 1)
        groups = (
            column.cat.codes
            if first.type == "category"
            else (column.rank(pct=True) * bins).fillna(-1).astype(int)
        )
        told, guessed = purity(groups.to_numpy(), segment), max(found.share for found in profile.segments)
        if told >= DECIDES and 1 - told < (1 - guessed) / 4:
            yield (
                f"A single column decides the segments: {first.label} alone gives "
                f"the segment of {percent(told)} of the {many}."
            )
    if fit.choice.at_edge:
        yield (
            f"The recommended number of segments, {fit.choice.recommended_k}, "
            "lies at the edge of the range that "
            "was tried. Raise sweep.k_max to see beyond it."
        )
    if fit.agreement is not None and fit.agreement < LOW_AGREEMENT:
        yield (
            f"The model that assigns {many} agrees with the method's own clusters "
            f"on only {percent(fit.agreement)} of them."
        )
    for found in profile.segments:
        if not found.size:
            yield f"Segment {found.id} has no {many} in this drop."
        if found.id and found.share > DOMINANT:
            yield (
                f"Segment {found.id} holds {percent(found.share)} of the {many}, "
                "so these segments divide little."
            )
        if not found.id and found.share > MUCH_NOISE:
            yield f"{percent(found.share)} of the {many} are noise, and belong to no segment."


def _about_data(profile: Profile, cleaning: Cleaning, gate: Gate) -> Iterator[str]:
    yield from [*cleaning.reading.warnings, *cleaning.warnings]
    weights = [name for name, column in cleaning.columns.items() if column.why == SURVEY_WEIGHT]
    if weights and not cleaning.case_weight:
        yield (
            f"All figures are unweighted, though {listed(weights, last='or')} looks like a survey weight. "
            "To apply it, set columns.case_weight; to leave it, list it in columns.describe."
        )
    labels, rows = {column.name: column.label for column in profile.features}, cleaning.reading.rows
    for name, cells in cleaning.reading.junk.items():
        if name in labels and cells > MUCH_JUNK * rows:
            yield (
                f"{counted(cells, 'cell')} of {labels[name]} ({percent(cells / rows)}) "
                "held no value and count as blank."
            )
    left_out, sampled = disclosed_repair_log(gate, cleaning, profile)[-1], len(cleaning.sampled_duplicates)
    if left_out.rows > MUCH_LEFT_OUT * sampled and left_out.shares:
        amounts = [name for name in profile.amount_columns if name in left_out.shares]
        most = max(amounts or left_out.shares, key=lambda name: left_out.shares[name])
        yield (
            f"Cleaning leaves {percent(left_out.rows / sampled)} of the {profile.noun.many} out of the fit, "
            "and they hold "
            f"{percent(left_out.shares[most])} of all {labels.get(most, most)}. They are still given a segment."
        )
    if cleaning.repeated_identifiers:
        yield (
            f"{counted(cleaning.repeated_identifiers, 'row')} with other values "
            f"repeat{'s' * (cleaning.repeated_identifiers == 1)} an earlier identifier "
            f"({cleaning.identifier}). Each is segmented on its own."
        )
    if pairs := [f"{pair} in {c.name}" for c in profile.features for pair in misspelling_advice(cleaning, c)]:
        yield f"Possible misspellings: {listed(pairs, most=4)}. Join them with columns.merge."
