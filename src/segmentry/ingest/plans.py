"""How to read each column, decided from the surveys of all of them.

Settings and cells that can be read only one way come first, then a model's notation, and only then guesses.
"""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from segmentry.common.errors import SegmentryError
from segmentry.common.vocabulary import BIRTH, PERSON_NAME, is_key_name, named, words
from segmentry.config.table import ColumnType, ReadSettings
from segmentry.ingest.dates import LAST_YEAR, last_year_of
from segmentry.ingest.day_order import unclear_order
from segmentry.ingest.kinds import JUNK_CELLS, day_numbers, find_kind, holds_durations
from segmentry.ingest.notation import SECONDS, Notation
from segmentry.ingest.options import are_options
from segmentry.ingest.reading import Kind
from segmentry.ingest.survey import Survey
from segmentry.ingest.units import check_unit, two_units

# Stands for the present where a table has no other date. The clock would make results depend on the day.
PRESENT_YEAR = 2026
OUTVOTED = 10  # one day order settles a column when it shows this many times as often as the other


class Plan(NamedTuple):
    """All that decides a column's values. A file is read again if later rows change any of it."""

    kind: Kind
    whole: bool = False  # int64: whole numbers with no blank
    second: bool = False  # a decimal comma, or the month first
    verbatim: bool = False  # no text counts as blank
    of_people: bool = False  # Nan, Nat and Null are names, unlike NaN, NaT and NULL
    unit: str = ""  # a word or symbol to pass over
    shortened: bool = False
    newer_forms: bool = True  # False for a model of format 1
    per_unit: int = 0  # for durations, the seconds in the column's unit
    minutes_first: bool = False
    last_year: int = LAST_YEAR
    serial: bool = False
    unix: int = 0


class Decision(NamedTuple):
    plan: Plan
    notation: Notation | None = None
    problem: str = ""  # why the column cannot be read, should the rest of the table not settle it
    options: bool = False  # it holds lists of options
    swappable: bool = False  # its dates were read day first, and every one could as well be month first


def decide(
    surveys: Mapping[str, Survey], read: ReadSettings, types: Mapping[str, ColumnType], semicolons: bool
) -> dict[str, Decision]:
    kinds = {name: find_kind(survey, types.get(name)) for name, survey in surveys.items()}
    lists = {
        name: are_options(survey.options) if survey.options and types.get(name) in (None, "category") else "no"
        for name, survey in surveys.items()
    }
    typed = [survey for name, survey in surveys.items() if kinds[name] != "text" and lists[name] == "no"]
    shown: Counter[str] = sum((survey.tally for survey in typed), Counter())
    present = _present_year([survey for survey in typed if kinds[survey.name] == "date"])
    mark = read.decimal or _only_mark(shown)
    decisions = {}
    for name, survey in surveys.items():
        ticked = read.decimal != "," and (lists[name] == "yes" or (lists[name] == "maybe" and mark == "."))
        if kinds[name] == "text" or ticked:
            verbatim = types.get(name) == "text" or is_key_name(name)
            plan = Plan("text", verbatim=verbatim, of_people=named(name, PERSON_NAME))
            decision = Decision(plan, options=ticked)
        elif lists[name] == "maybe" and not (mark or semicolons):
            problem = (
                f"In column '{name}', cells like 2,6 could be decimals or lists of options. "
                "Set read.decimal to ',' for decimals, or to '.' for lists."
            )
            decision = Decision(Plan("text"), problem=problem)
        elif kinds[name] == "date":
            decision = _date_column(survey, shown, read, present)
        elif holds_durations(survey):
            decision = _duration_column(survey)
        else:
            decision = _number_column(survey, shown, read, semicolons, forced=name in types)
        decisions[name] = decision._replace(problem=decision.problem or _unreadable(survey, decision.plan.kind))
    return decisions


def _unreadable(survey: Survey, kind: Kind) -> str:
    filled = survey.tally["filled"]
    if kind == "text" or survey.readable >= filled / 2 or filled <= JUNK_CELLS or two_units(survey.units):
        return ""
    return f"Column '{survey.name}' should hold {kind}s, but most of its cells are not {kind}s."


def _only_mark(shown: Counter[str]) -> str | None:
    return None if bool(shown["point"]) == bool(shown["comma"]) else "," if shown["comma"] else "."


def _number_column(
    survey: Survey, shown: Counter[str], read: ReadSettings, semicolons: bool, forced: bool
) -> Decision:
    own, given = survey.tally, survey.given or Notation(learned=True)
    mark, assumed = _decimal_mark(own, shown, read, given, semicolons)
    unit, problem = _unit(survey, given, forced)
    if own["point or comma"] and not mark:
        problem = (
            f"In column '{survey.name}', numbers like {'1,234' if own['unsure comma'] else '1.234'} could be "
            "thousands or decimals. Name the decimal mark with read.decimal: '.' or ','."
        )
    blanks = own["blank"] + own["markers"] + own["filled"] - own["numbers"]
    floats = own["floats"] and not is_key_name(survey.name)  # a whole key stored as a double is still whole
    plan = Plan(
        "number",
        whole=not (blanks or floats or own["fractions"] or own["inexact"] or own["point or comma"]),
        second=mark == "," and bool(own["comma"] or own["point or comma"]),
        unit=survey.unit or "",
        shortened=survey.shortened,
        newer_forms=survey.newer_forms,
    )
    unlike = given.unlike_others or bool(mark and shown["point" if mark == "," else "comma"])
    notation = given.replace(
        decimal=mark, decimal_assumed=assumed, unit=unit, shortened=survey.shortened, unlike_others=unlike
    )
    return Decision(plan, notation, problem)


