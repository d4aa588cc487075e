"""Files and frames as typed tables, in bounded memory."""

import csv
import gzip
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import CalamineError

from segmentry.common.errors import SegmentryError
from segmentry.common.names import match_column
from segmentry.common.threads import map_threads
from segmentry.config.study import ColumnSettings, ColumnType, ReadSettings
from segmentry.ingest.body import table_rows
from segmentry.ingest.formats import KNOWN_FORMATS, check_size, parquet_parts, table_format
from segmentry.ingest.kinds import Plan, convert, make_plans, notation_of
from segmentry.ingest.layout import unique_names
from segmentry.ingest.notation import NO_NOTATIONS, Notation, Notations
from segmentry.ingest.reading import Reading, attach, attached, carry_over, combine
from segmentry.ingest.source import Columns, Source, check_width
from segmentry.ingest.survey import Cells, Survey
from segmentry.ingest.typed_sources import open_frame, open_json_lines, open_parquet

Result = TypeVar("Result")
Types = Mapping[str, ColumnType]
Consumer = Callable[[Iterator[pa.Table]], Result]


def wanted_types(columns: ColumnSettings) -> dict[str, ColumnType]:
    """The types that the settings imply. An ignored column is not interpreted, so it cannot be ambiguous."""
    as_written = [*columns.ignore, *([columns.id] if columns.id else [])]
    return {**columns.types, **dict.fromkeys(as_written, "text")}


def read_file(
    path: Path,
    read: ReadSettings,
    types: Types,
    consume: Consumer[Result],
    threads: int = 1,
    notations: Notations = NO_NOTATIONS,
) -> tuple[Result, Reading]:
    """Hands the typed batches to `consume`; twice, if later rows overturn what the first ones showed."""
    if path.exists():
        check_size(path)
    with _naming(path):
        return _read(_open(path, read), read, types, notations, consume, threads)


def type_frame(
    frame: pd.DataFrame, read: ReadSettings, types: Types, notations: Notations = NO_NOTATIONS
) -> tuple[pd.DataFrame, Reading]:
    typed, reading = _read(open_frame(frame), read, types, notations, _to_frame, threads=1)
    earlier = attached(frame)
    return typed, carry_over(earlier, reading) if earlier else reading


def read_table(path: str | Path, **settings: Any) -> pd.DataFrame:
    """A file, or a folder of Parquet parts, as the pipeline reads it. Keywords are the `read` settings."""
    path, read = Path(path), ReadSettings(**settings)
    files = (path.is_dir() and parquet_parts(path)) or [path]
    frames, readings = zip(*(read_file(file, read, {}, _to_frame) for file in files), strict=True)
    whole = combine(readings)
    parts = [conform(*part, whole) for part in zip(frames, readings, strict=True)]
    return attach(pd.concat(parts, ignore_index=True), whole)


def conform(frame: pd.DataFrame, part: Reading, whole: Reading) -> pd.DataFrame:
    """One part's rows with the types of the whole table."""
    differing = {name: whole.kinds[name] for name in frame if part.kinds.get(name) != whole.kinds[name]}
    return (
        frame.assign(**type_frame(frame[list(differing)], ReadSettings(), differing)[0]) if differing else frame
    )


def _to_frame(tables: Iterator[pa.Table]) -> pd.DataFrame:
    return pa.concat_tables(tables).to_pandas()


def _open(path: Path, read: ReadSettings) -> Source:
    if not path.exists():
        raise SegmentryError("There is no such file.")
    if path.is_file() and not path.stat().st_size:
        raise SegmentryError("The file is empty.")
    # A format's libraries load only when a file needs them.
    match table_format(path):
        case "delimited":
            from segmentry.ingest.delimited import open_delimited

            return open_delimited(path, read)
        case "workbook":
            from segmentry.ingest.workbook import open_workbook

            return open_workbook(path, read)
        case "parquet":
            return open_parquet(path)
        case "json_lines":
            return open_json_lines(path)
    raise SegmentryError(f"This is not a kind of file that can be read: {KNOWN_FORMATS}.")


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except SegmentryError as error:
        raise SegmentryError(f"{path.name}: {error}") from None
    except (
        UnicodeError,
        pa.ArrowInvalid,
        CalamineError,
        gzip.BadGzipFile,
        zlib.error,
        EOFError,
        csv.Error,
    ) as error:
        if isinstance(error, UnicodeError) or "UTF8" in str(error):
            raise SegmentryError(
                f"{path.name}: The text's encoding is unclear. Name it with read.encoding."
            ) from None
        cause = str(error).splitlines()[0][:120]
        raise SegmentryError(
            f"{path.name}: The file is damaged, or not what its name says ({cause})."
        ) from None


