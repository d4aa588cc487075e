"""Names for segments: a configured persona where one fits, and otherwise their own traits."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from segmentry.common.names import require_column
from segmentry.config.publishing import Persona
from segmentry.model.model import NamePart, Segment
from segmentry.profile.phrases import Phrasebook
from segmentry.profile.portraits import ColumnProfile
from segmentry.profile.traits import NOTABLE, Overlaps, Scales, Trait, middling_traits

CLEARLY = 0.1  # standard deviations above or below the average
SHORT_NAME = 56  # letters: two lines on a card
CANDIDATES, MIDDLING = 10, 3  # traits to choose from: the strongest, and those of the most separating columns
# In standard deviations: a second trait is plain enough at the first, and a neighbour far enough at the second.
PLAIN, APART = 1.5, 1.0
COSTS = {
    1: 0,
    2: 0.15,
    3: 1.2,
}  # of a name's parts, likewise. A third must set a neighbour apart to earn its place
LEADING = 2  # the first trait counts double, so that a name starts with what defines the segment
ALIKE = 0.7  # the correlation at which one trait accounts for half of another
KIN = 0.65  # two columns of one family read as the same thing, even where they are not quite `ALIKE`
UNDESCRIBED = "Too few to describe"
ONLY_DESCRIBED = "The largest segment"  # the average is then its own, so being near that says nothing


def name_segments(
    segments: list[Segment],
    traits: list[list[Trait]],
    columns: list[ColumnProfile],
    overlap: Overlaps,
    scales: Scales,
    personas: list[Persona],
    withheld: set[int],
    given: Mapping[int, str],
) -> tuple[list[Segment], dict[int, Persona]]:
    """`segments` and `traits` follow the columns' lists. `given` are names to use in place of traits.

    Also returns the persona of each segment number.
    """
    matched, book = _match_personas(segments, columns, personas), Phrasebook(columns, scales)
    described = [place for place, segment in enumerate(segments) if segment.id not in withheld]
    features = [column for column in columns if column.is_feature and column.name not in scales]
    taken = [_gist(segment.named_for) for segment in segments]
    named = []
    for place, (segment, own) in enumerate(zip(segments, traits, strict=True)):
        naming = _Naming(place, [other for other in described if other != place], book, overlap)
        parts = segment.named_for or naming.best_parts(own, middling_traits(place, features), taken)
        taken.append(_gist(parts))
        persona = matched[segment.id].name if segment.id in matched else None
        own_name = UNDESCRIBED if segment.id in withheld and not parts else naming.spell(parts, own)
        if not parts and withheld and described == [place]:
            own_name = ONLY_DESCRIBED
        named.append(
            segment.replace(name=persona or given.get(segment.id, own_name), named_for=parts, persona=persona)
        )
    uses = Counter(segment.name for segment in named)
    return [s.replace(name=f"{s.name} ({s.id})") if uses[s.name] > 1 else s for s in named], matched


def _gist(parts: list[NamePart]) -> set[tuple[str, str | None, bool, bool]]:
    return {(part.column, part.level, part.high, part.middling) for part in parts}


@dataclass(frozen=True)
class _Naming:
    """Of the segment at one place."""

    place: int
    others: list[int]
    book: Phrasebook
    overlap: Overlaps

    def best_parts(
        self, traits: list[Trait], middling: list[Trait], taken: Collection[object]
    ) -> list[NamePart]:
        traits = ([trait for trait in traits if trait.names_well] or traits)[:CANDIDATES]
        traits += middling[:MIDDLING]
        phrases = {trait.part: self.book.phrase(trait.part, self.place) for trait in traits}

        def merit(option: tuple[Trait, ...]) -> tuple[bool, bool, float]:
            parts = [trait.part for trait in option]
            shared = [
                max((self._shared(part, before) for before in parts[:at]), default=0)
                for at, part in enumerate(parts)
            ]
            told = LEADING * option[0].strength
            if len(option) > 1:
                told += min(option[1].strength, PLAIN) * max(1 - (shared[1] / ALIKE) ** 2, 0)
            said = [phrases[part] for part in parts]
            too_long = max(len(", ".join(said)) / SHORT_NAME - 1, 0)
            score = told + 2 * np.clip(self._lead(option), 0, APART) - COSTS[len(parts)] - 3 * too_long
            return _gist(parts) not in taken, max(shared) < ALIKE and len(set(said)) == len(said), score

        options = [option for size in COSTS for option in combinations(traits, size) if option[0].strength]
        return [trait.part for trait in max(options, key=merit, default=())]

    def spell(self, parts: list[NamePart], traits: list[Trait]) -> str:
        own = [trait for trait in traits if trait.part in parts]
        # "High" would be read as "highest", and so as another segment, where that one fits the whole name
        # better.
        outdone = len(own) == len(parts) > 0 and self._lead(own) < 0
        mild = {trait.part for trait in own if outdone and self._lead([trait]) < -NOTABLE}
        name = (
            ", ".join(self.book.phrase(part, self.place, part in mild) for part in parts) or "near the average"
        )
        first = name.split()[0]
        return name[0].upper() + name[1:] if first[1:] == first[1:].lower() else name  # "eCommerce" stays

    def _shared(self, one: NamePart, other: NamePart) -> float:
        if one.middling or other.middling:
            return 0
        return max(self.overlap(one, other), KIN * self.book.are_kin(one, other))

    def _lead(self, traits: Collection[Trait]) -> float:
        """Over the segment that these traits fit next best, in the trait that parts the two most."""
        leads = (max(t.standing[self.place] - t.standing[other] for t in traits) for other in self.others)
        return min(leads, default=APART)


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
