"""How to read each column, decided from the surveys of all of them."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from segmentry.common.vocabulary import DATE, POSTCODE, is_key_name, named
from segmentry.config.study import ColumnType, ReadSettings
from segmentry.ingest.notation import Notation, Notations
from segmentry.ingest.numbers import matches
from segmentry.ingest.reading import Kind
from segmentry.ingest.survey import ERRORS, FEW_VALUES, Cells, Survey

# The share of unreadable cells that a number column may hold. With few values, "3+" is a level.
JUNK_SHARE, JUNK_SHARE_FEW_VALUES, JUNK_CELLS = 0.2, 0.02, 3


class Plan(NamedTuple):
    kind: Kind
    whole: bool = False  # int64: whole numbers with no blank
    second: bool = False  # a decimal comma, or the month first
    verbatim: bool = False  # no text counts as blank
    problem: str = ""  # why the column cannot be read, should the rest of the table not settle it


def make_plans(
    surveys: Mapping[str, Survey],
    read: ReadSettings,
    types: Mapping[str, ColumnType],
    notations: Notations,
    semicolons: bool,
) -> list[Plan]:
    kinds = {name: _kind(name, survey, types.get(name)) for name, survey in surveys.items()}
    shown: Counter[str] = sum((surveys[name].tally for name in kinds if kinds[name] != "text"), Counter())
    plans = []
    for name, survey in surveys.items():
        tally, kind = survey.tally, kinds[name]
        if kind == "text":
            plans.append(Plan(kind, verbatim=types.get(name) == "text" or is_key_name(name)))
            continue
        given = notations.get(name, Notation())
        second = (
            _decimal_comma(tally, shown, read, given, semicolons)
            if kind == "number"
            else _month_first(tally, shown, read, given)
        )
        problem = ""
        if second is None and kind == "number":
            example = "1,234" if tally["unsure comma"] else "1.234"
            problem = (
                f"In column '{name}', numbers like {example} could be thousands or decimals. "
                "Name the decimal mark with read.decimal: '.' or ','."
            )
        elif second is None:
            problem = (
                f"In column '{name}', dates like 01/02/2024 could have the day or the month first. "
                "Set read.day_first to true or false."
            )
        elif len(survey.signs) > 1 and name not in types:
            problem = (
                f"Column '{name}' mixes the currencies {' and '.join(sorted(survey.signs))}. "
                "Convert them to one, or set the column to number in columns.types."
            )
        elif tally["numbers"] + tally["dates"] < tally["filled"] / 2 and tally["filled"] > JUNK_CELLS:
            problem = f"Column '{name}' should hold {kind}s, but most of its cells are not {kind}s."
        gaps = tally["blank"] + tally["markers"] + tally["filled"] - tally["numbers"]
        whole = kind == "number" and not (gaps or tally["fractions"] or tally["point or comma"])
        plans.append(Plan(kind, whole, bool(second), problem=problem))
    return plans


def _kind(name: str, survey: Survey, wanted: ColumnType | None) -> Kind:
    tally = survey.tally
    filled = tally["filled"]
    if wanted in ("number", "date", "text"):
        return wanted
    if not filled:
        return "text"
    # A label stays a number only where that loses nothing of how it was written.
    lossy = tally["numbers"] < filled + tally["markers"] or (tally["respelled"] and not tally["fractions"])
    if lossy and (wanted == "category" or is_key_name(name) or named(name, POSTCODE)):
        return "date" if tally["dates"] == filled and not wanted else "text"
    if tally["eight digits"] == filled and named(name, DATE):
        return "date"
    if tally["dates"] >= (1 - JUNK_SHARE) * filled:
        return "date"
    all_different = survey.distinct_share > 0.9 and tally["fractions"] == 0
    if tally["code"] or (all_different and (tally["padded"] or tally["lettered"] > JUNK_CELLS)):
        return "text"
    share = JUNK_SHARE if survey.most_distinct > FEW_VALUES else JUNK_SHARE_FEW_VALUES
    junk = filled - tally["numbers"]
    return "number" if junk <= max(share * filled, min(JUNK_CELLS, filled / 3)) else "text"


def _decimal_comma(
    own: Counter[str], shown: Counter[str], read: ReadSettings, given: Notation, semicolons: bool
) -> bool | None:
    if own["point"] != own["comma"] or not own["point or comma"]:
        return own["comma"] > own["point"]
    if decimal := read.decimal or given.decimal:
        return decimal == ","
    commas = own["unsure comma"] > 0
    # Fixed decimals would write 950,000 and free ones 12,5; so 950 beside 12,500 shows thousands.
    if own["bare"] and (commas or own["unsure zero"]):
        return not commas
    if bool(shown["point"]) != bool(shown["comma"]):
        return shown["comma"] > 0
    return None if commas or semicolons else False


def _month_first(own: Counter[str], shown: Counter[str], read: ReadSettings, given: Notation) -> bool | None:
    if not own["day or month"]:
        return False
    told = given.day_first if read.day_first is None else read.day_first
    for tally in (own, Counter(day=told is True, month=told is False), shown):
        # A slip or two is outvoted, but a real mixture cannot be settled.
        if max(tally["day"], tally["month"]) > 10 * min(tally["day"], tally["month"]):
            return tally["month"] > tally["day"]
    return None


def notation_of(survey: Survey, plan: Plan, given: Notation) -> Notation:
    tally = survey.tally
    if plan.kind == "date":
        if tally["day or month"]:
            return given.replace(day_first=not plan.second)
        return (
            given.replace(day_first=tally["day"] > tally["month"]) if tally["day"] != tally["month"] else given
        )
    if tally["point"] or tally["comma"] or tally["point or comma"]:
        given = given.replace(decimal="," if plan.second else ".")
    return given.replace(unit=min(survey.signs, default=given.unit))


def convert(cells: Cells, plan: Plan) -> pa.Array:
    column = cells.column
    if plan.kind == "text":
        if not cells.is_text:
            return column.cast(pa.string())
        errors = (
            cells.distinct[:0]
            if plan.verbatim
            else cells.distinct.filter(matches(cells.distinct, f"(?i)^({ERRORS})$"))
        )
        return pc.if_else(pc.is_in(column, errors), None, column) if len(errors) else column
    if plan.kind == "date" and pa.types.is_timestamp(column.type):
        return column
    if plan.kind == "number" and cells.plain is not None and not (plan.second and cells.is_text):
        values = pa.array(cells.plain, from_pandas=True)
    else:
        first, second = cells.numbers if plan.kind == "number" else cells.dates
        preferred, other = (second, first) if plan.second else (first, second)
        values = cells.spread(np.where(preferred == preferred, preferred, other))
    return values.cast(pa.int64(), safe=False) if plan.whole else values
