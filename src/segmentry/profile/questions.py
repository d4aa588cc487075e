"""What a survey's question asks about, without its frame."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import Literal, NamedTuple

from segmentry.common.vocabulary import words
from segmentry.common.vocabulary.foreign import foreign_headers
from segmentry.common.wording import shortened, uncapitalised

DAYS_SINCE = "days since "  # starts a date's label
SHORT_LABEL = 40  # letters: a line on a card
SHORT_QUESTION = 64  # one whose frame is unknown needs more room to make sense

Kind = Literal["thing", "doing", "modal", "being", "degree", "often", "long", "item", "question", "foreign"]

# The first that fits applies. Each keeps its groups.
_FRAMES: list[tuple[Kind, str]] = [
    ("often", r"how (?:often|frequently) do you (.+)"),
    ("long", r"(?:for )?how long have you (.+)"),
    ("thing", r"(?:what is|what's|which (?:of the following )?best describes) (?:your |the )?(.+)"),
    ("thing", r"how much do you (spend .+|earn .+)"),
    ("item", r"(?:how (?:would|do) you rate|please rate|rate(?= (?:our|the|your) )) (?:your |the |our )?(.+)"),
    ("degree", r"how (?!much|many|long|old|far)(\w+) (?:are|were) you (.+)"),
    ("being", r"(?:are you|i am|i'm) (.+)"),
    ("thing", r"(?:do you|i) have (?!\w+ed |been )(?:an? |any )?(.+)"),
    ("doing", r"(?:do you|i) (.+)"),
    ("modal", r"(have|would|did|will|can) you (?:ever )?(.+)"),
]
_NUMBERING = re.compile(r"^(?:Q\d+\w?[.:)]?|\d+[.)]) +(?=\D)", re.IGNORECASE)
_PREAMBLE = re.compile(r"^[^?]+, (?=(?:how|what|which|do you|are you|have you|would you) )", re.IGNORECASE)
_STATEMENT = re.compile(r"\w (?:is|are|was|were) \w|^(?:[Mm]y|[Oo]ur|[Ww]e)(?: \S+){4}")
_DO_YOU_AGREE = re.compile(
    r"(?:(?:to what extent|how \w+) do you agree|please \w+ [\w ]*agree)"
    r"(?:(?: or disagree)? that |[\w ]*: [-– ]*)(?=\w)",
    re.IGNORECASE,
)
_GRID = re.compile(r"(.+\S)(?: [-–] |\? +| \[)([^?\[\]]+)\]?")
_QUALITY = re.compile(r"\b(?:how (?!much|many|often|would|do|did)(\w+)|(matter))", re.IGNORECASE)


class Subject(NamedTuple):
    text: str
    kind: Kind = "thing"
    quality: str = ""  # what a grid asks of each item, such as "important"
    asked: bool = False


def without_lead_in(label: str) -> str:
    """Of "To what extent do you agree: I feel safe", the statement. Its answers say the rest."""
    return _DO_YOU_AGREE.sub("", label)


def subjects(labels: Mapping[str, str]) -> dict[str, Subject]:
    """Short, and different for each label."""
    grids = {name: _GRID.fullmatch(label) for name, label in labels.items()}
    stems = Counter(grid[1] for grid in grids.values() if grid)
    foreign = foreign_headers([label.removeprefix(DAYS_SINCE) for label in labels.values()])
    found = {}
    for name, label in labels.items():
        grid = grids[name]
        is_foreign = label.removeprefix(DAYS_SINCE) in foreign
        if grid and stems[grid[1]] > 1 and (len(words(grid[1])) > 2 or "?" in label):
            quality = _QUALITY.search(grid[1])
            item = grid[2] if is_foreign else uncapitalised(grid[2])
            found[name] = Subject(item, "item", (quality[1] or "important") if quality else "", True)
        else:
            own = _unframed(label)
            found[name] = own._replace(kind="foreign") if is_foreign and own.kind == "thing" else own
    # A unit, or the question itself, comes back where nothing else tells two columns apart.
    uses = Counter((subject.text, subject.quality) for subject in found.values())
    found |= {name: Subject(labels[name]) for name, own in found.items() if uses[own.text, own.quality] > 1}
    texts = {subject.text: subject.text for subject in found.values()}
    short, longer = shortened(texts, SHORT_LABEL), shortened(texts, SHORT_QUESTION)
    return {
        name: subject._replace(text=(longer if subject.kind == "question" else short)[subject.text])
        for name, subject in found.items()
    }


def brief_labels(labels: Mapping[str, str]) -> dict[str, str]:
    """For where there is no room for a whole question. Shorter labels stay as they are."""
    return {
        name: subject.text + f" (how {subject.quality})" * bool(subject.quality)
        if len(labels[name]) > SHORT_QUESTION
        else labels[name]
        for name, subject in subjects(labels).items()
    }


def _unframed(label: str) -> Subject:
    text = re.sub(r"(?<=[\w?.]) ?\([^()]*\)$", "", _PREAMBLE.sub("", _NUMBERING.sub("", label)))
    bare = text.strip("¿?？ ").removesuffix(".") or label
    if counted := re.fullmatch(r"how many (\w+) do you have", bare, re.IGNORECASE):
        return Subject(f"number of {counted[1]}")
    if re.fullmatch("how old are you", bare, re.IGNORECASE):
        return Subject("age")
    if judged := re.fullmatch(
        r"how (?!much|many|long|old|far)(\w+) (?:is|was) (?!it )(?:the |our )?(.+)", bare, re.I
    ):
        return Subject(judged[2], "item", judged[1], True)
    for kind, frame in _FRAMES:
        if found := re.fullmatch(frame, bare, re.IGNORECASE):
            return Subject(uncapitalised(" ".join(found.groups())), kind, "", True)
    return (
        Subject(uncapitalised(bare), "question", "", True)
        if re.search("[?？]", text) or _STATEMENT.search(text)
        else Subject(bare)
    )
