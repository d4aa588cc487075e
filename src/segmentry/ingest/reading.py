"""What the reader found in a table."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal

import pandas as pd

from segmentry.common.errors import SegmentryError
from segmentry.common.records import Record
from segmentry.ingest.day_order import unclear_order
from segmentry.ingest.notation import Notation
from segmentry.ingest.units import same_unit

Kind = Literal["number", "date", "text"]
ATTRIBUTE = "segmentry.reading"


class Reading(Record):
    rows: int
    part_rows: list[int] = []
    kinds: dict[str, Kind]  # in the file's column order
    notations: dict[str, Notation] = {}  # of the number and date columns
    scales: dict[str, list[str]] = {}  # the levels of ordered pandas categories, lowest first
    labels: dict[str, str] = {}  # the wording that a further header row gives a column, such as a question
    option_lists: list[str] = []  # text columns whose cells, such as 2,6, list ticked options
    junk: dict[str, int] = {}  # cells per column that were neither empty nor readable, now blanks
    empty: list[str] = []  # columns with no value, whose kind is a guess
    day_first: bool | None = None  # where the dates showed it
    swappable: list[str] = []  # date columns that were read day first, until `combine` settles their order
    code_page: str | None = None  # where the text was not Unicode, and no setting named its encoding
    notes: list[str] = []  # sentences for the report; they never quote a cell
    warnings: list[str] = []  # the same, for its first screen


def combine(parts: Sequence[Reading]) -> Reading:
    """The parts as one table. A column whose parts disagree is text."""
    _check_columns(parts)
    seen: dict[str, set[Kind]] = {}
    for part in parts:
        for name, kind in part.kinds.items():
            seen.setdefault(name, set()).update(() if name in part.empty else [kind])
    kinds = {name: min(found) if len(found) == 1 else "text" for name, found in seen.items()}
    notations: dict[str, Notation] = {}
    for part in parts:
        for name, notation in part.notations.items():
            first = notations.setdefault(name, notation)
            if first.unit and notation.unit and not same_unit(first.unit, notation.unit):
                raise SegmentryError(
                    f"Column '{name}' is in {first.unit} in one part and in {notation.unit} in another. "
                    "Convert them to one."
                )
            notations[name] = first.replace(
                unit=first.unit or notation.unit, duration=first.duration or notation.duration
            )
    for name in dict.fromkeys(name for part in parts for name in part.swappable):
        orders = {part.notations[name].day_first for part in parts if name in part.notations} - {None}
        if len(orders) != 1:
            raise SegmentryError(unclear_order(name))
        notations[name] = notations[name].replace(day_first=orders.pop())
    return Reading(
        rows=sum(part.rows for part in parts),
        part_rows=[part.rows for part in parts],
        kinds=kinds,
        notations={name: notation for name, notation in notations.items() if kinds[name] != "text"},
        scales={name: levels for part in reversed(parts) for name, levels in part.scales.items()},
        option_lists=sorted({name for part in parts for name in part.option_lists}),
        labels=parts[0].labels,
        junk=sum((Counter(part.junk) for part in parts), Counter[str]()),
        empty=[name for name, found in seen.items() if not found],
        day_first=next((part.day_first for part in parts if part.day_first is not None), None),
        code_page=next((part.code_page for part in parts if part.code_page), None),
        notes=list(dict.fromkeys(note for part in parts for note in part.notes)),
        warnings=list(dict.fromkeys(warning for part in parts for warning in part.warnings)),
    )


def _check_columns(parts: Sequence[Reading]) -> None:
    """The message names no column, since a part without a header may have taken a customer's row for one."""
    first = parts[0].kinds.keys()
    for number, part in enumerate(parts, 1):
        if len(first - part.kinds.keys()) >= len(first) / 2 and part.kinds.keys() - first:
            raise SegmentryError(
                f"Part {number} has other columns than part 1. Keep only one table's parts together, and give "
                "each a header. If none has one, set read.header_row to 0."
            )


def attach(frame: pd.DataFrame, reading: Reading) -> pd.DataFrame:
    """As text, since pandas copies and compares a frame's attributes, and saves them to Parquet as JSON."""
    frame.attrs[ATTRIBUTE] = reading.model_dump_json()
    return frame


def attached(frame: pd.DataFrame) -> Reading | None:
    return Reading.model_validate_json(frame.attrs[ATTRIBUTE]) if ATTRIBUTE in frame.attrs else None


def carry_over(earlier: Reading, now: Reading) -> Reading:
    """A frame's reading, with what only its file could show."""
    same = [name for name, kind in now.kinds.items() if earlier.kinds.get(name) == kind]
    junk = Counter({name: earlier.junk.get(name, 0) for name in same if earlier.rows == now.rows})
    gone = [f"'{name}'" for name in earlier.kinds if name not in now.kinds]

    def joined(old: list[str], new: list[str]) -> list[str]:
        return list(dict.fromkeys([line for line in old if not any(name in line for name in gone)] + new))

    return now.replace(
        notations=now.notations | {name: earlier.notations[name] for name in same if name in earlier.notations},
        labels={name: label for name, label in earlier.labels.items() if name in now.kinds} | now.labels,
        option_lists=[
            name
            for name in now.kinds
            if name in now.option_lists or (name in same and name in earlier.option_lists)
        ],
        junk=dict(junk + Counter(now.junk)),
        day_first=earlier.day_first if now.day_first is None else now.day_first,
        code_page=earlier.code_page,
        notes=joined(earlier.notes, now.notes),
        warnings=joined(earlier.warnings, now.warnings),
    )
