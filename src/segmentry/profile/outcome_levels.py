"""Which level of a category outcome counts as yes."""

from typing import NamedTuple

from segmentry.clean.outcomes import says_yes
from segmentry.clean.scales import is_no_answer
from segmentry.common import vocabulary as names
from segmentry.common.names import name_key
from segmentry.profile.columns import BLANK, OTHER

MOST_LEVELS = 12  # the commonest, of an outcome that has many


class Yes(NamedTuple):
    level: str
    is_plain: bool = False  # a word for yes, so the column's name says it all
    is_evident: bool = False  # a reader of the column's name would expect this level


def is_unknown(level: str) -> bool:
    return level == BLANK or (level != OTHER and is_no_answer(level))


def is_loss(column: str, level: str) -> bool:
    """Whether a row with this level is a customer who is lost."""
    told = column if says_yes(level) else level
    return names.named(told, names.LOSS) and not names.named(told, names.NEGATION)


def yes_levels(column: str, levels: list[str], chosen: str) -> list[Yes]:
    """One for a yes/no outcome, and else one per level. `levels` are those shown, the commonest first.

    The yes is not among them if it is too rare to be shown, or no row has it.
    """
    known = [level for level in levels if level != OTHER and not is_unknown(level)]
    if chosen:
        return [Yes(next((level for level in known if name_key(level) == name_key(chosen)), chosen))]
    if len(known) > 2 or not known:
        return [Yes(level) for level in known[:MOST_LEVELS]]
    noes = [level for level in known if level == "0" or names.is_term(level, names.NO)]
    yeses = [level for level in known if says_yes(level)]
    if yeses and set(known) != {"1", "2"}:  # in a survey's codes, either may be the yes
        return [Yes(yeses[0], True, True)]
    if len(known) == 1 and noes:
        return [Yes("yes", True, True)]
    others = [level for level in known if level not in noes]
    if len(noes) == 1:
        return [Yes(others[0], is_evident=True)]
    own = set(names.words(column))
    echoes = [level for level in known if own >= set(names.words(level)) > set()]
    if telling := echoes or [level for level in known if names.named(level, names.OUTCOME)]:
        # Of "churned" and "not churned", the negation is the longer.
        shortest = min(reversed(telling), key=len)
        return [Yes(shortest, shortest in echoes, True)]
    return [Yes(known[-1])]