def _decimal_mark(
    own: Counter[str], shown: Counter[str], read: ReadSettings, given: Notation, semicolons: bool
) -> tuple[str | None, bool]:
    """The mark, and whether it is merely assumed."""
    if own["point"] != own["comma"]:
        return "," if own["comma"] > own["point"] else ".", False
    if read.decimal:
        return read.decimal, False
    others = None if given.unlike_others else _only_mark(shown)
    if given.decimal:
        return others or given.decimal, given.decimal_assumed and not others
    if not own["point or comma"]:
        return others, False
    commas = own["unsure comma"] > 0
    # Fixed decimals would write 950,000 and free ones 12,5; so 950 beside 12,500 shows thousands.
    if own["bare"] and (commas or own["unsure zero"]):
        return "." if commas else ",", False
    if others or commas or semicolons:
        return others, False
    return ".", True


def _unit(survey: Survey, given: Notation, forced: bool) -> tuple[str, str]:
    """The column's one unit, or else the problem."""
    pair = two_units(survey.units)
    try:
        for unit in sorted(survey.units):
            check_unit(survey.name, unit, given.unit)
    except SegmentryError as error:
        return given.unit, str(error)
    if not pair:
        # A code says more than a sign: USD, not $.
        return given.unit or max(sorted(survey.units), key=len, default=""), ""
    if forced and not (survey.unit and survey.tally["numbers"] < survey.tally["filled"] and not survey.given):
        return "", ""
    return "", (
        f"Column '{survey.name}' mixes the currencies or units {pair[0]} and {pair[1]}. "
        "Convert them to one, or leave the column out with columns.ignore."
    )


def _duration_column(survey: Survey) -> Decision:
    tally, given = survey.tally, survey.given or Notation(learned=True)
    said = set(words(survey.name))
    # Beside 1:02:03 or 45:10, a clock of two parts is minutes and seconds, as on a media player.
    minutes_first = (
        given.minutes_first
        if given.duration
        else bool(
            tally["short clocks"]
            and not said & {"h", "hh", "hr", "hrs", "hour", "hours"}
            and (
                tally["clocks"] > tally["short clocks"]
                or tally["past 24:00"]
                or said & {"mm", "min", "mins", "minutes"}
            )
        )
    )
    long = survey.seconds / (60 if minutes_first else 1) >= SECONDS["days"] * tally["durations"]
    # A model that met no durations of its own counts them in days, as format 1 did.
    unit = given.duration or ("days" if long or survey.given else "seconds")
    plan = Plan("number", per_unit=SECONDS[unit], minutes_first=minutes_first, newer_forms=survey.newer_forms)
    return Decision(plan, given.replace(duration=unit, minutes_first=minutes_first))


def _date_column(survey: Survey, shown: Counter[str], read: ReadSettings, present: int) -> Decision:
    own, given = survey.tally, survey.given or Notation(learned=True)
    day_first = _day_first(own)
    for fallback in (read.day_first, None if given.unlike_others else _day_first(shown), given.day_first):
        day_first = fallback if day_first is None else day_first
    last_year = given.last_year
    if not survey.given and (survey.short_years or named(survey.name, BIRTH)):
        last_year = min(last_year_of(survey.short_years), present if named(survey.name, BIRTH) else 9999)
    serial = given.serial or bool(own["serials"] and (survey.newer_forms or day_numbers(survey) > own["dates"]))
    unix = (_unix_ticks(own) or (0 if day_numbers(survey) else given.unix)) if survey.newer_forms else 0
    plan = Plan(
        "date",
        second=day_first is False and bool(own["day or month"]),
        last_year=(last_year or LAST_YEAR) if survey.short_years else LAST_YEAR,
        serial=serial,
        unix=unix,
        newer_forms=survey.newer_forms,
    )
    notation = given.replace(
        day_first=day_first,
        unlike_others=given.unlike_others
        or bool(day_first is not None and shown["month" if day_first else "day"]),
        short_years=survey.short_years.total() > own["dates"] / 2,
        last_year=last_year,
        serial=serial,
        unix=unix,
    )
    if day_first is not None or not own["day or month"]:
        return Decision(plan, notation)
    swappable = not any(own[kind] for kind in ("day", "month", "fixed order", "serials"))
    return Decision(plan, notation, unclear_order(survey.name), swappable=swappable)


def _unix_ticks(tally: Counter[str]) -> int:
    """Per second, where most cells are Unix times. Otherwise 0, since a stray long number is no date."""
    days = tally["filled"] - tally["no day"]
    return 1 if tally["unix seconds"] > days / 2 else 1000 if tally["unix milliseconds"] > days / 2 else 0


def _day_first(tally: Counter[str]) -> bool | None:
    """A slip or two is outvoted, but a real mixture cannot be settled."""
    day, month = tally["day"], tally["month"]
    return day > month if max(day, month) > OUTVOTED * min(day, month) else None


def _present_year(dates: list[Survey]) -> int:
    """The year in which the table was made, as far as its dates other than births show it."""
    latest = []
    for survey in dates:
        years = sorted(year for year in survey.years if 1900 < year < 2100)  # the others stand for no date
        if years and not named(survey.name, BIRTH):
            middle = np.quantile(
                years, 0.5, weights=[survey.years[year] for year in years], method="inverted_cdf"
            )
            # Renewals and typing slips may lie far ahead.
            latest.append(min(years[-1], max(int(middle) + 1, PRESENT_YEAR)))
    return max(latest, default=PRESENT_YEAR)
