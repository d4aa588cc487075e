"""Names for segments: a configured persona where one fits, and otherwise their own traits."""

import re
from collections import Counter
from collections.abc import Mapping
from itertools import combinations

import numpy as np

from segmentry.common.names import require_column
from segmentry.common.wording import ellipsised, shortened
from segmentry.config.study import Persona
from segmentry.model.model import NamePart, Segment
from segmentry.profile.portraits import ColumnProfile
from segmentry.profile.traits import Trait

CLEARLY = 0.1  # standard deviations above or below the average
SHORT_NAME, SHORT_LABEL = 56, 36  # letters: two lines on a card, and one
UNDESCRIBED = "Too few to describe"
ONLY_DESCRIBED = "The largest segment"  # the average is then its own, so being near that says nothing


def name_segments(
    segments: list[Segment],
    traits: list[list[Trait]],
    columns: list[ColumnProfile],
    personas: list[Persona],
    withheld: set[int],
    given: Mapping[int, str],
) -> tuple[list[Segment], dict[int, Persona]]:
    """`segments` and `traits` follow the columns' lists. `given` are names to use in place of traits.

    Also returns the persona of each segment number.
    """
    matched = _match_personas(segments, columns, personas)
    labels = _short_labels(columns)
    taken = [segment.named_for for segment in segments if segment.named_for]
    named = []
    for segment, own in zip(segments, traits, strict=True):
        parts = segment.named_for or _distinct_parts([trait.part for trait in own], taken, labels)
        taken.append(parts)
        persona = matched[segment.id].name if segment.id in matched else None
        own_name = UNDESCRIBED if segment.id in withheld and not parts else _spell(parts, labels)
        if not parts and withheld and {other.id for other in segments} - withheld == {segment.id}:
            own_name = ONLY_DESCRIBED
        named.append(
            segment.replace(name=persona or given.get(segment.id, own_name), named_for=parts, persona=persona)
        )
    uses = Counter(segment.name for segment in named)
    return [s.replace(name=f"{s.name} ({s.id})") if uses[s.name] > 1 else s for s in named], matched


def _short_labels(columns: list[ColumnProfile]) -> dict[str, str]:
    """A name needs no unit, unless that is all that tells two columns apart."""
    bare = {column.name: re.sub(r"(?<=\w) ?\([^()]*\)$", "", column.label) for column in columns}
    uses = Counter(bare.values())
    return shortened(
        {c.name: c.label if uses[bare[c.name]] > 1 else bare[c.name] for c in columns}, SHORT_LABEL
    )


def _distinct_parts(
    parts: list[NamePart], taken: list[list[NamePart]], labels: dict[str, str]
) -> list[NamePart]:
    options = [list(chosen) for size in (2, 3) for chosen in combinations(parts[:5], size)]
    if parts and len(_spell(parts[:2], labels)) > SHORT_NAME:
        options.insert(0, parts[:1])
    used = [set(other) for other in taken]
    return next((option for option in options if not any(set(option) <= other for other in used)), parts[:2])


def _spell(parts: list[NamePart], labels: dict[str, str]) -> str:
    def words(part: NamePart) -> str:
        label = labels.get(part.column, part.column)
        if part.level is None:
            many, few = ("many", "few") if label.startswith("days since") else ("high", "low")
            return f"{many if part.high else few} {label}"
        if not part.level:
            return f"{'with' if part.high else 'no'} {label}"
        speaks_alone = len(part.level) > 7 and " " in part.level and not part.level[0].isdigit()
        return ellipsised(part.level, 36) if speaks_alone else f"{label}: {ellipsised(part.level, 24)}"

    name = ", ".join(map(words, parts)) or "near the average"
    return name[0].upper() + name[1:]


def _match_personas(
    segments: list[Segment], columns: list[ColumnProfile], personas: list[Persona]
) -> dict[int, Persona]:
    ids = [segment.id for segment in segments]
    matched = {persona.segment: persona for persona in personas if persona.segment in ids and persona.segment}
    free = [persona for persona in personas if not persona.segment]
    if not free:
        return matched
    from scipy.optimize import linear_sum_assignment

    by_name = {column.name: column for column in columns}

    def standing(name: str, persona: Persona) -> list[float]:
        column = by_name[require_column(name, by_name, f"profile.personas: {persona.name}")]
        if not column.number:
            return column.standing
        overall, spread = column.number.overall, column.number.spread or 1
        centres = np.array([column.number.centre(place) for place in range(len(ids))])
        return list(np.nan_to_num((centres - overall) / spread))

    fits = np.zeros((len(free), len(ids)))
    for line, persona in enumerate(free):
        signed = np.array(
            [
                sign * np.array(standing(name, persona))[: len(ids)]
                for sign, names in [(1, persona.high), (-1, persona.low)]
                for name in names
            ]
        )
        # A segment that has the persona already keeps it for as long as it fits at all.
        held = np.array([segment.persona == persona.name for segment in segments])
        open_to = np.array([number not in matched for number in ids]) & (
            signed.min(axis=0) > np.where(held, 0, CLEARLY)
        )
        fits[line] = open_to * (10 + signed.mean(axis=0) + 100 * held)
    pairs = zip(*linear_sum_assignment(fits, maximize=True), strict=True)
    return matched | {ids[place]: free[line] for line, place in pairs if fits[line, place] > 0}
