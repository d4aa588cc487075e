"""Files and frames as typed tables, in bounded memory."""

import csv
import gzip
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd
import pyarrow as pa
from python_calamine import CalamineError

from segmentry.common.errors import SegmentryError
from segmentry.common.names import name_key
from segmentry.common.threads import ahead, available_threads
from segmentry.config.table import ColumnSettings, ColumnType, ReadSettings
from segmentry.ingest.archives import unpacked
from segmentry.ingest.exports import parts_of
from segmentry.ingest.formats import KNOWN_FORMATS, check_size, table_format
from segmentry.ingest.frames import to_frame
from segmentry.ingest.notation import NO_NOTATIONS, Notations
from segmentry.ingest.passes import read_source
from segmentry.ingest.reading import Reading, attach, attached, carry_over, combine
from segmentry.ingest.restate import in_duration_unit, restate
from segmentry.ingest.shards import partition_of
from segmentry.ingest.source import Source
from segmentry.ingest.typed_sources import open_feather, open_frame, open_json_lines, open_parquet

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
    code_page: str | None = None,
    among_others: bool = False,
) -> tuple[Result, Reading]:
    """Hands the typed batches to `consume`; twice, if later rows overturn what the first ones showed.

    A file `among_others` of one ledger leaves to them what its own dates cannot show: see `Reading.swappable`.
    """
    if path.exists():
        check_size(path)
    with _naming(path), unpacked(path) as file:
        source = _open(file, read, types, notations, code_page)
        own = set(map(name_key, source.names))
        source.constants = {
            name: value for name, value in partition_of(path).items() if name_key(name) not in own
        }
        return read_source(source, read, types, notations, consume, threads, among_others)


def type_frame(
    frame: pd.DataFrame, read: ReadSettings, types: Types, notations: Notations = NO_NOTATIONS
) -> tuple[pd.DataFrame, Reading]:
    """A named index becomes the first column. A frame from `read_table` keeps what its file showed."""
    frame = restate(frame, types, notations)
    earlier = attached(frame)
    listed: Types = dict.fromkeys(earlier.option_lists if earlier else [], "text")
    typed, reading = read_source(open_frame(frame), read, {**listed, **types}, notations, to_frame, threads=1)
    return typed, carry_over(earlier, reading) if earlier else reading


def read_table(path: str | Path, **settings: Any) -> pd.DataFrame:
    """A file, or a folder of parts, as the pipeline reads it. Keywords are the `read` settings."""
    path, read = Path(path), ReadSettings(**settings)

    def gathered(tables: Iterator[pa.Table]) -> pd.DataFrame:
        return to_frame(ahead(tables))  # filling fresh memory takes a third as long as typing the cells

    frames, readings = zip(
        *(read_file(file, read, {}, gathered, available_threads()) for file in parts_of(path)), strict=True
    )
    whole = combine(readings)
    parts = [conform(*part, whole) for part in zip(frames, readings, strict=True)]
    table = pd.concat(parts, ignore_index=True)
    for name, levels in whole.scales.items():
        if table[name].dropna().isin(levels).all():  # a later part may have other levels
            table[name] = pd.Categorical(table[name], levels, ordered=True)
    return attach(table, whole)


def conform(frame: pd.DataFrame, part: Reading, whole: Reading) -> pd.DataFrame:
    """One part's rows with the types of the whole table."""
    for name in frame.columns.intersection(list(whole.notations)):
        own, wanted = part.notations.get(name), whole.notations[name].duration
        if own and own.duration and wanted and own.duration != wanted:
            frame = frame.assign(**{name: in_duration_unit(frame[name], own.duration, wanted)})
    differing = {name: whole.kinds[name] for name in frame if part.kinds.get(name) != whole.kinds.get(name)}
    return (
        frame.assign(**type_frame(frame[list(differing)], ReadSettings(), differing)[0]) if differing else frame
    )


def _open(path: Path, read: ReadSettings, types: Types, notations: Notations, code_page: str | None) -> Source:
    if not path.exists():
        raise SegmentryError("There is no such file.")
    if path.is_file() and not path.stat().st_size:
        raise SegmentryError("The file is empty.")
    # A format's libraries load only when a file needs them.
    match table_format(path):
        case "delimited":
            from segmentry.ingest.delimited import open_delimited

            return open_delimited(path, read, code_page)
        case "workbook":
            from segmentry.ingest.workbook import open_workbook

            return open_workbook(path, read, notations)
        case "parquet":
            return open_parquet(path)
        case "feather":
            return open_feather(path)
        case "statistical":
            from segmentry.ingest.statistical import open_statistical

            return open_statistical(path, read, types)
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
        zipfile.BadZipFile,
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
