"""The dates in the names of drops, under each way of writing them. `strptime` says what is a date."""

import re
from collections import defaultdict
from collections.abc import Collection, Container, Sequence
from contextlib import suppress
from datetime import date, datetime
from functools import cache
from os.path import commonprefix
from typing import NamedTuple

from segmentry.common.vocabulary import month_names, plain
from segmentry.common.vocabulary.languages import languages
from segmentry.common.vocabulary.spelling import unaccented

# The ways to read `03-04-25` or `03-04`. The first two are the usual ones, with the year last.
DAY_FIRST, MONTH_FIRST, YEAR_FIRST, DAY_MONTH, MONTH_DAY = CONVENTIONS = range(5)
NO_YEAR = 1904  # stands in where a name has none; a leap year, so that 29 February exists
LOOKALIKE_LETTERS = 5  # a month's name up to this long may be another language's word: set, mart, marca

# A UUID or a hash, whose digits would make dates by chance.
RANDOM_TEXT = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?=\d*[a-f]+\d+[a-f]+\d)[0-9a-f]{12,}")

Dates = dict[int, date]  # by convention; those that cannot read the name are left out


class _Shape(NamedTuple):
    pattern: str  # matches a name as `_marked` spells it, with a group per field
    fields: list[str]  # their letters, as `_date` knows them: by convention, or one set for all
    is_period: bool = True  # false where it may order names, but one such name alone tells no period


_MONTH_MARKS = "ABCDEFGHIJKL"
_YEAR, _TWO, _NUMBER, _MONTH = r"((?:19|20)\d\d)", r"(\d\d)", r"(\d\d?)", "([A-L])"
_START, _END, _SEP = r"(?<!\d)", r"(?!\d)", r"[-_., ]*"
_APART = r"[-_., ]+"
_RECENT = r"(1[3-9]|[23]\d)"  # as a year, where nothing else shows that the digits are a date


def _shape(*pieces: str, fields: str, between: str = _SEP) -> _Shape:
    return _Shape(_START + between.join(pieces) + _END, fields.split())


