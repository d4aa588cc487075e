"""A paper's figures and claims, and how ours compare with them."""

import operator
from collections.abc import Callable, Mapping
from typing import Annotated, Any, Literal

from pydantic import Field, ValidationError

from segmentry.common.errors import SegmentryError
from segmentry.common.records import Record
from segmentry.common.wording import number
from segmentry.config.section import Section

_TESTS: dict[str, Callable[[float, float], bool]] = {"<": operator.lt, ">": operator.gt, "=": operator.eq}


class Figures(Section):
    label: str  # {} stands for each key of `values`
    measure: str  # a path such as sweep/kmeans/sse/{}
    values: dict[str, float]
    within: float = 0
    within_percent: float = 0
    lower_is_fine: bool = False


class Claim(Section):
    says: str
    holds: bool  # on the study's own data
    tests: list[tuple[str, Literal["<", ">", "="], Annotated[float | str, Field(union_mode="left_to_right")]]]
    finding: str  # {0}, {1} and so on are the two sides of each test in turn


class Paper(Section):
    citation: str
    segments: dict[str, dict[str, float]] = {}  # a short name for each, and its published means
    figures: list[Figures] = []
    claims: list[Claim] = []


class Figure(Record):
    label: str
    published: float
    ours: float | None
    decimals: int
    tolerance: str
    agrees: bool


class Finding(Record):
    label: str
    holds: bool | None
    finding: str
    agrees: bool  # with what is expected of the claim


class Comparison(Record):
    citation: str
    figures: list[Figure]
    claims: list[Finding]


def read_paper(stored: Mapping[str, Any]) -> Paper:
    try:
        return Paper.model_validate(stored)
    except ValidationError as error:
        first = error.errors()[0]
        raise SegmentryError(f"published: {'.'.join(map(str, first['loc']))}: {first['msg']}.") from None


def compare(paper: Paper, measure: Callable[[str], float | None]) -> Comparison:
    figures = [
        _figure(group, key, value, measure(group.measure.format(key)))
        for group in paper.figures
        for key, value in group.values.items()
    ]
    return Comparison(
        citation=paper.citation, figures=figures, claims=[_finding(c, measure) for c in paper.claims]
    )


def _figure(group: Figures, key: str, value: float, ours: float | None) -> Figure:
    allowed = group.within + abs(value) * group.within_percent / 100
    size = f"{group.within_percent:g}%" if group.within_percent else f"{group.within:g}"
    return Figure(
        label=group.label.format(key),
        published=value,
        ours=ours,
        decimals=max(len(f"{other:.6f}".rstrip("0").split(".")[1]) for other in group.values.values()),
        tolerance="exact" if not allowed else f"at most {size} above" if group.lower_is_fine else f"± {size}",
        agrees=ours is not None and (ours - value if group.lower_is_fine else abs(ours - value)) <= allowed,
    )


def _finding(claim: Claim, measure: Callable[[str], float | None]) -> Finding:
    sides = [
        measure(side) if isinstance(side, str) else side
        for left, _, right in claim.tests
        for side in (left, right)
    ]
    known = [side for side in sides if side is not None]
    if len(known) < len(sides):
        return Finding(label=claim.says, holds=None, finding="These settings do not test it.", agrees=False)
    holds = all(
        _TESTS[test](a, b) for (_, test, _), a, b in zip(claim.tests, known[::2], known[1::2], strict=True)
    )
    finding = claim.finding.format(*map(number, known), percent=[f"{side:.0%}" for side in known])
    if holds != claim.holds:
        finding = f"Unexpectedly so, with {', '.join(map(number, known))}."
    return Finding(label=claim.says, holds=holds, finding=finding, agrees=holds == claim.holds)
