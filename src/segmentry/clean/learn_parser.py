"""How to parse each column, learned from the sample or taken over from the model in force."""

from collections.abc import Mapping
from datetime import date
from difflib import get_close_matches

import pandas as pd

from segmentry.clean.as_of import future_columns, latest_dates
from segmentry.clean.cells import cell_key, is_text, level_counts
from segmentry.clean.column import Column
from segmentry.clean.parse import Parser
from segmentry.clean.placeholders import Placeholders
from segmentry.clean.scales import Steps, find_scale, is_no_answer
from segmentry.clean.ticks import SEPARATORS, find_separator
from segmentry.common.errors import SegmentryError
from segmentry.common.names import match_column, name_key, require_column
from segmentry.common.wording import counted, listed
from segmentry.config.publishing import ReportSettings
from segmentry.config.study import Study
from segmentry.config.table import ColumnType, ReadSettings
from segmentry.ingest.notation import Notation
from segmentry.ingest.reading import Reading


def learn_parser(
    frame: pd.DataFrame,
    columns: Mapping[str, Column],
    placeholders: Mapping[str, Placeholders],
    reading: Reading,
    study: Study,
    earlier: Parser | None,
) -> Parser:
    """The frame's placeholders are blank already."""
    settings, known = study.columns, earlier or Parser(types={})
    types = {name: column.type for name, column in columns.items() if column.used and column.type != "text"}
    merge = known.merge | {
        require_column(name, columns, "columns.merge"): known.merge.get(
            match_column(name, known.merge) or "", {}
        )
        | {name_key(a): name_key(b) for a, b in pairs.items()}
        for name, pairs in settings.merge.items()
    }
    orders = {match_column(name, columns): labels for name, labels in settings.order.items()}
    scales, ticks, separators = dict(known.scales), dict(known.ticks), dict(known.separators)
    for name in (name for name in types if columns[name].form != "plain" and name not in known.types):
        counts, own = level_counts(frame[name]), merge.get(name, {})
        if columns[name].form == "tick":
            ticks[name] = cell_key(next(iter(counts.index), "yes"))
        elif columns[name].form == "options":
            separators[name] = find_separator(counts) or SEPARATORS[0]
        else:
            if name in orders:
                _check_order(name, orders[name], counts[[cell_key(level) not in own for level in counts.index]])
            given = orders.get(name) or reading.scales.get(name)
            steps: Steps = [[label] for label in given] if given else find_scale(counts) or []
            scales[name] = [step[0] for step in steps]
            wordings = {cell_key(wording): cell_key(step[0]) for step in steps for wording in step}
            merge[name] = {a: b for a, b in wordings.items() if a != b} | {
                a: wordings.get(b, b) for a, b in own.items()
            }
    parser = Parser(
        types=types,
        notations=_notations(
            {n: kind for n, kind in types.items() if n not in scales}, reading, study.read, known
        ),
        valid={require_column(name, columns, "columns.valid"): valid for name, valid in settings.valid.items()},
        placeholders=dict(placeholders),
        merge=merge,
        scales=scales,
        ticks=ticks,
        separators=separators,
        code_page=None if study.read.encoding else reading.code_page or known.code_page,
        coded=[n for n in types if (types[n] == "category" or n in scales) and not is_text(frame[n])],
    ).only(types)
    return _dated(parser, frame, columns, study.clean.as_of, earlier)


def _check_order(name: str, labels: list[str], counts: pd.Series) -> None:
    """A few answers outside the list become blanks. Many, or a near miss, mean that the list is wrong."""
    keys = [cell_key(label) for label in labels]
    if len(set(keys)) < len(keys):
        raise SegmentryError(f"columns.order lists an answer of '{name}' twice. Keep one.")
    lacking = [level for level in counts.index if cell_key(level) not in keys and not is_no_answer(level)]
    unused = set(keys) - set(map(cell_key, counts.index))
    slip = any(get_close_matches(cell_key(level), unused, cutoff=0.85) for level in lacking[:100])
    if slip or counts[lacking].sum() > counts.sum() / 2:
        # The front page repeats this message, so it quotes no answer that few rows gave.
        quoted = [repr(level) for level in lacking if counts[level] >= ReportSettings().min_rows]
        rare = [counted(len(lacking) - len(quoted), "rare answer")] * (len(quoted) < len(lacking))
        absent = [repr(label) for label, key in zip(labels, keys, strict=True) if key in unused]
        hint = f", and no row has {listed(absent, most=5, last='or')}" if rare and absent else ""
        raise SegmentryError(
            f"columns.order for '{name}' lacks {listed([*quoted, *rare], most=5)}{hint}. "
            "Add each in its place, or join it to a listed answer with columns.merge."
        )


def _notations(
    types: Mapping[str, ColumnType], reading: Reading, read: ReadSettings, known: Parser
) -> dict[str, Notation]:
    """Where a column's own cells left the decimal mark or the day's place open, the table's holds."""
    shown = reading.notations.values()
    marks = {notation.decimal for notation in shown if not notation.decimal_assumed} - {None}
    orders = {notation.day_first for notation in shown} - {None}
    decimal = read.decimal or (marks.pop() if len(marks) == 1 else None)
    day_first = orders.pop() if len(orders) == 1 and read.day_first is None else read.day_first
    notations = {}
    for name in (name for name, kind in types.items() if kind != "category"):
        own, earlier = reading.notations.get(name, Notation()), known.notations.get(name, Notation())
        if types[name] == "number":
            own = own.replace(decimal=own.decimal or earlier.decimal or decimal)
        elif own.day_first is None:
            own = own.replace(day_first=day_first if earlier.day_first is None else earlier.day_first)
        notations[name] = own
    return notations


def _dated(
    parser: Parser,
    frame: pd.DataFrame,
    columns: Mapping[str, Column],
    as_of: date | None,
    earlier: Parser | None,
) -> Parser:
    dates = [name for name, kind in parser.types.items() if kind == "date"]
    if not dates:
        return parser.replace(as_of=as_of)
    typed = parser.only(dates).typed(frame)
    latest = latest_dates(typed)
    features = [name for name in latest if columns[name].role == "feature"]
    future = future_columns(typed, latest)
    past = [name for name in features if name not in future]
    if earlier:
        # The same columns as in the fit set the date, so that it moves only as time does.
        past = [name for name in features if name in earlier.past]
    counted = past or features or [name for name in latest if name not in future] or list(latest)
    as_of = as_of or max((latest[name] for name in counted), default=date(1970, 1, 1))
    past = past or [name for name in features if name not in future and not future & set(features)]
    return parser.replace(as_of=as_of, past=[name for name in past if latest[name] <= as_of])
