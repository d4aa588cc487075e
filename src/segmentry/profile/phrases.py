"""One trait in the words that people use: "many orders", "joined long ago", "not insured"."""

import re
from collections.abc import Collection

from segmentry.common import vocabulary
from segmentry.common.vocabulary import is_term, is_year, named, plain
from segmentry.common.vocabulary.grammar import is_a
from segmentry.common.vocabulary.nouns import is_plural_noun, noun_of_key, plural
from segmentry.common.wording import shortened, uncapitalised
from segmentry.model.model import NamePart
from segmentry.profile.portraits import ColumnProfile
from segmentry.profile.questions import Subject, subjects

SHORT_LEVEL = 32  # letters
TOP_SCORE = 10  # a recency that ends here is a score, on which more is more recent

_ADJECTIVE = re.compile(r"[a-z]{2,}(?:[^e]ed|[st]ive|ous|ful|less|[ai]ble|([bdgmnpt])\1y)")
_NOUN = re.compile(r"[a-z]{2,}(?:[ts]ion|ment|[ae]nce|ity|ship)")
_ELAPSED = re.compile(
    r"(?:number of )?(?:days|weeks|months|years|time) since (.+)|(last \D+?) (?:days|months)(?: ago)?"
)
_RECENCY = re.compile(
    r"recency(?: (?:in )?(?:days|weeks|months))?|(?:days|weeks|months) inactive|inactive (?:days|weeks|months)"
)
_DECLINABLE = ("thing", "doing", "modal", "being")  # the subjects that can take a "no" or a "not"
_COMPASS = {"longitude": ("east", "west"), "latitude": ("north", "south")}

Pair = tuple[str, str]  # for high or yes, and for low or no


class Phrasebook:
    def __init__(self, columns: list[ColumnProfile], scales: Collection[str]) -> None:
        """`scales` are the columns of ordered answers."""
        self._scales = scales
        self._columns = {column.name: column for column in columns}
        self._subjects = subjects({column.name: column.label for column in columns})

    def phrase(self, part: NamePart, place: int, mildly: bool = False) -> str:
        """`mildly` is for a number in which another segment goes further."""
        column = self._columns.get(part.column)
        subject = self._subjects.get(part.column, Subject(part.column))
        if part.middling:
            return f"mid-range {subject.text}" if subject.kind == "thing" else f"{subject.text}: mid-range"
        if part.level is None:
            if part.column in self._scales and subject.kind == "thing":  # an answer about the price is no price
                subject = subject._replace(kind="question")
            high, low = (column and _time(subject, column, mildly)) or _amount(subject, mildly)
            return high if part.high else low
        if column and column.number:
            return _answer(subject, part.level)
        said = self._level(part, subject, column)
        if column and column.category and not part.most and _share(part, column, place) < 0.5:
            return f"more often {said}"
        return said

    def are_kin(self, one: NamePart, other: NamePart) -> bool:
        """As "amount for wine" and "amount for fish" are, when both are high."""
        first, second = (self._subjects[part.column].text.split() for part in (one, other))
        return one.high == other.high and (first[:2] == second[:2] or first[-1] == second[-1])

    def _level(self, part: NamePart, subject: Subject, column: ColumnProfile | None) -> str:
        level = part.level or ""
        yes = is_term(level, vocabulary.YES) if level else part.high
        if not level or (len(level) > 1 and (yes or is_term(level, vocabulary.NO))):
            return _yes_or_no(subject)[not yes]
        levels = column.category.levels if column and column.category else []
        short = shortened({own: own for own in [*levels, level]}, SHORT_LEVEL)[level]
        # "No internet service" names its own subject, whichever column holds it.
        known = (
            plain(other.text) for other in self._subjects.values() if other == subject or " " in other.text
        )
        if any(f" {text} " in f" {plain(short)} " and text != plain(short) for text in known):
            return uncapitalised(short)
        return _answer(subject, short)


def _share(part: NamePart, column: ColumnProfile, place: int) -> float:
    assert column.category
    levels, shares = column.category.levels, column.category.shares[place]
    if part.level in levels:
        return shares[levels.index(part.level)][1]
    if column.category.yes is None:
        return 1
    least, most = shares[column.category.yes]
    return most if part.high else 1 - least


def _answer(subject: Subject, answer: str) -> str:
    if subject.kind == "often" and " " not in answer and answer.isalpha():
        return (
            f"{answer.lower()} {subject.text}"
            if not answer.endswith("ly")
            else f"{subject.text} {answer.lower()}"
        )
    return f"{subject.text}: {answer}"


def _amount(subject: Subject, mildly: bool) -> Pair:
    text = subject.text
    more, less = ("somewhat more", "somewhat less") if mildly else ("more", "less")
    high, low = ("above-average", "below-average") if mildly else ("high", "low")
    if subject.kind == "degree":
        return f"{more} {text}", f"{less} {text}"
    if subject.kind == "often":
        return f"{text} {more} often", f"{text} {less} often"
    if subject.kind == "long":
        return f"{text} {'somewhat ' * mildly}longer", f"{text} {less} long"
    if subject.quality:
        return f"{text}: {more} {subject.quality}", f"{text}: {less} {subject.quality}"
    if subject.kind == "item":
        return f"{text} rated {high.replace('-', ' ')}", f"{text} rated {low.replace('-', ' ')}"
    if subject.kind != "thing":
        return f"{text}: {high}", f"{text}: {low}"
    if compass := _COMPASS.get(text):
        return f"{'somewhat ' * mildly}further {compass[0]}", f"{'somewhat ' * mildly}further {compass[1]}"
    text = text.removeprefix("average ") if mildly else text  # not "below-average average order"
    return (not mildly and _size(text)) or (f"{high} {text}", f"{low} {text}")


