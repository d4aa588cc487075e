"""Signs that a ledger's new lines are a bad export. Among all its older lines, they would hardly show."""

from collections.abc import Iterator
from itertools import pairwise
from statistics import median

from segmentry.common.wording import counted, percent
from segmentry.model.units import factor_in_words
from segmentry.prepare.records import Day, Span
from segmentry.track.screening import LARGEST_FALL

OTHER_UNIT = 8  # times the usual purchase: more than a sale or a season explains, and less than a decimal place
ENOUGH_LINES = 30
MORE_ANONYMOUS = 0.3  # of the lines, on top of the usual share
SHORTEST = 2 / 3  # of the earlier span
UNCOVERED = 0.1  # of the earlier span; a short window that moves on by a week leaves more behind
LONGER_PAUSE, SHORTEST_PAUSE = 2, 14  # times the longest so far, and days; a holiday is shorter


def ledger_objections(days: list[Day], span: Span, before: Span, baseline: str) -> Iterator[str]:
    if span.last < before.last:
        yield f"Its lines end on {span.last}, and those of {baseline} ran to {before.last}."
    elif span.days < SHORTEST * before.days:
        yield f"Its lines cover {counted(span.days, 'day')}, and those of {baseline} covered {before.days:,}."
    old, new = [day for day in days if day.day <= before.last], [day for day in days if day.day > before.last]
    if min(sum(day.purchases for day in some) for some in (old, new)) < ENOUGH_LINES:
        return
    was, now = (median(day.bought / day.purchases for day in some if day.purchases) for some in (old, new))
    if not 1 / OTHER_UNIT < now / was < OTHER_UNIT:
        yield (
            f"The amounts after {before.last} are {factor_in_words(now / was)} than before, "
            f"so their unit seems to have changed."
        )
    was, now = (sum(day.anonymous for day in some) / sum(day.lines for day in some) for some in (old, new))
    if now > was + MORE_ANONYMOUS:
        yield (
            f"{percent(now)} of the lines after {before.last} have no customer, against {percent(was)} before."
        )
    pauses = [(b.day - a.day, a.day, b.day) for a, b in pairwise(days)]
    usual = max((length.days for length, _, end in pauses if end <= before.last), default=0)
    length, start, end = max(pause for pause in pauses if pause[2] > before.last)
    if usual and length.days > max(LONGER_PAUSE * usual, SHORTEST_PAUSE):
        yield f"It has no lines between {start} and {end}, so a file seems to be missing."


def lost_lines(days: list[Day], before: Span, lines: int, baseline: str) -> Iterator[str]:
    """The baseline had so many `lines` in its span. Where today's ledger covers that span, so should it."""
    now = sum(day.lines - day.anonymous for day in days if before.first <= day.day <= before.last)
    covered = days and (days[0].day - before.first).days <= min(SHORTEST_PAUSE, UNCOVERED * before.days)
    if covered and now < (1 - LARGEST_FALL) * lines:
        yield (
            f"It has {counted(now, 'line')} from {before.first} to {before.last}, "
            f"{percent(1 - now / lines)} fewer than the {lines:,} of {baseline}."
        )
