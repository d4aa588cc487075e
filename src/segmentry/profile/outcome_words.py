"""What an outcome shows, in words."""

import re
from collections.abc import Callable, Iterable

from segmentry.common.wording import capital, listed, number, percent, percent_range
from segmentry.profile.outcomes import Estimate, Outcome
from segmentry.profile.portraits import Noun, Profile

NEARLY_ALL = 0.95  # with more blanks than that leaves, a figure is not one of "all" rows


def segments_text(numbers: list[int]) -> str:
    """Such as "segments 1 and 3". Noise comes last."""
    named = [found for found in numbers if found]
    text = f"segment{'s' * (len(named) > 1)} {listed(named, most=12)}" if named else ""
    return ", and ".join(filter(None, [text, "noise" * (0 in numbers)]))


def worded(outcome: Outcome, profile: Profile, known: float, is_feature: bool, is_compared: bool) -> Outcome:
    """`known` is the share of the described rows that have a value."""
    noun = profile.noun
    subject = outcome.label if outcome.is_rate else f"average {outcome.label}"
    if outcome.is_rate and re.fullmatch(r"\w+[^e]ed", subject):
        subject = f"the share {subject}"
    shown = [e for e in outcome.estimates if e.segment and (e.within or e.value is not None)]
    lowest, highest = (_extreme(outcome, shown, end) for end in (min, max))
    span = f"from {lowest} to {highest}"
    overall = _overall(outcome, noun, known)
    described = {s.id for s in profile.segments if s.id and s.size and not s.withheld}
    lacking = sorted(described - {estimate.segment for estimate in shown})
    headline = f"{capital(subject)} runs {span} across the segments" + " that are shown" * bool(lacking)
    if noise := next((e for e in outcome.estimates if not e.segment and e.stands), None):
        headline += f", and is {outcome.value_text(noise)} outside them"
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
        sentences = [overall, f"The segments run {span}, which chance could explain." * (lowest != highest)]
    if is_compared and lacking:
        sentences.append(
            f"It is not shown for {segments_text(lacking)}, where it would rest on too few {noun.many}."
        )
    return outcome.replace(headline=headline, finding=" ".join(filter(None, sentences)))


def _overall(outcome: Outcome, noun: Noun, known: float) -> str:
    # It counts the middle of each range.
    value = "about " * any(estimate.within for estimate in outcome.estimates) + outcome.text(outcome.overall)
    if known >= NEARLY_ALL:
        return "" if outcome.overall is None else f"Over all {noun.many} it is {value}."
    part = f"about {known:.0%}" if known >= 0.01 else "under 1%"
    return f"It is known for {part} of the {noun.many}" + (
        "." if outcome.overall is None else f", and over those it is {value}."
    )


def _extreme(outcome: Outcome, shown: list[Estimate], end: Callable[[Iterable[float]], float]) -> str:
    """The lowest or highest value. It is a range where a withheld rate may lie beyond the exact ones."""
    if not shown:
        return ""
    least, most = (end(e.within[side] if e.within else e.value or 0 for e in shown) for side in (0, 1))
    return outcome.text(least) if least == most else percent_range(least, most)


def _standing(outcome: Outcome, shown: list[Estimate]) -> list[str]:
    def those(side: str) -> list[int]:
        return [estimate.segment for estimate in outcome.estimates if estimate.stands == side]

    sides = [f"{side} in {segments_text(those(side))}" for side in ("higher", "lower") if those(side)]
    sentences = [f"It is {', and '.join(sides)}, by more than chance."]
    if others := sorted(estimate.segment for estimate in shown if not estimate.stands):
        sentences.append(f"In {segments_text(others)} it is within chance of the rest taken together.")
    return sentences


def _stake(outcome: Outcome, noun: Noun) -> str:
    stakes = {e.segment: e.at_stake for e in outcome.estimates if e.at_stake}
    if not stakes:
        return ""
    first = max(stakes, key=lambda segment: abs(stakes[segment]))
    where, who = segments_text([first]), f"The {noun.many} with this outcome"
    if any(e.at_stake is None and (e.within or e.value) for e in outcome.estimates):
        return f"{who} in {where} hold {number(stakes[first])} of {outcome.amount}."
    total = sum(stakes.values())
    # Among gains and losses, a share of what is left tells nothing.
    part = percent(stakes[first] / total) if min(stakes.values()) > 0 else number(stakes[first])
    return f"{who} hold {number(total)} of {outcome.amount}, {part} of it in {where}."