def _read(
    source: Source,
    read: ReadSettings,
    types: Types,
    notations: Notations,
    consume: Consumer[Result],
    threads: int,
) -> tuple[Result, Reading]:
    check_width(len(source.names))
    if not source.names:
        raise SegmentryError("The table is empty.")
    reader = _Reader(source, read, types, notations, threads)
    result = consume(reader.tables(surveying=True))
    settled = reader.plan()
    if problem := next((plan.problem for plan in settled if plan.problem), None):
        raise SegmentryError(problem)
    if settled != reader.plans or reader.overturned():
        reader.plans = settled
        result = consume(reader.tables(surveying=False))
    return result, reader.reading()


class _Reader:
    def __init__(
        self, source: Source, read: ReadSettings, types: Types, notations: Notations, threads: int
    ) -> None:
        self.source, self.read, self.threads = source, read, threads
        self.surveys = {name: Survey() for name in unique_names(source.names)}
        self.types = {
            found: kind for name, kind in types.items() if (found := match_column(name, self.surveys))
        }
        self.notations = {
            found: given for name, given in notations.items() if (found := match_column(name, self.surveys))
        }
        self.plans: list[Plan] = []
        self.rows, self.junk, self.given = 0, Counter[str](), list[str]()
        self.totals_row: int | None = None

    def plan(self) -> list[Plan]:
        return make_plans(self.surveys, self.read, self.types, self.notations, self.source.semicolons)

    def kept(self) -> list[str]:
        """All columns but the empty ones with no name."""
        named = zip(self.source.names, self.surveys.items(), strict=True)
        return [name for given, (name, survey) in named if given or survey.most_distinct]

    def overturned(self) -> bool:
        return self.given != self.kept() or self.totals_row is not None

    def tables(self, surveying: bool) -> Iterator[pa.Table]:
        self.rows, self.junk, self.given = 0, Counter(), []
        sums, last = np.zeros((2, len(self.surveys)))
        for columns in self._batches():
            if not surveying and self.totals_row is not None:
                columns = [column[: max(self.totals_row - self.rows, 0)] for column in columns]
            cells = [Cells(column) for column in columns]
            if surveying:
                map_threads(
                    lambda pair: pair[0].add(pair[1]),
                    zip(self.surveys.values(), cells, strict=True),
                    self.threads,
                )
            self.plans, self.given = self.plans or self.plan(), self.given or self.kept()
            typed = map_threads(lambda pair: convert(*pair), zip(cells, self.plans, strict=True), self.threads)
            for place, (name, before, after) in enumerate(zip(self.surveys, columns, typed, strict=True)):
                self.junk[name] += after.null_count - before.null_count
                if self.source.laid_out and self.plans[place].kind == "number" and len(after):
                    sums[place] += pc.sum(after).as_py() or 0
                    last[place] = after[-1].as_py() or 0
            self.rows += len(columns[0])
            yield pa.table(typed, list(self.surveys)).select(self.given)
        # A totals row with no label, or one in a language that the layout does not know.
        adds_up = np.isclose(sums, 2 * last, rtol=1e-4)[last != 0]
        if surveying and self.rows > 5 and adds_up.sum() >= 2 and adds_up.mean() >= 0.5:
            self.totals_row = self.rows - 1
            self.source.notes.append("The last row holds the totals of the others, and was skipped.")

    def _batches(self) -> Iterator[Columns]:
        source, empty = self.source, True
        batches: Iterable[Columns] = (
            map_threads(_trimmed, columns, self.threads) for columns in source.batches()
        )
        for columns in table_rows(batches, source.names, source.notes) if source.laid_out else batches:
            if len(columns[0]):
                empty = False
                yield columns
        if empty:
            yield [pa.array([], pa.string())] * len(source.names)

    def reading(self) -> Reading:
        plans = dict(zip(self.surveys, self.plans, strict=True))
        orders = {not plans[name].second for name in plans if self.surveys[name].tally["day or month"]}
        return Reading(
            rows=self.rows,
            kinds={name: plans[name].kind for name in self.given},
            notations={
                name: notation_of(self.surveys[name], plans[name], self.notations.get(name, Notation()))
                for name in self.given
                if plans[name].kind != "text"
            },
            junk=+self.junk,
            empty=[name for name in self.given if not self.surveys[name].tally["filled"]],
            day_first=orders.pop() if len(orders) == 1 else None,
            notes=list(dict.fromkeys(self.source.notes)),
        )


def _trimmed(column: pa.Array) -> pa.Array:
    """Without surrounding space, and with empty cells missing."""
    if not pa.types.is_string(column.type):
        return column
    text = np.frombuffer(column.buffers()[2] or b"", np.int8)
    if len(text) and text.min() <= ord(" "):  # as signed bytes, all of non-ASCII text is lower still
        column = pc.utf8_trim(column, " \t\r\n\xa0\u2007\u202f\u3000\u200b\ufeff")
    empty = pc.equal(pc.binary_length(column), 0)
    return pc.if_else(empty, None, column) if pc.any(empty).as_py() else column