def _size(text: str) -> Pair | None:
    """For what is many or few, or long or short."""
    things = re.sub(r"^(?:average|total) ", "", text)
    if counted := re.fullmatch(r"(?:number|count) of (.+)|(\w+) count", things):
        many = counted[1] or (counted[2] if counted[2].endswith("s") else plural(counted[2]))
        if counted[1] or is_a(many, "countable"):
            return f"many {many}", f"few {many}"
    head = re.split(r" (?:(?:per|in|at|with|from|of|to|last|past)\b|\d)", things)[0].split()
    if len(head) > 1 and is_a(head[-1], "time_units") and is_a(head[-2], "lengths"):
        head, text = head[:-1], " ".join(head[:-1])
    if is_a(head[-1], "lengths"):
        return f"long {text}", f"short {text}"
    # "Revenue products" and "share orders" end in something countable, but are no counts.
    if things[0].isdigit():
        return None
    if len(head) > 1 and head[-1].endswith("ed"):  # "classes booked"
        head = head[:-1]
    is_counted = is_a(head[-1], "countable") or is_plural_noun(head[-1])
    if is_counted and not named(" ".join(head[:-1]), vocabulary.MONEY, vocabulary.NOT_A_TOTAL):
        return f"many {things}", f"few {things}"
    return None


def _time(subject: Subject, column: ColumnProfile, mildly: bool) -> Pair | None:
    """For an age, or the time since something happened."""
    if not column.number:
        return None
    text, somewhat, fairly = subject.text, "somewhat " * mildly, "fairly " * mildly
    ago = "a while ago" if mildly else "long ago"
    elapsed = _ELAPSED.fullmatch(text)
    event = (elapsed[1] or elapsed[2]) if elapsed else text
    whose, _, last = re.sub(r"(?: in)? years$", "", text).rpartition(" ")
    is_english_noun = subject.kind != "foreign" and " " not in whose and noun_of_key(whose)
    if is_term(last, vocabulary.AGE) and (not whose or is_english_noun):
        whose = "" if not whose or is_a(whose, "roles") else f" {whose}"
        return f"{somewhat}older{whose}", f"{somewhat}younger{whose}"
    if elapsed and named(event, vocabulary.BIRTH):
        return f"{somewhat}older", f"{somewhat}younger"
    if named(text, vocabulary.BIRTH) and is_year(text, column.number.overall):
        return f"{somewhat}younger", f"{somewhat}older"
    bare = re.sub(r"^(?:the )?(?:last|latest|most recent) | date$", "", event)
    is_recency = _RECENCY.fullmatch(text) and not column.number.ends[1] <= TOP_SCORE
    if is_recency or (elapsed and is_a(bare, "being_active")):
        return f"last active {ago}", f"{fairly}recently active"
    if not elapsed:
        return None
    to_come = column.number.overall_quantiles[1] < 0  # many of the dates are
    if subject.kind == "foreign":
        early, late = (f"{somewhat}earlier", f"{somewhat}later") if to_come else (ago, f"{fairly}recent")
        return f"{event}: {early}", f"{event}: {late}"
    if to_come:
        return f"{somewhat}earlier {event}", f"{somewhat}later {event}"
    if not named(event, vocabulary.LAST) and all(is_a(w, "joining", "ties") or w == "up" for w in bare.split()):
        return f"joined {ago}", f"joined {fairly}recently"
    if bare.endswith("ed") or bare in ("open", "start"):
        done = bare if bare.endswith("ed") else f"{bare}ed"
        return f"{'last ' * event.startswith('last ')}{done} {ago}", f"{done} {fairly}recently"
    event = event.removesuffix(" date")
    if event != bare:
        return f"{event} {ago}", f"{fairly}recent {bare}"
    return f"{event} {ago}", f"{event} {fairly}recently"


def _yes_or_no(subject: Subject) -> Pair:
    """Where the grammar is not plain, the label with its answer is always right."""
    words = subject.text.split()
    words = [word for word in words if not is_a(word, "flags")] or words
    text, first, rest, last = " ".join(words), words[0].lower(), " ".join(words[1:]), words[-1].lower()
    if any(is_a(word, "negations") for word in words) or subject.kind not in _DECLINABLE:
        return f"{text}: yes", f"{text}: no"
    if subject.kind == "being":
        return re.sub(r"^an? ", "", text), f"not {text}"
    if subject.kind == "modal":
        return text, f"{first} not {rest}"
    if subject.kind == "doing":
        return text, f"do not {text}"
    if rest and first in ("is", "was", "are"):
        return rest, f"not {rest}"
    if rest and first in ("has", "have", "had", "with"):
        return f"has {rest}", f"{'has not' if words[1].endswith('ed') else 'no'} {rest}"
    if is_a(first, "verbs"):
        return text, f"does not {re.sub(r'(?<=ch)es$|s$', '', first)} {rest}".strip()
    if is_a(last, "roles"):
        return text, f"not {'an' if first[0] in 'aeio' else 'a'} {text}"
    if is_a(last, "adjectives"):
        return text, f"not {text}"
    is_noun = is_a(last, "belongings") or is_a(last.removesuffix("s"), "belongings") or _NOUN.fullmatch(last)
    if (subject.asked or is_noun) and not (first.endswith("ed") and rest):
        return f"has {text}", f"no {text}"
    if _ADJECTIVE.fullmatch(last):
        return text, f"{' '.join(words[:-1])} not {words[-1]}".strip()
    if first.endswith("ed") and _ADJECTIVE.fullmatch(first):
        return text, f"not {text}"
    return f"{text}: yes", f"{text}: no"
