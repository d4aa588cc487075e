"""What an outcome shows, in words."""

import re

from segmentry.common.wording import capital, listed, number, percent
from segmentry.profile.outcomes import Estimate, Outcome
from segmentry.profile.portraits import Noun


def segments_text(numbers: list[int]) -> str:
    """Such as "segments 1 and 3". Noise comes last."""
    named = [found for found in numbers if found]
    text = f"segment{'s' * (len(named) > 1)} {listed(named, most=12)}" if named else ""
    return ", and ".join(filter(None, [text, "noise" * (0 in numbers)]))


def worded(outcome: Outcome, noun: Noun, is_feature: bool, is_compared: bool) -> Outcome:
    subject = outcome.label if outcome.is_rate else f"average {outcome.label}"
    if outcome.is_rate and re.fullmatch(r"\w+[^e]ed", subject):
        subject = f"the share {subject}"
    shown = sorted(
        (e for e in outcome.estimates if e.segment and (e.within or e.value is not None)), key=_level
    )
    span = f"from {outcome.value_text(shown[0])} to {outcome.value_text(shown[-1])}" if shown else ""
    overall = "" if outcome.overall is None else f"Over all {noun.many} it is {outcome.text(outcome.overall)}."
    headline = f"{capital(subject)} runs {span} across the segments"
    if not is_compared:
        headline, sentences = f"Too few {noun.many} to compare the segments on {subject}", [overall]
    elif is_feature:
        sentences = [
            overall,
            "It helped to form the segments, so they differ by construction and are not tested.",
        ]
    elif outcome.differs:
        sentences = [overall, *_standing(outcome, shown), _stake(outcome, noun)]
    else:
        headline = f"No segment differs from the rest in {subject} by more than chance"
        alike = outcome.value_text(shown[0]) == outcome.value_text(shown[-1])
        sentences = [overall, "" if alike else f"The segments run {span}, which chance could explain."]
    return outcome.replace(headline=headline, finding=" ".join(filter(None, sentences)))


def _level(estimate: Estimate) -> float:
    return estimate.within[1] if estimate.within else estimate.value or 0


def _standing(outcome: Outcome, shown: list[Estimate]) -> list[str]:
    def those(side: str) -> list[int]:
        return [estimate.segment for estimate in outcome.estimates if estimate.stands == side]

    sides = [f"{side} in {segments_text(those(side))}" for side in ("higher", "lower") if those(side)]
    sentences = [f"It is {', and '.join(sides)}, by more than chance."]
    if others := sorted(estimate.segment for estimate in shown if not estimate.stands):
        sentences.append(f"In {segments_text(others)} it is within chance of the rest taken together.")
    return sentences


def _stake(outcome: Outcome, noun: Noun) -> str:
    stakes = {e.segment: e.at_stake for e in outcome.estimates if e.at_stake and e.at_stake > 0}
    if not stakes:
        return ""
    first = max(stakes, key=stakes.__getitem__)
    where, who = segments_text([first]), f"The {noun.many} with this outcome"
    if any(e.segment not in stakes and e.at_stake != 0 and (e.within or e.value) for e in outcome.estimates):
        return f"{who} in {where} hold {number(stakes[first])} of {outcome.amount}."
    total = number(sum(stakes.values()))
    return (
        f"{who} hold {total} of {outcome.amount}, {percent(stakes[first] / sum(stakes.values()))} of it "
        f"in {where}."
    )