# The first that fits is taken, so the fuller and the surer come first.
_SHAPES = [
    _Shape(rf"{_START}{_YEAR}{_TWO}{_TWO}", ["Ymd"]),  # a time may follow
    _Shape(rf"{_START}{_TWO}{_TWO}{_YEAR}(?:\d{{4}}|\d{{6}})?{_END}", ["dmY", "mdY"]),
    # Not the 2024_09_30 in 15_01_2024_09_30.
    _Shape(
        rf"{_START}(?<!\d\d\W\d\d\W)(?<!\d\d_\d\d_){_YEAR}{_APART}{_NUMBER}{_APART}{_NUMBER}{_END}", ["Ymd"]
    ),
    _shape(_NUMBER, _NUMBER, _YEAR, fields="dmY mdY", between=_APART),
    _shape(_NUMBER, _MONTH, _YEAR, fields="dmY"),
    _shape(_YEAR, _MONTH, _NUMBER, fields="Ymd"),
    _Shape(rf"{_MONTH}{_SEP}{_NUMBER}{_SEP}{_YEAR}{_END}", ["mdY"]),
    _Shape(rf"{_MONTH}{_SEP}{_YEAR}{_END}", ["mY"]),
    _shape(_YEAR, f"{_MONTH}(?:{_SEP}\\d+)?", fields="Ym"),
    _shape(_YEAR, "W", _NUMBER, fields="YV"),
    _shape(_YEAR, "Q", _NUMBER, fields="Yq"),
    _Shape(rf"W{_SEP}{_NUMBER}{_SEP}{_YEAR}{_END}", ["VY"]),
    _Shape(rf"Q{_SEP}(\d){_SEP}{_YEAR}{_END}", ["qY"]),
    _shape(_NUMBER, "W", _YEAR, fields="VY"),
    _shape(_NUMBER, "Q", _YEAR, fields="qY"),
    _shape(_YEAR, _TWO, fields="Ym"),
    _shape(_NUMBER, _YEAR, fields="mY", between=_APART),
    _shape(_YEAR, _NUMBER, fields="Ym", between="[-_. m]+"),
    _shape(_TWO, _YEAR, fields="mY"),
    _Shape(rf"{_START}{_YEAR}{_END}", ["Y"], is_period=False),
    *(
        # Of four numbers in a row, as in store_12_15_01_24, the date is the last three.
        _Shape(
            rf"{_START}{_NUMBER}{mark}{_NUMBER}{mark}{_TWO}(?!\d|{mark}\d\d(?!{mark}?\d))",
            ["dmy", "mdy", "ymd"],
        )
        for mark in ("-", r"\.", "[_ ]")
    ),
    _shape(_NUMBER, _MONTH, _TWO, fields="dmy dmy ymd"),
    _Shape(rf"{_MONTH}{_SEP}{_NUMBER}{_APART}{_TWO}{_END}", ["mdy"]),
    _Shape(rf"{_MONTH}{_SEP}{_NUMBER}{_END}", ["my", "my", "", "md", "md"]),
    _Shape(rf"{_START}{_NUMBER}{_SEP}{_MONTH}", ["dm", "dm", "ym"]),
    _Shape(rf"W{_SEP}{_NUMBER}{_APART}{_TWO}{_END}", ["Vy"]),
    _Shape(rf"Q{_SEP}(\d){_SEP}{_TWO}{_END}", ["qy"]),
    _shape(_RECENT, "W", _NUMBER, fields="yV"),
    _shape(_RECENT, "Q", _NUMBER, fields="yq"),
    _shape(r"(\d)", "Q", _TWO, fields="qy"),
    _Shape(rf"{_START}{_TWO}{_TWO}{_TWO}{_END}", ["dmr", "mdr", "ymd"]),
    _shape(_TWO, _TWO, fields="mr mr ym dm md", between=_APART),
    _Shape(rf"{_START}{_TWO}{_TWO}{_END}", ["mr", "mr", "", "", "md"], is_period=False),
    _Shape(_MONTH, ["m"]),
    _Shape(rf"W{_SEP}{_NUMBER}{_END}", ["V"]),
    _Shape(rf"Q{_SEP}(\d){_END}", ["q"]),
]
_MARKS = {
    **dict.fromkeys(["w", "wk", "cw", "kw", "week", "woche", "semana", "semaine", "settimana"], "W"),
    **dict.fromkeys(["tydzien", "hafta", "minggu"], "W"),
    **dict.fromkeys(["q", "qtr", "quarter", "quartal", "trimestre", "kwartaal", "kwartal", "kuartal"], "Q"),
    **dict.fromkeys(["st", "nd", "rd", "th", "er", "of", "de", "del", "fy", "month", "day", "年", "日"], "-"),
}


def is_dated(name: str) -> bool:
    """Whether a name tells its quarter, month, week or day. `sales_2025` may be overwritten all year."""
    shape, dates = _fit([_marked(name)])
    if shape and not _has_year(dates[0]):
        shape, _ = _fit([_marked(name, doubted=range(len(name)))])
    return shape is not None and shape.is_period


def dates_in(names: Sequence[str]) -> dict[str, Dates]:
    """Of the names that have one. Names that differ only in their numbers are read in the same way."""
    # The `mart` that starts or ends every name is no month.
    start, end = _shared_start(names), _shared_start([name[::-1] for name in names])
    families: dict[str, dict[str, str]] = defaultdict(dict)
    for name in names:
        marked = _marked(name, doubted={*range(start), *range(len(name) - end, len(name))})
        outline = re.sub(r"\d+", lambda digits: "0" * max(2, len(digits[0])), re.sub(_MONTH, "A", marked))
        families[outline][name] = marked
    found = {
        name: dates
        for family in families.values()
        for name, dates in zip(family, _fit(family.values())[1], strict=False)
    }
    # Nor is one without a year, unless all the names are such.
    if len(found) == len(names) and len({_has_year(dates) for dates in found.values()}) == 1:
        return found
    return {name: dates for name, dates in found.items() if _has_year(dates) or is_dated(name)}


