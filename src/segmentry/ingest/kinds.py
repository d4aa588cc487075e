"""Whether a column holds numbers, dates or text, by the bulk of its cells."""

from segmentry.common.vocabulary import (
    COUNT,
    DATE,
    MONEY,
    PERSON_KEY,
    POSTCODE,
    ROW_NUMBER,
    is_key_name,
    named,
    words,
)
from segmentry.config.table import ColumnType
from segmentry.ingest.reading import Kind
from segmentry.ingest.survey import FEW_VALUES, Survey, says_when
from segmentry.ingest.units import two_units

# The share of unreadable cells that a number column may hold. With few values, "3+" is a level.
JUNK_SHARE, JUNK_SHARE_FEW_VALUES, JUNK_CELLS = 0.2, 0.02, 3
LETTERED_SHARE = 0.05  # numbers that all differ are keys when this many have letters too, as in C536379
ALL_DIFFERENT = 0.9  # a key may repeat a little


def find_kind(survey: Survey, wanted: ColumnType | None) -> Kind:
    name, tally, filled = survey.name, survey.tally, survey.tally["filled"]
    if wanted in ("number", "date", "text"):
        return wanted
    if not filled:
        return "text"
    if tally["timedeltas"]:
        return "number"
    if _is_label(survey, wanted):
        return "date" if tally["dates"] == filled and not wanted else "text"
    dated = tally["dates"] + (day_numbers(survey) if not wanted and _named_like_date(name) else 0)
    # Written dates are unmistakable, so half suffice: the rest may say "Never".
    if dated >= (1 - JUNK_SHARE) * filled or tally["dates"] > filled / 2:
        return "date"
    if _is_code(survey):
        return "text"
    if survey.unit and two_units(survey.units):
        return "number"  # so that the run stops on them
    share = JUNK_SHARE if survey.most_distinct > FEW_VALUES else JUNK_SHARE_FEW_VALUES
    junk = filled - tally["durations" if holds_durations(survey) else "numbers"]
    return "number" if junk <= max(share * filled, min(JUNK_CELLS, filled / 3)) else "text"


def holds_durations(survey: Survey) -> bool:
    tally, expected = survey.tally, survey.given and survey.given.duration
    return bool(expected) or (tally["clocks"] > 0 and tally["durations"] > tally["numbers"])


def day_numbers(survey: Survey) -> int:
    """The cells that are dates if the column is one, with the stand-ins for no date among them."""
    days = max(survey.tally[form] for form in ("eight digits", "serials", "unix seconds", "unix milliseconds"))
    return days and days + survey.tally["no day"]


def _named_like_date(name: str) -> bool:
    """Like `payment_date` and `date_of_charge`, but unlike `spend_to_date` and `created_by`."""
    if says_when(name):
        return True
    if not named(name, DATE) or {"to", "per", "in", "since"} & set(words(name)[:-1]):
        return False
    if "by" in words(name) and not named(words(name)[-1], DATE):
        return False
    ends = {words(name)[0], words(name)[-1]} - {"day", "since"}
    return not named(name, MONEY, COUNT) or any(named(word, DATE) for word in ends)


def _is_label(survey: Survey, wanted: ColumnType | None) -> bool:
    """A key, a postcode or a category stays a number only where that loses nothing of how it was written."""
    name, tally = survey.name, survey.tally
    key = is_key_name(name)
    if not (wanted == "category" or key or named(name, POSTCODE)):
        return False
    if tally["numbers"] < tally["filled"] + tally["markers"]:
        return True
    # A column named only `NO` or `index`, or not named at all, may as well be a measure.
    surely_key = key and (named(name, PERSON_KEY) or (len(words(name)) > 1 and not named(name, ROW_NUMBER)))
    if tally["fractions"]:
        return surely_key
    return bool(tally["respelled"] or (surely_key and not wanted and (tally["blank"] or tally["inexact"])))


def _is_code(survey: Survey) -> bool:
    """Digits that name something: padded to one width, as postcodes are, or too long to be an amount."""
    tally = survey.tally
    all_different = survey.distinct_share > ALL_DIFFERENT and not tally["fractions"]
    if all_different and tally["lettered"] > max(JUNK_CELLS, LETTERED_SHARE * tally["filled"]):
        return not (survey.unit or holds_durations(survey))
    odd = max(tally["code"], tally["padded"] if all_different else 0)
    return odd >= JUNK_SHARE * tally["filled"] or (odd > 1 and len(survey.widths) == 1)
