"""SPSS, Stata and SAS files, with their labels and declared missing values."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import pyreadstat

from segmentry.common.errors import SegmentryError
from segmentry.common.names import match_column
from segmentry.common.vocabulary import NO_ANSWER, is_term
from segmentry.config.table import ColumnType, ReadSettings
from segmentry.ingest.source import Columns, Source, batch_rows, cell_text, check_width
from segmentry.ingest.typed_sources import open_frame

# With fewer of its cells labelled, a column is a quantity: a rating whose ends have words, or an age.
LABELLED_SHARE = 0.95
BATCHES_PER_READ = 4  # since each read of a compressed file starts from its first row

_READERS: dict[str, Callable[..., tuple[pd.DataFrame, Any]]] = {
    **dict.fromkeys([".sav", ".zsav"], pyreadstat.read_sav),
    ".dta": pyreadstat.read_dta,
    ".sas7bdat": pyreadstat.read_sas7bdat,
    ".xpt": pyreadstat.read_xport,
}


class _Codes(NamedTuple):
    """The labels of a column's codes, without those that are declared missing."""

    answers: dict[Any, str]  # lowest code first
    non_answers: dict[Any, str]  # such as "Don't know", which is neither a number nor a step of a scale


def open_statistical(path: Path, read: ReadSettings, types: Mapping[str, ColumnType]) -> Source:
    load = partial(_load, path, read.encoding)
    # Only when asked to keep SPSS's missing values does pyreadstat say which they are.
    meta = load(metadataonly=True, **{"user_missing": True} if path.suffix.lower().endswith("sav") else {})[1]
    names: list[str] = meta.column_names
    check_width(len(names))
    size = batch_rows(len(names))

    def frames(columns: list[str] | None = None) -> Iterator[pd.DataFrame]:
        for offset in count(0, limit := size * BATCHES_PER_READ):
            frame = load(row_offset=offset, row_limit=limit, usecols=columns)[0]
            yield from (frame[start : start + size] for start in range(0, len(frame), size))
            if len(frame) < limit:
                return

    codes = {name: _codes(meta, name) for name in meta.variable_value_labels}
    told = {found: kind for name, kind in types.items() if (found := match_column(name, names))}
    open_questions = [name for name in codes if name not in told and codes[name].answers]
    worded = {name for name in codes if told.get(name) in ("text", "category")}
    worded |= _mostly_labelled(frames(open_questions), codes) if open_questions else set()
    ordered = [n for n in worded if meta.variable_measure.get(n) == "ordinal" and len(codes[n].answers) > 1]

    def decoded(name: str, cells: pd.Series) -> pd.Series:
        answers, non_answers = codes[name]
        if name in ordered or name not in worded:
            cells = cells.mask(cells.isin(list(non_answers)))
        if name not in worded:
            return cells
        words = {code: cell_text(code) for code in cells.dropna().unique().tolist()} | answers | non_answers
        return cells.map(words).astype("str")

    def batches() -> Iterator[Columns]:
        for frame in frames():
            yield from open_frame(frame.assign(**{n: decoded(n, frame[n]) for n in codes})).batches()

    return Source(
        names,
        batches,
        typed_numbers=True,
        labels=[(label or "").strip() for label in meta.column_labels],
        scales={names.index(name): list(dict.fromkeys(codes[name].answers.values())) for name in ordered},
    )


def _load(path: Path, encoding: str | None, **options: Any) -> tuple[pd.DataFrame, Any]:
    if path.suffix.lower() not in _READERS:
        raise SegmentryError("A file of this kind cannot be read gzipped. Unpack it, or zip it.")
    try:
        return _READERS[path.suffix.lower()](str(path), encoding=encoding, **options)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        if "encoding" in str(error) or "character set" in str(error):
            raise UnicodeError from None
        raise SegmentryError(f"The file is damaged, or not what its name says ({error}).") from None


def _codes(meta: Any, name: str) -> _Codes:
    missing, holds_text = meta.missing_ranges.get(name, ()), meta.readstat_variable_types[name] == "string"
    found = _Codes({}, {})
    # Among numbers, a letter is one of Stata's missing values, such as .a.
    labels = {
        c: text.strip()
        for c, text in meta.variable_value_labels[name].items()
        if isinstance(c, str) == holds_text
    }
    for code, label in sorted(labels.items()):
        if label and not any(span["lo"] <= code <= span["hi"] for span in missing):
            (found.non_answers if is_term(label, NO_ANSWER) else found.answers)[code] = label
    return found


def _mostly_labelled(frames: Iterator[pd.DataFrame], codes: Mapping[str, _Codes]) -> set[str]:
    labelled, filled = Counter[str](), Counter[str]()
    for frame in frames:
        for name, cells in frame.items():
            answers, non_answers = codes[name]
            labelled[name] += cells.isin(list(answers)).sum()
            filled[name] += (cells.notna() & cells.ne("") & ~cells.isin(list(non_answers))).sum()
    # A lone label, such as "None" for 0 or "5 or more", is a note on a number.
    return {n for n in filled if labelled[n] >= LABELLED_SHARE * filled[n] and len(codes[n].answers) > 1}