def _shared_start(names: Sequence[str]) -> int:
    return len(commonprefix(names)) if len(names) > 1 else 0  # noqa: RUF071


def _has_year(dates: Dates) -> bool:
    return any(day.year != NO_YEAR for day in dates.values())


def _fit(family: Collection[str]) -> tuple[_Shape | None, list[Dates]]:
    for shape in _SHAPES:
        dates = []
        for marked in family:
            found = (_read(match.groups(), shape) for match in re.finditer(shape.pattern, marked))
            if not (first := next(filter(None, found), None)):
                break
            dates.append(first)
        else:
            return shape, dates
    return None, []


def _read(values: tuple[str, ...], shape: _Shape) -> Dates:
    fields = shape.fields * len(CONVENTIONS) if len(shape.fields) == 1 else shape.fields
    days = {letters: _date(letters, values) for letters in set(fields) if letters}
    return {convention: day for convention, letters in enumerate(fields) if (day := days.get(letters))}


def _date(letters: str, values: tuple[str, ...]) -> date | None:
    """Besides `strptime`'s letters, V is a week, q a quarter and r a two-digit year that must be recent."""
    given = {
        letter: str(_MONTH_MARKS.index(value) + 1) if value.isalpha() else value
        for letter, value in zip(letters, values, strict=True)
    }
    if "r" in given:
        given["y"] = given.pop("r")
        if not re.fullmatch(_RECENT, given["y"]):
            return None
    if "q" in given:
        given["m"] = str(3 * int(given.pop("q")))
    if "V" in given:  # as a day of the year, since calendars disagree on which years have a week 0 or 53
        given["j"] = str(max(1, 7 * int(given.pop("V")) - 6))
    if not given.keys() & {"y", "Y"}:
        given["Y"] = str(NO_YEAR)
    with suppress(ValueError):
        return datetime.strptime(" ".join(given.values()), " ".join(f"%{letter}" for letter in given)).date()
    return None


def _marked(name: str, doubted: Container[int] = ()) -> str:
    """In lower case, but for a capital that stands for each month's name, W for a week and Q for a quarter.

    A word at the `doubted` places is no month if it could as well be something else.
    """

    def unless_lookalike(word: re.Match[str]) -> str:
        is_doubted = word.start() in doubted and word.end() - 1 in doubted
        return "x" if is_doubted and plain(word[0]) in _lookalikes() else word[0]

    def mark(word: re.Match[str]) -> str:
        month = _months().get(plain(word[0].lstrip("0")))
        return _MONTH_MARKS[month - 1] if month else _MARKS.get(word[0], word[0])

    text = RANDOM_TEXT.sub("x", re.sub(r"[^\W\d_][^\W\d_A-Z]+|[^\W\d_]+", unless_lookalike, name))
    text = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unaccented(text)).casefold()
    text = re.sub(r"(?<![a-z])v\d{1,2}(\.\d)*(?!\d)", "v", text)  # a version's number
    text = re.sub(r"第?(\d)(?:季度?|四半期)", r"q\1", re.sub(r"第?(\d\d?)[周週]", r"w\1", text))
    return re.sub(r"[a-z]+|(?:\d\d?|十?[一二三四五六七八九]?)月|[年日]", mark, text)


@cache
def _lookalikes() -> set[str]:
    english = re.findall("[a-z]+", languages()[0]["months"])
    return {word for word in _months() if word.isascii() and len(word) <= LOOKALIKE_LETTERS} - set(english)


_months = cache(month_names)
